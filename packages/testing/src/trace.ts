import { modelCallOf, publicEvents, type Thread, threadView } from '@outerloop/core';
import type { Sandbox } from './sandbox.ts';

export type Trace = Awaited<ReturnType<typeof traceOf>>;

/** A thread, its events, and exactly what its decider was sent each time. */
export async function traceOf({ runtime }: Sandbox, thread: Thread) {
  const events = publicEvents(thread);
  const asked = events.filter(modelCallOf);
  const seen = await Promise.all(asked.map(({ seq }) => runtime.contextAt(thread, seq)));
  return {
    thread: threadView(thread),
    events,
    prompt: seen[0]?.prompt,
    contexts: seen.map(({ seq, context }) => ({ seq, context })),
  };
}
