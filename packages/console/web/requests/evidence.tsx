import { Anchor, Stack } from '@mantine/core';
import type { Request } from '@outerloop/client';
import { useThread } from '../api.ts';
import { Panel } from '../parts/page.tsx';
import { Files, Folded, Labelled, Prose, Value } from '../parts/values.tsx';
import { threadHref } from '../route.ts';
import { useEvents } from '../threads/events.ts';
import { fromNow, joined, nameOf, visible } from '../words/format.ts';
import { t } from '../words/index.ts';

const FINDINGS = 3;

/** The latest results of tools before the request. */
function Findings({ request }: { request: Request }) {
  const events = useEvents(request.threadId).data ?? [];
  const before = events.slice(
    0,
    Math.max(
      0,
      events.findIndex((event) => 'requestId' in event && event.requestId === request.id),
    ),
  );
  const results = before.filter((event) => event.type === 'tool_result').slice(-FINDINGS);
  const toolOf = (id: string) =>
    before.filter((event) => event.type === 'agent_selected_action').find(({ actionId }) => actionId === id)?.intent;
  if (request.evidence)
    return (
      <Labelled label={t.request.found}>
        <Prose>{visible(request.evidence)}</Prose>
      </Labelled>
    );
  if (results.length === 0)
    return (
      <Labelled label={t.request.found}>
        <Prose dimmed>{t.request.noEvidence}</Prose>
      </Labelled>
    );
  return results.map(({ id, actionId, result, stored }) => (
    <Labelled key={id} label={joined(t.request.found, toolOf(actionId))}>
      <Folded>
        <Value of={result ?? stored?.preview} />
      </Folded>
    </Labelled>
  ));
}

/** What the requester sent besides their words: data, files, and whatever was added later. */
function Sent({ request }: { request: Request }) {
  const [first, ...later] = useEvents(request.threadId).data?.filter((event) => event.type === 'user_message') ?? [];
  const files = useThread(request.threadId).data?.files ?? [];
  const repeatsArguments = JSON.stringify(first?.data) === JSON.stringify(request.input);
  return (
    <>
      <Labelled label={t.request.goal}>
        <Folded>
          <Stack gap={6}>
            <Prose>{request.goal}</Prose>
            {first?.data != null && !repeatsArguments && <Value of={first.data} />}
          </Stack>
        </Folded>
      </Labelled>
      {later.map(({ id, actor, text, at }) => (
        <Labelled key={id} label={joined(t.events.user_message(nameOf(actor)), fromNow(at))}>
          <Folded>
            <Prose>{text}</Prose>
          </Folded>
        </Labelled>
      ))}
      {files.length > 0 && (
        <Labelled label={t.threads.files}>
          <Files threadId={request.threadId} files={files} />
        </Labelled>
      )}
    </>
  );
}

export const Evidence = ({ request }: { request: Request }) => (
  <Panel
    title={t.request.evidence}
    aside={
      <Anchor href={threadHref(request.threadId)} size="sm">
        {t.request.openThread}
      </Anchor>
    }
  >
    <Stack>
      <Sent request={request} />
      <Findings request={request} />
      {request.modelSays && (
        <Labelled label={t.request.modelSays}>
          <Prose>{request.modelSays}</Prose>
        </Labelled>
      )}
    </Stack>
  </Panel>
);
