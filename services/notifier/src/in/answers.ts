import { tieRecord } from '@outerloop/archive';
import {
  type Answer,
  type Answerer,
  clip,
  DAY_MS,
  type Draft,
  HOUR_MS,
  Refusal,
  type Request,
  threadIdOf,
} from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { type Context, type Reading, readOutcome } from '@outerloop/replies';
import type { Host } from '@outerloop/service';
import type { Cause } from '../wording/news.ts';
import { labelOf } from '../wording/request.ts';
import { zh } from '../wording/zh.ts';

/** Why a reply decided nothing. */
export interface Undecided {
  cause: Cause;
  detail?: string | undefined;
}

/** More would be a mail loop, or someone who is filling the log. */
const NOTES_PER_HOUR = 10;
const EDIT = /^(?:edit|修改)\s*[:：]?\s*(\{.*\})$/is;
const CONFIRMS = /^(?:(?:yes,? )?(?:i )?confirm(?:ed)?|确认)[.。!！]?$/i;

/** True of a bare "confirm", in a mail that gives no other cause for doubt. */
export const isConfirmation = (reading: Reading): boolean =>
  (reading.kind !== 'unclear' || reading.cause === 'unrecognized') && CONFIRMS.test(reading.text);

export const contextFor = ({ config }: Host, person: string, request?: Request): Context => ({
  names: [config.people[person]?.name ?? [], person].flat(),
  address: config.people[person]?.email,
  title: request?.title,
  footers: config.email?.footers,
  needsReason: Boolean(request?.overrides),
});

/** What a person's words mean as an answer to this kind of request. */
export function answerIn(reading: Reading, request: Request): Answer | Undecided {
  if (reading.kind === 'unclear' && reading.cause === 'forward') return { cause: 'forward' };
  const text = clip(reading.text.trim(), 10_000);
  if (request.kind === 'question')
    return text ? { decision: 'answer', text: choiceIn(text, request) ?? text } : { cause: 'unclear' };
  if (request.kind === 'outcome_unknown') {
    const decision = readOutcome(text);
    return decision ? { decision } : { cause: 'unclear' };
  }
  const changes = EDIT.exec(text)?.[1];
  if (changes) return editOf(request, changes);
  if (reading.kind !== 'approve' && reading.kind !== 'reject') return { cause: 'unclear' };
  return { decision: reading.kind, comment: reading.reason && clip(reading.reason, 10_000) };
}

/** The log has the runtime's choices in English, and the person may have been shown them in Chinese. */
function choiceIn(text: string, request: Request): string | undefined {
  const bare = text.replace(/[.。!！]$/, '');
  return request.choices?.find(({ label }) => labelOf(zh, request, label) === bare)?.value;
}

/** The fields that an edit names replace the request's, and the others stay. Phones curl the quotes. */
function editOf({ input }: Request, json: string): Answer | Undecided {
  try {
    const changes = JSON.parse(json.includes('"') ? json : json.replace(/[“”]/g, '"'));
    return { decision: 'edit', input: { ...input, ...changes } };
  } catch {
    return { cause: 'invalid', detail: 'edit: the changes must be JSON, such as {"cents": 5000}.' };
  }
}

/** Hands in the answer of a person who has been proven. Resolves to nothing if it counted. */
export async function submit(
  { runtime }: Host,
  request: Request,
  from: Answerer,
  answer: Answer,
): Promise<Undecided | undefined> {
  try {
    await runtime.answer(request.id, from, answer);
  } catch (error) {
    if (!(error instanceof Refusal) || error.code === 'unavailable') throw error;
    if (error.code === 'conflict') return { cause: 'late' };
    if (error.code === 'forbidden') return { cause: 'forbidden', detail: error.message };
    const lacksReason = answer.decision === 'approve' && request.overrides;
    return lacksReason ? { cause: 'needs_reason' } : { cause: 'invalid', detail: error.message };
  }
}

/** Records a reply that decided nothing, once for its key. The mail that answers it follows from the log. */
export async function note(
  { runtime, store, log }: Host,
  noted: Omit<Draft<'reply_noted'>, 'type'>,
  ...more: Draft[]
): Promise<void> {
  const { requestId, person, cause, key } = noted;
  // Counted by cause, so that forged replies cannot use up what the person's own need.
  if (await store.records.take(`notes:${requestId}:${person}:${cause}`, NOTES_PER_HOUR, HOUR_MS)) {
    return log.warn({ requestId, person, cause }, 'Too many replies have decided nothing. This one gets no answer.');
  }
  const text = noted.text ? clip(runtime.setup.redact.text(noted.text), 2_000) : undefined;
  await runtime.threads.update(threadIdOf(requestId), ({ events }) =>
    events.some((event) => event.type === 'reply_noted' && event.key === key)
      ? []
      : [{ type: 'reply_noted', actor: 'notifier', ...noted, text }, ...more],
  );
}

export const keyFor = (...parts: unknown[]): string => sha256(JSON.stringify(parts)).slice(0, 24);

/**
 * Skips a message that was dealt with before. Its mark is set last, so a crash loses nothing, and what `work` does
 * must be safe to repeat.
 */
export async function unlessSeen<T>(
  { store }: Host,
  key: string,
  work: () => Promise<T>,
  threadId?: string,
): Promise<T | undefined> {
  const mark = `seen:${key}`;
  if (await store.records.get(mark)) return;
  const outcome = await work();
  if (threadId) tieRecord(store, threadId, mark, 'drop');
  await store.records.set(mark, '1', 30 * DAY_MS);
  return outcome;
}
