import { askWhom, clip, type Draft, type FailureKind, failure, LABEL, schedule, type Thread } from '@outerloop/core';
import { newRequestId } from './ids.ts';
import type { Run } from './run.ts';
import type { Setup } from './setup.ts';

export type Question = Pick<
  Draft<'question_asked'>,
  'title' | 'cause' | 'reason' | 'evidence' | 'choices' | 'role' | 'actionId' | 'urgent'
>;

/** With no role, the question goes to the person who started the thread, else to the owner. */
export function ask({ config, store }: Setup, run: Run, owner: string, question: Question): undefined {
  run.record({
    type: 'question_asked',
    requestId: newRequestId(run.thread.id),
    ...question,
    title: clip(question.title, 2_000),
    ...(question.role ? {} : askWhom(run.thread, owner)),
    ...schedule({}, { timing: config.requests, now: store.now() }),
  });
}

/** The choices of a question about a thread that is in trouble. Any other answer is passed on as advice. */
export const GO_ON_OR_STOP = [
  { value: 'continue', label: LABEL.tryAgain },
  { value: 'stop', label: LABEL.stop },
];

const KINDS: Record<Question['cause'], FailureKind | undefined> = {
  agent: 'goal',
  routing: 'goal',
  no_decider: 'goal',
  loop: 'reasoning',
  crashes: 'state',
  failures: undefined,
};

/** Ends a thread whose last word was the runtime's own question, if nobody answered it or the answer was to stop. */
export function givenUp(thread: Thread): Draft | undefined {
  const request = thread.requests.at(-1);
  if (!request?.cause || request.actionId || request.seq < (thread.fork?.seq ?? 0)) return;
  const [vote] = request.votes;
  const kind = KINDS[request.cause];
  if (request.status === 'expired') return failure(thread, `Nobody answered: ${request.title}`, kind);
  if (vote?.comment === 'stop')
    return failure(thread, `Stopped by ${vote.person}. ${request.reason ?? ''}`.trim(), kind);
}
