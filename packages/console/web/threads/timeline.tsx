import { ActionIcon, Anchor, Badge, Button, Divider, Drawer, Group, Stack, Text, ThemeIcon } from '@mantine/core';
import type { ThreadEvent } from '@outerloop/client';
import { useQuery } from '@tanstack/react-query';
import { Braces, Eye, GitFork } from 'lucide-react';
import { Fragment, memo, useMemo, useState } from 'react';
import { api, apiUrl } from '../api.ts';
import { Opener } from '../parts/forms.tsx';
import { Loaded } from '../parts/page.tsx';
import { Folded, isRecord, Labelled, Prose, Value } from '../parts/values.tsx';
import { threadHref } from '../route.ts';
import { clock, date, dateTime, dollars, duration, joined, number } from '../words/format.ts';
import { t } from '../words/index.ts';
import { actionsIn, headingOf, momentOf, type Verdict } from './moments.ts';
import type { ForkPoint } from './start.tsx';

/** Absent for a reader who may not fork. */
type OnFork = ((from: ForkPoint) => void) | undefined;

const VERDICT_COLORS = { allowed: 'teal', asked: 'orange', denied: 'red' };

function ContextDrawer({ event, onFork, onClose }: { event: ThreadEvent; onFork: OnFork; onClose(): void }) {
  const { threadId, seq } = event;
  const query = useQuery({
    queryKey: ['context', threadId, seq],
    queryFn: () => api.context(threadId, { at: seq }),
    refetchInterval: false,
  });
  return (
    <Drawer opened onClose={onClose} title={t.thread.saw} size="xl">
      <Loaded query={query}>
        {({ model, prompt, context }) => (
          <Stack>
            <Group justify="space-between">
              <Text size="sm" c="dimmed">
                {joined(model, dateTime(event.at))}
              </Text>
              {onFork && (
                <Button
                  variant="default"
                  leftSection={<GitFork size={16} />}
                  onClick={() => {
                    onClose();
                    onFork({ at: seq - 1, prompt });
                  }}
                >
                  {t.thread.forkAgain}
                </Button>
              )}
            </Group>
            <Labelled label={t.thread.prompt}>
              <pre className="code">{prompt}</pre>
            </Labelled>
            <Labelled label={t.thread.context}>
              <pre className="code">{context}</pre>
            </Labelled>
          </Stack>
        )}
      </Loaded>
    </Drawer>
  );
}

interface EntryProps {
  event: ThreadEvent;
  tool: string | undefined;
  verdict: Verdict | undefined;
  onFork: OnFork;
}

const Entry = memo(({ event, tool, verdict, onFork }: EntryProps) => {
  const [raw, setRaw] = useState(false);
  const { icon: Icon, color, name, note, text, value, link } = momentOf(event, tool);
  const model = 'model' in event && typeof event.model === 'object' ? event.model : undefined;
  const ms = 'ms' in event ? event.ms : undefined;
  const stored = event.type === 'tool_result' ? event.stored : undefined;
  const hasValue = value != null && !(isRecord(value) && Object.keys(value).length === 0);
  const spent =
    model && joined(t.tokens(number(model.inputTokens + model.outputTokens)), model.cost > 0 && dollars(model.cost));
  const small = (
    <Text size="xs" c="dimmed">
      {joined(note, Boolean(ms) && duration(ms ?? 0), spent)}
    </Text>
  );
  const quiet = { variant: 'subtle', color: 'gray', c: 'dimmed', size: 26 };
  return (
    <li className="moment">
      <ThemeIcon variant="light" color={color} radius="xl" size={28}>
        <Icon size={15} />
      </ThemeIcon>
      <Stack gap={4} className="grow">
        <Group gap={4} wrap="nowrap" align="flex-start">
          <Group gap="2px 8px" className="grow" mih={28}>
            <Text size="sm" fw={600}>
              {headingOf(event, name)}
            </Text>
            {verdict && (
              <Badge size="sm" color={VERDICT_COLORS[verdict]}>
                {t.thread.gate[verdict]}
              </Badge>
            )}
            {!model && small}
          </Group>
          <Group gap={0} wrap="nowrap" flex="none" className="tools">
            <ActionIcon
              {...quiet}
              aria-label={t.thread.raw}
              title={t.thread.raw}
              aria-pressed={raw}
              onClick={() => setRaw(!raw)}
            >
              <Braces size={14} />
            </ActionIcon>
            {onFork && (
              <ActionIcon
                {...quiet}
                aria-label={t.thread.forkHere}
                title={t.thread.forkHere}
                onClick={() => onFork({ at: event.seq })}
              >
                <GitFork size={14} />
              </ActionIcon>
            )}
          </Group>
          <Text
            component="time"
            dateTime={event.at}
            title={dateTime(event.at)}
            size="xs"
            c="dimmed"
            lh="28px"
            flex="none"
          >
            {clock(event.at)}
          </Text>
        </Group>
        {model && (
          <Group gap="0 6px" mt={-6}>
            {small}
            {model.context && (
              <Opener
                variant="subtle"
                size="compact-xs"
                leftSection={<Eye size={13} />}
                dialog={(close) => <ContextDrawer event={event} onFork={onFork} onClose={close} />}
              >
                {t.thread.context}
              </Opener>
            )}
          </Group>
        )}
        {(text || hasValue) && (
          <Folded>
            <Stack gap={6}>
              {text && <Prose>{text}</Prose>}
              {hasValue && <Value of={value} />}
            </Stack>
          </Folded>
        )}
        {link && (
          <Anchor size="sm" href={threadHref(link.thread)}>
            {link.label}
          </Anchor>
        )}
        {stored && (
          <Anchor size="sm" href={apiUrl(`/threads/${event.threadId}/files/${stored.hash}`)}>
            {t.thread.whole}
          </Anchor>
        )}
        {raw && <pre className="code">{JSON.stringify(event, null, 2)}</pre>}
      </Stack>
    </li>
  );
});

/** A long thread shows its latest events first. */
const AT_ONCE = 200;

export function Timeline({ events, onFork }: { events: ThreadEvent[]; onFork: OnFork }) {
  const actions = useMemo(() => actionsIn(events), [events]);
  const [from, setFrom] = useState(Math.max(0, events.length - AT_ONCE));
  return (
    <>
      {from > 0 && (
        <Button variant="default" size="xs" mb="md" onClick={() => setFrom(Math.max(0, from - AT_ONCE))}>
          {t.more}
        </Button>
      )}
      <ol className="timeline" aria-live="polite">
        {events.slice(from).map((event, index, shown) => {
          const isNewDay = index > 0 && date(event.at) !== date(shown[index - 1]?.at ?? event.at);
          const action = 'actionId' in event ? actions.get(event.actionId ?? '') : undefined;
          const verdict = event.type === 'agent_selected_action' ? action?.verdict : undefined;
          return (
            <Fragment key={event.seq}>
              {isNewDay && (
                <Divider
                  component="li"
                  className="day"
                  label={date(event.at)}
                  labelPosition="left"
                  color="var(--line)"
                />
              )}
              <Entry event={event} tool={action?.tool} verdict={verdict} onFork={onFork} />
            </Fragment>
          );
        })}
      </ol>
    </>
  );
}
