import { z } from 'zod';
import { Refusal } from './errors.ts';
import type { Draft } from './events.ts';
import { type Directory, whyNot } from './people.ts';
import { findRequest, type Request, type RequestKind, type Thread } from './thread.ts';

export const answerSchema = z.strictObject({
  /** May be left out of a question's answer. */
  decision: z.enum(['approve', 'reject', 'edit', 'answer', 'happened', 'retry', 'abandon']).optional(),
  comment: z.string().max(10_000).optional(),
  /** The answer to a question: free text, or a choice's value, label or number. */
  text: z.string().max(10_000).optional(),
  /** The new arguments of an `edit`. */
  input: z.record(z.string(), z.unknown()).optional(),
});
export type Answer = z.infer<typeof answerSchema>;

/** A person whose identity the caller has established, and how. */
export interface Answerer {
  person: string;
  channel: string;
  proof: string;
}

export const DECISIONS: Record<RequestKind, readonly NonNullable<Answer['decision']>[]> = {
  approval: ['approve', 'reject', 'edit'],
  question: ['answer'],
  outcome_unknown: ['happened', 'retry', 'abandon'],
};

/** The rules of answering, the same on every channel. A repeated vote on an open request gives no events. */
export function decideAnswer(
  directory: Directory,
  thread: Thread,
  requestId: string,
  from: Answerer,
  answer: Answer,
  now: number,
): Draft[] {
  const request = findRequest(thread, requestId);
  if (!request) throw new Refusal('not_found', `There is no request ${requestId}.`);
  const barred = whyNot(directory, thread, request, from.person);
  if (barred) throw new Refusal('forbidden', barred);
  if (request.status !== 'open') throw new Refusal('conflict', howSettled(request));
  if (request.expiresAt !== undefined && now >= request.expiresAt) {
    throw new Refusal('conflict', howSettled({ ...request, status: 'expired' }));
  }
  const decision = answer.decision ?? 'answer';
  if (!DECISIONS[request.kind].includes(decision)) {
    const what = request.kind === 'question' ? 'an answer in "text"' : `one of ${DECISIONS[request.kind].join(', ')}`;
    throw new Refusal('invalid', `decision: this request takes ${what}.`);
  }
  if (decision === 'retry' && thread.cancelling) {
    throw new Refusal(
      'invalid',
      'decision: the thread is being cancelled, so nothing runs again. Answer happened or abandon.',
    );
  }
  // Arguments beside a yes would be ignored, and the old ones run.
  if (answer.input && decision !== 'edit') throw new Refusal('invalid', 'input: only an "edit" changes arguments.');

  const common = { actor: `person:${from.person}`, requestId, actionId: request.actionId, ...from };
  const comment = (answer.comment ?? answer.text)?.trim() || undefined;
  switch (decision) {
    case 'approve':
      if (request.overrides && !comment) throw new Refusal('invalid', 'comment: an override needs a reason.');
      if (request.votes.some((vote) => vote.person === from.person)) return [];
      return [{ type: 'human_approved', ...common, comment }];
    case 'reject':
      return [{ type: 'human_rejected', ...common, comment }];
    case 'edit':
      if (!answer.input || !request.actionId) throw new Refusal('invalid', 'input: an edit needs the new arguments.');
      return [{ type: 'action_edited', ...common, actionId: request.actionId, input: answer.input, comment }];
    case 'answer':
      return [{ type: 'human_responded', ...common, text: readAnswer(request, answer.text ?? answer.comment) }];
    default:
      return [{ type: 'human_responded', ...common, decision, text: comment }];
  }
}

/** A choice that the text names, by value, label or number, stands for it. Any other text is kept as it is. */
function readAnswer({ choices = [] }: Request, text = ''): string {
  const said = text.trim();
  if (!said) throw new Refusal('invalid', 'text: the answer is empty.');
  const bare = said.replace(/[.。!！]$/, '').toLowerCase();
  const named = choices.find(({ value, label }) => bare === value.toLowerCase() || bare === label.toLowerCase());
  return (named ?? (/^\d+$/.test(bare) ? choices[Number(bare) - 1] : undefined))?.value ?? said;
}

/** What a late answer is told. */
export function howSettled({ status, votes }: Request): string {
  if (status === 'expired') return 'This request has expired.';
  if (status === 'withdrawn') return 'This request was withdrawn.';
  const deciders = status === 'approved' ? votes : votes.slice(-1);
  return `This request was already ${status} by ${deciders.map((vote) => vote.person).join(' and ')}.`;
}
