import { findRecord, tieRecord } from '@outerloop/archive';
import { actorOf, HOUR_MS, type Principal, Refusal, type Thread } from '@outerloop/core';
import { readText } from '@outerloop/replies';
import { type NewFile, NOTIFIER, threadIdFor } from '@outerloop/runtime';
import type { Intake } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { KEPT_MS, type Route } from '../context.ts';
import { keyFor } from './answers.ts';

/** A message that starts a thread or joins one. Its sender has been established. */
export interface Work {
  from: Principal;
  /** The same when it is delivered again. */
  key: string;
  /** What a new thread is asked, and what a running one is told. */
  goal: string;
  followUp: string;
  files(): Promise<NewFile[]>;
  /** Where the result goes. */
  replyTo: Route;
  /** The conversations that it may belong to, the likeliest first, and the one that it begins. */
  within: string[];
  begins: string;
  /** False for a message that counts only as a follow-up. */
  mayStart: boolean;
  source: string;
  intake: Intake;
}

/** A sender has had their share. `limit` is the number of messages an hour. */
export class TooMany extends Error {
  constructor(readonly limit: number) {
    super(`The limit of ${limit} messages an hour has been reached. Try again later.`);
  }
}

const MOST_CHARACTERS = 1_000_000;
const THANKS =
  /^(?:(?:many )?thanks?(?: you| a lot)?|thx|cheers|great|got it|谢谢您?|多谢|感谢|收到|辛苦了?|[\s\p{P}\p{S}])*$/iu;

/** True of no words at all, too. */
export const isThanks = (text: string): boolean => text.length < 100 && THANKS.test(text);

/** True of a bare yes, no or thanks: an answer to something, and never a task. */
export function isMereAnswer(text: string): boolean {
  const reading = readText(text);
  return isThanks(text) || reading.kind === 'approve' || (reading.kind === 'reject' && text.length < 12);
}

/** A conversation is the requester's own, so that nobody else's words join their thread. */
const conversationKey = (channel: string, from: Principal, conversation: string) =>
  `conversation:${keyFor(channel, actorOf(from), conversation)}`;

export function remember({ store }: Host, channel: string, from: Principal, conversation: string, threadId: string) {
  const key = conversationKey(channel, from, conversation);
  tieRecord(store, threadId, key, 'archive');
  return store.records.set(key, threadId, KEPT_MS);
}

export async function threadOf(
  host: Host,
  channel: string,
  from: Principal,
  within: string[],
): Promise<Thread | undefined> {
  const ids = await Promise.all(within.map((each) => findRecord(host.store, conversationKey(channel, from, each))));
  const id = ids.find(Boolean);
  return id ? host.runtime.threads.find(id) : undefined;
}

/** Joins the conversation's thread while it runs, and otherwise starts one. Safe to repeat. */
export async function takeWork(host: Host, work: Work): Promise<'started' | 'joined' | 'ignored'> {
  const { runtime } = host;
  const { from, key, replyTo, intake } = work;
  const { channel } = replyTo;
  if (work.goal.length > MOST_CHARACTERS)
    throw new Refusal('invalid', `text: longer than the limit of ${MOST_CHARACTERS} characters.`);
  const earlier = await threadOf(host, channel, from, work.within);
  const isFollowUp = earlier && earlier.id !== threadIdFor(from, key);
  if (!earlier && !work.mayStart) return 'ignored';
  await limit(host, work, Boolean(earlier?.end));
  const files = await work.files();

  if (isFollowUp) {
    if (!work.followUp && files.length === 0) return 'ignored';
    const joined = await runtime.message(earlier.id, from, { text: work.followUp, files, key }).catch((error) => {
      if (!(error instanceof Refusal && error.code === 'conflict')) throw error;
    });
    if (joined) {
      await remember(host, channel, from, work.begins, earlier.id);
      return 'joined';
    }
    if (!work.mayStart || (files.length === 0 && isMereAnswer(work.followUp))) return 'ignored';
  }
  // After an ended thread only the new words count: the quoted request has been carried out.
  const text = (isFollowUp ? work.followUp : work.goal) || files.map(({ name }) => name).join(', ');
  if (!text) return 'ignored';
  const { thread } = await runtime.start({
    text,
    files,
    key,
    onChangedRequest: 'ignore',
    requester: from,
    // Someone who writes in a person's name gains nothing, and that person cannot approve the work.
    requestedBy: from.kind === 'outsider' ? replyTo.address : undefined,
    agent: intake.agent,
    routed: intake.agent ? { by: 'rule', why: `It came through ${work.source}.` } : undefined,
    source: {
      kind: channel,
      name: work.source,
      owner: intake.owner,
      replyLane: NOTIFIER,
      replyTo: runtime.setup.redact.value(replyTo),
    },
  });
  await remember(host, channel, from, work.begins, thread.id);
  return 'started';
}

/** Outsiders are always limited. So is a chain of replies to results, which may be two machines answering each other. */
async function limit({ store }: Host, { from, source, intake, replyTo }: Work, afterResult: boolean): Promise<void> {
  const { eachPerHour = 10, allPerHour = 100 } = typeof intake.outsiders === 'object' ? intake.outsiders : {};
  const limits: [string, number][] = [];
  if (from.kind === 'outsider') limits.push([keyFor(source, from.id), eachPerHour], [keyFor(source), allPerHour]);
  else if (afterResult && replyTo.channel === 'email') limits.push([keyFor('chain', from.id), 30]);
  for (const [key, most] of limits)
    if (await store.records.take(`intake:${key}`, most, HOUR_MS)) throw new TooMany(most);
}
