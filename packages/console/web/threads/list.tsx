import { Box, Button, Group, NativeSelect, Paper, Text, TextInput, type TextInputProps } from '@mantine/core';
import { useDebouncedCallback } from '@mantine/hooks';
import type { Thread, ThreadFilter } from '@outerloop/client';
import { ListTree, Plus, Search, SearchX } from 'lucide-react';
import { useEffect, useState } from 'react';
import { api, usePages } from '../api.ts';
import { AgentSelect, Opener, options } from '../parts/forms.tsx';
import { Empty, Loaded, More, Page } from '../parts/page.tsx';
import { Lines, PhaseBadge, When } from '../parts/values.tsx';
import { href, threadHref, useRoute } from '../route.ts';
import { dollars, duration, joined } from '../words/format.ts';
import { t } from '../words/index.ts';
import { worded } from '../words/requests.ts';
import { StartDialog } from './start.tsx';

const DAYS: Record<string, number> = { '24h': 1, '7d': 7, '30d': 30 };
const { planning, acting, observing, ...PHASES } = t.phases;

/** Searches as one types, without a call for each key. */
function Typed({
  text = '',
  onText,
  ...input
}: TextInputProps & { text: string | undefined; onText(text: string): void }) {
  const [typed, setTyped] = useState(text);
  const pass = useDebouncedCallback(onText, 200);
  useEffect(() => setTyped(text), [text]);
  return (
    <TextInput
      type="search"
      maxLength={200}
      aria-label={input.placeholder}
      {...input}
      value={typed}
      onChange={({ target }) => {
        setTyped(target.value);
        pass(target.value);
      }}
    />
  );
}

function Row({ thread }: { thread: Thread }) {
  const { id, goal, agent, phase, requester, result, waitingOn, spent, createdAt } = thread;
  const [request] = thread.requests;
  const state = result?.summary ?? (request ? worded(request).title : waitingOn && t.waits[waitingOn.on]);
  return (
    <a className="row" href={threadHref(id)}>
      <Lines
        title={goal.slice(0, 300)}
        note={joined(
          agent ?? t.unrouted,
          requester.id,
          request?.unanswerable && t.threads.unanswerable,
          state?.slice(0, 300),
        )}
        clamp={1}
      />
      <Text size="xs" c="dimmed" ta="right" visibleFrom="md">
        {joined(spent.workMs > 0 && duration(spent.workMs), spent.cost > 0 && dollars(spent.cost))}
      </Text>
      <div className="state">
        <Box w={{ sm: 76 }} ta="right">
          <PhaseBadge phase={phase} />
        </Box>
        <Box w={{ sm: 76 }} ta="right">
          <When at={createdAt} />
        </Box>
      </div>
    </a>
  );
}

export function ThreadsPage() {
  const { query: filter } = useRoute();
  const { q, agent, phase, requester, range } = filter;
  const set = (name: string) => (value: string) => location.replace(href('/threads', { ...filter, [name]: value }));
  const choice = (name: string) => ({
    value: filter[name] ?? '',
    flex: '1 1 130px',
    onChange: ({ target }: { target: { value: string } }) => set(name)(target.value),
  });
  const query = usePages(['threads', filter], async (cursor) => {
    const days = DAYS[range ?? ''];
    const since = days ? new Date(Date.now() - days * 86_400_000) : undefined;
    const { threads, ...end } = await api.threads({
      q,
      agent,
      phase: phase as ThreadFilter['phase'],
      requester,
      since,
      cursor,
    });
    return { items: threads, ...end };
  });
  const start = (
    <Opener leftSection={<Plus size={16} />} dialog={(close) => <StartDialog onClose={close} />}>
      {t.threads.new}
    </Opener>
  );

  return (
    <Page title={t.nav.threads} about={t.threads.about} actions={start}>
      <Group gap="xs" role="search">
        <Typed
          placeholder={t.threads.search}
          leftSection={<Search size={16} />}
          flex="6 1 260px"
          text={q}
          onText={set('q')}
        />
        <AgentSelect {...choice('agent')} />
        <NativeSelect aria-label={t.threads.phase} data={options(t.threads.anyPhase, PHASES)} {...choice('phase')} />
        <NativeSelect aria-label={t.threads.started} data={options(t.threads.anyTime, t.ranges)} {...choice('range')} />
        <Typed placeholder={t.threads.requester} flex="1 1 130px" text={requester} onText={set('requester')} />
      </Group>
      <Loaded query={query}>
        {(threads) => {
          if (threads.length > 0)
            return (
              <Paper className="rows">
                {threads.map((thread) => (
                  <Row key={thread.id} thread={thread} />
                ))}
              </Paper>
            );
          if (query.hasMore) return null;
          if (Object.keys(filter).length === 0)
            return <Empty icon={ListTree} title={t.threads.none} hint={t.threads.noneHint} />;
          return (
            <Empty icon={SearchX} title={t.threads.noMatch} hint={t.threads.noMatchHint}>
              <Button component="a" href={href('/threads')} variant="default" mt="xs">
                {t.threads.clear}
              </Button>
            </Empty>
          );
        }}
      </Loaded>
      <More of={query} />
    </Page>
  );
}
