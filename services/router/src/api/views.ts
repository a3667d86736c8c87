import { nobodyCanAnswer, openRequest, type Request, requestView, type Thread, threadView } from '@outerloop/core';
import type { Host } from '@outerloop/service';

/** Core's view of a request, with what only today's config can say. */
export const viewOfRequest = ({ config }: Host, thread: Thread, request: Request) => ({
  ...requestView(thread, request),
  cause: request.cause,
  unanswerable: request.status === 'open' && nobodyCanAnswer(config, thread, request),
});

/** A thread as the API shows it. */
export function viewOf(host: Host, thread: Thread) {
  const [view, request] = [threadView(thread), openRequest(thread)];
  return request ? { ...view, requests: [viewOfRequest(host, thread, request)] } : view;
}
