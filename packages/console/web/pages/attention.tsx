import { Alert, Anchor, Badge, Button, Checkbox, Group, Paper, Text, ThemeIcon } from '@mantine/core';
import type { Dealing, Dealt, Trouble } from '@outerloop/client';
import { CircleCheck, ServerOff, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { api, useAttention, useChange } from '../api.ts';
import { ConfirmButton } from '../parts/forms.tsx';
import { Empty, Loaded, Page, Problem } from '../parts/page.tsx';
import { Lines, When } from '../parts/values.tsx';
import { href, requestHref, threadHref } from '../route.ts';
import { joined, shortId } from '../words/format.ts';
import { t } from '../words/index.ts';

type Kind = Trouble['kind'];
type Report = { action: Dealing; results: Dealt[] };

/** What can be done to many at once. An unknown outcome has nothing here: a person answers each singly. */
const ACTIONS: Record<Kind, Dealing[]> = {
  unknown_outcome: [],
  no_worker: [],
  retired: ['cancel'],
  unanswerable: ['cancel'],
  undelivered: ['dismiss', 'cancel'],
  failed: ['retry', 'dismiss'],
};

function Item({ item }: { item: Trouble }) {
  const { kind, agent, lane, service, threadId, requestId, goal, detail, to, failure, backlog = 0, at } = item;
  const place = requestId
    ? requestHref(requestId)
    : threadId
      ? threadHref(threadId)
      : agent && href(`/agents/${agent}`);
  const note = threadId
    ? joined(
        agent,
        failure && t.failures[failure],
        to && t.attention.to(to),
        detail && requestId ? t.server.system(detail) : detail,
      )
    : joined(t.attention.backlog(backlog), `outerloop start ${service}`);
  return (
    <>
      <Lines
        title={
          place ? (
            <Anchor href={place} inherit c="inherit">
              {goal ?? agent}
            </Anchor>
          ) : (
            t.attention.idle(lane ?? '')
          )
        }
        note={
          <>
            {note}
            {kind === 'unknown_outcome' && (
              <Text component="span" display="block" inherit ff="monospace">
                outerloop answer {requestId} happened|retry|abandon
              </Text>
            )}
          </>
        }
        clamp={kind === 'unknown_outcome' ? 6 : 2}
      />
      <div className="state">
        {kind === 'unknown_outcome' && item.mayAnswer && place && (
          <Button component="a" href={place} size="xs" flex="none">
            {t.attention.decide}
          </Button>
        )}
        {at && <When at={at} />}
      </div>
    </>
  );
}

function Section({ kind, items, onReport }: { kind: Kind; items: Trouble[]; onReport(report: Report): void }) {
  const [ticked, setTicked] = useState<string[]>([]);
  const ids = items.map(({ threadId = '' }) => threadId);
  const chosen = ids.filter((id) => ticked.includes(id));
  const actions = ACTIONS[kind];
  const deal = async (action: Dealing) => {
    onReport({ action, results: await api.dealWith(action, chosen) });
    setTicked([]);
  };
  const change = useChange(deal);
  const Icon = kind === 'no_worker' ? ServerOff : TriangleAlert;
  const title = t.attention.kinds[kind];

  return (
    <Paper component="section" aria-label={title} className="rows">
      <div className="row heading">
        {actions.length > 0 ? (
          <Checkbox
            radius="sm"
            aria-label={t.attention.selectAll(title)}
            checked={chosen.length === ids.length}
            indeterminate={chosen.length > 0 && chosen.length < ids.length}
            onChange={() => setTicked(chosen.length > 0 ? [] : ids)}
          />
        ) : (
          <ThemeIcon variant="transparent" c="red" size={20}>
            <Icon size={18} />
          </ThemeIcon>
        )}
        <div className="grow">
          <Group gap="xs">
            <Text component="h2" size="sm" fw={650}>
              {title}
            </Text>
            <Badge variant="default">{items.length}</Badge>
          </Group>
          <Text size="xs" c="dimmed">
            {t.attention.hints[kind]}
          </Text>
        </div>
        {chosen.length > 0 && (
          <Group gap="xs" className="chosen">
            <Text size="xs" c="dimmed">
              {t.attention.selected(chosen.length)}
            </Text>
            {actions.map((action) => {
              const label = t.attention.actions[action];
              const ask = {
                title: joined(label, t.attention.selected(chosen.length)),
                verb: label,
                hint: t.thread.cancelHint,
                act: () => deal(action),
              };
              if (action === 'cancel')
                return (
                  <ConfirmButton key={action} size="xs" ask={ask}>
                    {label}
                  </ConfirmButton>
                );
              return (
                <Button
                  key={action}
                  size="xs"
                  variant={action === 'retry' ? 'filled' : 'default'}
                  disabled={change.isPending}
                  onClick={() => change.mutate(action)}
                >
                  {label}
                </Button>
              );
            })}
          </Group>
        )}
      </div>
      <Problem error={change.error} />
      {items.map((item) => {
        const id = item.threadId ?? '';
        return (
          <div key={id || item.lane} className="row">
            {actions.length > 0 ? (
              <Checkbox
                radius="sm"
                aria-label={item.goal}
                checked={chosen.includes(id)}
                onChange={({ target }) =>
                  setTicked(target.checked ? [...chosen, id] : chosen.filter((each) => each !== id))
                }
              />
            ) : (
              <span className="gutter" />
            )}
            <Item item={item} />
          </div>
        );
      })}
    </Paper>
  );
}

function Outcome({ action, results, onClose }: Report & { onClose(): void }) {
  const refused = results.filter(({ error }) => error);
  return (
    <Alert
      color={refused.length > 0 ? 'orange' : 'teal'}
      p="sm"
      withCloseButton
      closeButtonLabel={t.close}
      onClose={onClose}
    >
      <Group gap="4px 10px">
        {t.attention.done[action](results.length - refused.length)}
        {results.map(
          ({ fork }) =>
            fork && (
              <Anchor key={fork} href={threadHref(fork)} size="xs" ff="monospace">
                {shortId(fork)}
              </Anchor>
            ),
        )}
      </Group>
      {refused.map(({ threadId, error }) => (
        <div key={threadId}>{error}</div>
      ))}
    </Alert>
  );
}

export function AttentionPage() {
  const query = useAttention();
  const [report, setReport] = useState<Report>();
  return (
    <Page title={t.nav.attention} about={t.attention.about}>
      {report && <Outcome {...report} onClose={() => setReport(undefined)} />}
      <Loaded query={query.isEnabled ? query : { data: { items: [], more: false }, error: null }}>
        {({ items, more }) => (
          <>
            {items.length === 0 && !more && (
              <Empty icon={CircleCheck} title={t.attention.none} hint={t.attention.noneHint} />
            )}
            {(Object.keys(ACTIONS) as Kind[]).map((kind) => {
              const own = items.filter((item) => item.kind === kind);
              return own.length > 0 && <Section key={kind} kind={kind} items={own} onReport={setReport} />;
            })}
            {more && (
              <Text size="sm" c="dimmed" ta="center">
                {t.attention.more}
              </Text>
            )}
          </>
        )}
      </Loaded>
    </Page>
  );
}
