import {
  BARRED,
  holdersOf,
  nobodyCanAnswer,
  openRequest,
  type Request,
  requestView,
  STUCK,
  type Thread,
  threadView,
  whyNot,
} from '@outerloop/core';
import type { Host } from '@outerloop/service';

function whyUnanswerable({ config }: Host, thread: Thread, request: Request): string {
  const { role, person, escalatedTo, quorum = 1 } = request;
  if (!role) return STUCK.noSuchPerson(person);
  const holders = new Set([role, ...escalatedTo].flatMap((each) => holdersOf(config, each)));
  if (holders.size === 0) return STUCK.noHolder(role);
  const bars = [...holders].map((holder) => whyNot(config, thread, request, holder));
  const causes = [
    holders.size < quorum && STUCK.belowQuorum(quorum, role, holders.size),
    bars.includes(BARRED.ownRequest) && STUCK.ownRequest,
    bars.includes(BARRED.excluded) && STUCK.excluded,
  ];
  return [STUCK.tooFew, ...causes.filter(Boolean), STUCK.addHolders].join(' ');
}

/** Core's view of a request, with what only today's config can say. */
export function viewOfRequest(host: Host, thread: Thread, request: Request) {
  const unanswerable = request.status === 'open' && nobodyCanAnswer(host.config, thread, request);
  const why = unanswerable ? whyUnanswerable(host, thread, request) : undefined;
  return { ...requestView(thread, request), cause: request.cause, unanswerable, whyUnanswerable: why };
}

/** A thread as the API shows it. */
export function viewOf(host: Host, thread: Thread) {
  const [view, request] = [threadView(thread), openRequest(thread)];
  return request ? { ...view, requests: [viewOfRequest(host, thread, request)] } : view;
}
