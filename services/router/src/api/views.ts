import {
  BARRED,
  holdersOf,
  nobodyCanAnswer,
  openRequest,
  type Request,
  requestView,
  type Thread,
  threadView,
  whyNot,
} from '@outerloop/core';
import type { Host } from '@outerloop/service';

function whyUnanswerable({ config }: Host, thread: Thread, request: Request): string {
  const { role, person, escalatedTo, quorum = 1 } = request;
  if (!role) return `"${person}" is not among the config's people. Add them, or cancel.`;
  const holders = new Set([role, ...escalatedTo].flatMap((each) => holdersOf(config, each)));
  if (holders.size === 0)
    return `Nobody holds the role "${role}". Give it to someone in the config, or cancel and correct its name.`;
  const bars = [...holders].map((holder) => whyNot(config, thread, request, holder));
  const causes = [
    holders.size < quorum && `it needs ${quorum} with the role "${role}", and the config has ${holders.size}`,
    bars.includes(BARRED.ownRequest) && 'a requester may not approve',
    bars.includes(BARRED.excluded) && 'the policy excludes someone who holds the role',
  ];
  return `Too few people may answer this: ${causes.filter(Boolean).join('; ')}. Give the role to more people in the config, or cancel.`;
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
