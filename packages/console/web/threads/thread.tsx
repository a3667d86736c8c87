import { Alert, Anchor, Badge, Box, Button, Group, Stack, Text, Textarea } from '@mantine/core';
import type { Thread, ThreadEvent } from '@outerloop/client';
import { useQuery } from '@tanstack/react-query';
import { GitFork, Pause, Play } from 'lucide-react';
import { useCallback, useState } from 'react';
import { api, useAgents, useChange, useThread } from '../api.ts';
import { ConfirmButton, Form, newKey, useField } from '../parts/forms.tsx';
import { Loaded, Page, Panel, Problem } from '../parts/page.tsx';
import { Facts, Files, Folded, PHASE_COLORS, PhaseBadge, Prose } from '../parts/values.tsx';
import { Unanswerable } from '../requests/request.tsx';
import { href, requestHref, threadHref } from '../route.ts';
import { dateTime, dollars, duration, headline, joined, number, shortId, visible } from '../words/format.ts';
import { t } from '../words/index.ts';
import { worded } from '../words/requests.ts';
import { useEvents } from './events.ts';
import { Spans } from './spans.tsx';
import { ForkDialog, type ForkPoint } from './start.tsx';
import { Timeline } from './timeline.tsx';

const linkTo = (id: string | undefined) =>
  id && (
    <Anchor href={threadHref(id)} size="sm" ff="monospace">
      {shortId(id)}
    </Anchor>
  );

/** How the thread ended, or what it waits on. */
function Standing({
  thread: {
    phase,
    result,
    waitingOn,
    requests: [request],
  },
}: {
  thread: Thread;
}) {
  if (result)
    return (
      <Alert color={PHASE_COLORS[phase]} p="sm" role="status">
        <Folded>
          <Prose>{result.summary}</Prose>
        </Folded>
      </Alert>
    );
  if (!waitingOn) return null;
  const { on } = waitingOn;
  const detail = request ? worded(request).title : waitingOn.detail;
  const told = on === 'agent' ? linkTo(detail) : on === 'time' ? dateTime(detail) : on !== 'resume' && visible(detail);
  return (
    <Alert color="orange" p="sm" role="status">
      <Group justify="space-between" gap="xs">
        <Box flex="1 1 200px">
          <Text size="sm" fw={600}>
            {joined(t.waits[on], request?.role ?? request?.person)}
          </Text>
          <Text size="sm" lineClamp={3}>
            {told}
          </Text>
        </Box>
        {request && (
          <Button component="a" href={requestHref(request.id)}>
            {t.mailbox.openRequest}
          </Button>
        )}
      </Group>
    </Alert>
  );
}

const Retired = ({ agent }: { agent: Thread['agent'] }) =>
  useAgents().data?.some(({ name, retired }) => retired && name === agent) && (
    <Alert color="red" p="sm">
      {t.thread.retired}
    </Alert>
  );

function Details({ thread }: { thread: Thread }) {
  const { id, agent, spent, effects, files } = thread;
  const colors: Record<string, string> = { succeeded: 'teal', pending: 'blue' };
  return (
    <Stack>
      <Panel title={t.thread.details}>
        <Facts
          facts={[
            [
              t.agent,
              agent ? (
                <Anchor key="agent" href={href(`/agents/${agent}`)} size="sm">
                  {agent}
                </Anchor>
              ) : (
                t.unrouted
              ),
            ],
            [t.threads.requester, thread.requester.id],
            [t.thread.actsFor, thread.requestedBy],
            [t.thread.source, thread.source],
            [t.thread.parent, linkTo(thread.parent)],
            [t.thread.forkOf, linkTo(thread.forkOf)],
            [t.threads.started, dateTime(thread.createdAt)],
            [t.thread.steps, number(spent.steps)],
            [t.thread.work, duration(spent.workMs)],
            [t.thread.tokens, number(spent.tokens)],
            [t.thread.cost, dollars(spent.cost)],
          ]}
        />
      </Panel>
      <Panel title={t.thread.effects}>
        <Stack gap={6}>
          {effects.length === 0 && <Prose dimmed>{t.thread.noEffects}</Prose>}
          {effects.map(({ id, tool, outcome }) => (
            <Group key={id} justify="space-between">
              <Text size="sm" ff="monospace">
                {tool}
              </Text>
              <Badge color={colors[outcome] ?? 'red'}>{t.thread.outcomes[outcome]}</Badge>
            </Group>
          ))}
        </Stack>
      </Panel>
      {files.length > 0 && (
        <Panel title={t.threads.files}>
          <Files threadId={id} files={files} />
        </Panel>
      )}
    </Stack>
  );
}

function MessageForm({ id }: { id: string }) {
  const text = useField();
  const [idempotencyKey, setKey] = useState(newKey);
  const send = useChange(
    () => api.message(id, { text: text.value }, { idempotencyKey }),
    () => text.set(''),
  );
  return (
    <Form onSubmit={send.mutate}>
      <Group gap="xs" mt="md" align="flex-end" wrap="nowrap">
        <Textarea
          aria-label={t.thread.message}
          placeholder={t.thread.message}
          required
          autosize
          flex={1}
          {...text.props}
          onInput={() => setKey(newKey())}
        />
        <Button type="submit" variant="default" loading={send.isPending}>
          {t.send}
        </Button>
      </Group>
      <Problem error={send.error} />
    </Form>
  );
}

const isPaused = (events: ThreadEvent[] = []) =>
  events.findLast(({ type }) => /^thread_(paused|resumed|forked)$/.test(type))?.type === 'thread_paused';

export function ThreadPage({ id }: { id: string }) {
  const [query, events] = [useThread(id), useEvents(id)];
  const level =
    useQuery({ queryKey: ['access', id], queryFn: () => api.access(id), refetchInterval: false }).data?.level ?? 'read';
  const [fork, setFork] = useState<ForkPoint & { opener: HTMLElement }>();
  const openFork = useCallback(
    (from: ForkPoint) => setFork({ ...from, opener: document.activeElement as HTMLElement }),
    [],
  );
  const closeFork = () => {
    setFork(undefined);
    fork?.opener.focus();
  };
  const paused = isPaused(events.data);
  const toggle = useChange(() => (paused ? api.resume(id) : api.pause(id)));
  const steers = level !== 'read';
  const isLive = !query.data?.result;

  const actions = steers && (
    <>
      <Button variant="default" leftSection={<GitFork size={16} />} onClick={() => openFork({})}>
        {t.thread.fork}
      </Button>
      {isLive && (
        <>
          <Button
            variant="default"
            leftSection={paused ? <Play size={16} /> : <Pause size={16} />}
            loading={toggle.isPending}
            onClick={() => toggle.mutate()}
          >
            {paused ? t.thread.resume : t.thread.pause}
          </Button>
          <ConfirmButton ask={{ title: t.thread.cancel, hint: t.thread.cancelHint, act: () => api.cancel(id) }}>
            {t.thread.cancel}
          </ConfirmButton>
        </>
      )}
    </>
  );
  return (
    <Loaded query={query} within="threads">
      {(thread) => (
        <Page
          title={headline(thread.goal.trim(), 80)}
          within="threads"
          actions={actions}
          about={
            <Group gap="xs">
              <PhaseBadge phase={thread.phase} />
              <Text size="xs" ff="monospace">
                {id}
              </Text>
            </Group>
          }
        >
          <Problem error={toggle.error} />
          <Standing thread={thread} />
          {isLive && <Retired agent={thread.agent} />}
          <Unanswerable request={thread.requests[0]} />
          <div className="columns">
            <Panel
              title={t.thread.timeline}
              aside={
                isLive && (
                  <Badge variant="dot" color="teal" radius="xl">
                    {t.thread.live}
                  </Badge>
                )
              }
            >
              <Loaded query={events}>
                {(all) => (
                  <>
                    <Spans events={all} />
                    <Timeline events={all} onFork={steers ? openFork : undefined} />
                  </>
                )}
              </Loaded>
              {steers && isLive && <MessageForm id={id} />}
            </Panel>
            <Details thread={thread} />
          </div>
          {fork && <ForkDialog id={id} from={fork} mayChange={level === 'oversee'} onClose={closeFork} />}
        </Page>
      )}
    </Loaded>
  );
}
