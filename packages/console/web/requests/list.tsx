import { Badge, Paper, ThemeIcon } from '@mantine/core';
import type { Request } from '@outerloop/client';
import { CircleHelp, Inbox, ShieldCheck, TriangleAlert } from 'lucide-react';
import { useRequests } from '../api.ts';
import { Empty, Loaded, More, Page } from '../parts/page.tsx';
import { Lines, When } from '../parts/values.tsx';
import { requestHref } from '../route.ts';
import { fromNow, joined, visible } from '../words/format.ts';
import { t } from '../words/index.ts';

export const KINDS = {
  approval: { icon: ShieldCheck, color: 'orange' },
  question: { icon: CircleHelp, color: 'blue' },
  outcome_unknown: { icon: TriangleAlert, color: 'red' },
};

export const originOf = ({ agent, requester, requestedBy, expiresAt, status }: Request): string =>
  joined(
    agent,
    t.request.from(requestedBy ? `${requester.id} (${requestedBy})` : requester.id),
    status === 'open' && expiresAt && t.request.expires(fromNow(expiresAt)),
  );

/** A row only leads to its request: the list moves as new ones come, and a yes must not land on a neighbour. */
function Row({ request }: { request: Request }) {
  const { icon: Icon, color } = KINDS[request.kind];
  return (
    <a className="row" href={requestHref(request.id)}>
      <ThemeIcon variant="light" color={color} size={34}>
        <Icon size={18} />
      </ThemeIcon>
      <Lines title={visible(request.title)} note={joined(t.request.kinds[request.kind], originOf(request))} />
      {request.quorum > 1 && (
        <Badge color="gray" visibleFrom="sm">
          {t.request.votes(request.approvedBy.length, request.quorum)}
        </Badge>
      )}
      <When at={request.openedAt} />
    </a>
  );
}

export function RequestsPage() {
  const query = useRequests();
  return (
    <Page title={t.nav.requests} about={t.request.about}>
      <Loaded query={query}>
        {(requests) => {
          if (requests.length === 0)
            return !query.hasMore && <Empty icon={Inbox} title={t.request.none} hint={t.request.noneHint} />;
          return (
            <Paper className="rows">
              {requests.map((request) => (
                <Row key={request.id} request={request} />
              ))}
            </Paper>
          );
        }}
      </Loaded>
      <More of={query} />
    </Page>
  );
}
