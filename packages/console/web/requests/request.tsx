import { Alert, Badge, Button, Group, Paper, Stack } from '@mantine/core';
import type { OpenRequest, Request } from '@outerloop/client';
import { ArrowRight } from 'lucide-react';
import { useMe, useRequest, useRequests, useThread } from '../api.ts';
import { Loaded, Page } from '../parts/page.tsx';
import { Labelled, PhaseBadge, Prose, Value } from '../parts/values.tsx';
import { requestHref } from '../route.ts';
import { fromNow, headline, joined, visible } from '../words/format.ts';
import { t } from '../words/index.ts';
import { AnswerForm } from './answer.tsx';
import { Evidence } from './evidence.tsx';
import { KINDS, originOf } from './list.tsx';

/** What became of a request that is not, or no longer, the reader's to answer. */
function Afterwards({ request }: { request: Request }) {
  const thread = useThread(request.threadId).data;
  const successor = thread?.requests.find(({ id }) => id !== request.id);
  const next = useRequests().data?.find(({ threadId }) => threadId !== request.threadId);
  const { roles } = useMe();
  const onward = successor ?? next;
  return (
    <Stack gap="sm" role="status" align="flex-start">
      {request.status === 'open' ? (
        <Prose>{request.role ? t.request.waitsForRole(request.role) : t.request.waitsFor(request.person ?? '')}</Prose>
      ) : (
        thread && (
          <Group gap="xs" wrap="nowrap" align="baseline">
            <PhaseBadge phase={thread.phase} />
            <Prose>{thread.result?.summary ?? (thread.waitingOn ? t.waits[thread.waitingOn.on] : '')}</Prose>
          </Group>
        )
      )}
      {request.whyNot && roles.includes(request.role ?? '') && <Prose dimmed>{t.server.barred(request.whyNot)}</Prose>}
      {onward && (
        <Button
          component="a"
          href={requestHref(onward.id)}
          variant={successor ? 'filled' : 'default'}
          rightSection={<ArrowRight size={16} />}
        >
          {successor ? t.request.successor : t.request.next}
        </Button>
      )}
    </Stack>
  );
}

const STATUS_COLORS: Record<string, string> = { approved: 'teal', answered: 'teal', rejected: 'red' };

function Standing({ request }: { request: Request }) {
  const { kind, status, quorum, approvedBy } = request;
  return (
    <Group gap="4px 8px">
      {status === 'open' ? (
        <Badge color={KINDS[kind].color}>{t.request.kinds[kind]}</Badge>
      ) : (
        <Badge color={STATUS_COLORS[status] ?? 'gray'}>{t.request.statuses[status]}</Badge>
      )}
      {quorum > 1 && <Badge color="gray">{t.request.votes(approvedBy.length, quorum)}</Badge>}
      {joined(
        originOf(request),
        fromNow(request.openedAt),
        approvedBy.length > 0 && t.request.approvedBy(approvedBy.join(', ')),
      )}
    </Group>
  );
}

/** A longer title, or one of several lines, is shown whole beneath its start. */
const TITLE_LENGTH = 140;

function Asked({ request: { title, tool, input, pinned, reason, overrides } }: { request: Request }) {
  return (
    <Paper p="md" className="asked">
      {headline(title, TITLE_LENGTH) !== title && <Prose>{visible(title)}</Prose>}
      {overrides && (
        <Alert color="red" title={t.request.overrides}>
          {overrides}
        </Alert>
      )}
      {tool && (
        <Labelled label={t.request.runs(tool)}>
          <Value of={input} />
        </Labelled>
      )}
      {pinned != null && (
        <Labelled label={t.request.pinned}>
          <Value of={pinned} />
        </Labelled>
      )}
      {reason && (
        <Labelled label={t.request.why}>
          <Prose>{reason}</Prose>
        </Labelled>
      )}
    </Paper>
  );
}

export const Unanswerable = ({ request }: { request: OpenRequest | undefined }) =>
  request?.whyUnanswerable && (
    <Alert color="red" p="sm">
      {t.server.stuck(request.whyUnanswerable)}
    </Alert>
  );

export function RequestPage({ id }: { id: string }) {
  const query = useRequest(id);
  return (
    <Loaded query={query} within="requests">
      {(request) => (
        <Page
          title={visible(headline(request.title, TITLE_LENGTH))}
          about={<Standing request={request} />}
          within="requests"
        >
          <Unanswerable request={request} />
          <div className="request">
            <Asked request={request} />
            <Evidence request={request} />
            <Paper p="md">
              {request.mayAnswer ? <AnswerForm request={request} /> : <Afterwards request={request} />}
            </Paper>
          </div>
        </Page>
      )}
    </Loaded>
  );
}
