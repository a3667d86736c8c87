import {
  actorOf,
  type Directory,
  type Event,
  FORMAT,
  fold,
  type Json,
  laneOf,
  modelCallOf,
  Refusal,
  type Thread,
  tags,
} from '@outerloop/core';
import type { RedisStore } from '@outerloop/event-store';
import { readAhead } from './ahead.ts';
import { alone } from './alone.ts';
import { ArchivedStore, requireArchive } from './archived-store.ts';
import { appendInRedis, blobsOf, indexed, inPlaceOf, wholeLog } from './logs.ts';
import { ERASED, Mentions } from './mentions.ts';
import { threadIdsIn } from './scan.ts';
import { eraseMemories, eraseTraces } from './traces.ts';

const READS_AT_ONCE = 32;

/** One thread, or a person by id, address or full name. */
export type Subject = { thread: string } | { person: string };

export interface Erasure {
  /** Emptied, but for their ids and times. */
  threads: string[];
  /** Others' threads, in which the person's name and words are replaced. */
  mentions: string[];
  /** Those of either kind that have not ended. Nothing is erased while there are any. */
  live: string[];
  memories: number;
}

/**
 * Erases a thread, or a person's threads, with their hand-offs and forks and the files that no other thread holds. An
 * erased thread keeps its id, so that a repeat of its request still does not run. It reads every thread.
 */
export async function erase(
  store: RedisStore,
  directory: Directory,
  subject: Subject,
  { dryRun = false } = {},
): Promise<Erasure> {
  await requireArchive(store);
  const work = () => eraseNow(store, directory, subject, dryRun);
  return dryRun ? work() : alone(store, work);
}

async function eraseNow(store: RedisStore, directory: Directory, subject: Subject, dryRun: boolean): Promise<Erasure> {
  const them = new Mentions(directory, 'person' in subject ? subject.person : undefined);
  const { names, isThem } = them;
  const own = new Set<string>();
  const mentions = new Set<string>();
  const live = new Set<string>();
  const origins = new Map<string, string>();
  const parents = new Map<string, string>();
  const words = new Map<string, string[]>();
  for await (const thread of everyThread(store)) {
    const theirs = isThem(actorOf(thread.requester)) || isThem(thread.requestedBy);
    if (theirs || ('thread' in subject && thread.id === subject.thread)) own.add(thread.id);
    else if (names.length > 0 && (await isAbout(store, thread, them))) mentions.add(thread.id);
    if (mentions.has(thread.id)) words.set(thread.id, them.wordsIn(thread.events));
    if (thread.parent && !thread.fork) parents.set(thread.id, thread.parent.threadId);
    if (!thread.end || (thread.parent && !thread.parent.informed)) live.add(thread.id);
    const origin = thread.fork?.from ?? thread.parent?.threadId;
    if (origin) origins.set(thread.id, origin);
  }
  // A hand-off's result is quoted by the threads above it.
  for (const [id, said] of [...words]) {
    for (let above = parents.get(id); above; above = parents.get(above)) {
      mentions.add(above);
      words.set(above, [...(words.get(above) ?? []), ...said]);
    }
  }
  for (const id of own) mentions.delete(id);
  const descends = (id: string | undefined): boolean => id !== undefined && (own.has(id) || descends(origins.get(id)));
  for (const id of [...origins.keys()].filter(descends)) {
    mentions.delete(id);
    own.add(id);
  }
  const changed = [...own, ...mentions];
  const erased = { them, own, changed: new Set(changed) };
  const erasure = {
    threads: [...own],
    mentions: [...mentions],
    live: changed.filter((id) => live.has(id)),
    memories: await eraseMemories(store, erased, true),
  };
  if (dryRun) return erasure;
  if (erasure.live.length > 0)
    throw new Refusal('conflict', `These threads have not ended. Cancel them first: ${erasure.live.join(' ')}`);

  const read = async (id: string) => fold(id, await store.read(id));
  const logs = new Map<string, Event[]>();
  for (const id of mentions) logs.set(id, await without(store, await read(id), them, words.get(id) ?? []));
  const rewritten = ({ id, events }: Thread) => {
    const log = logs.get(id) ?? [];
    return own.has(id) ? husk(events) : [...log, ...events.slice(log.length)];
  };
  // The logs go last: until one is rewritten, running this again finds what is left.
  await eraseMemories(store, erased, false);
  await eraseTraces(store, erased);
  const blobs = new Set<string>();
  const entries = [];
  for (const id of changed) {
    const thread = await read(id);
    // It may have been archived under these two before someone dealt with it.
    entries.push({ id, tags: { ...indexed(thread).tags, [tags.failure]: 0, [tags.undelivered]: 0 } });
    for (const hash of [...blobsOf(thread.events), thread.fork?.prompt ?? []].flat()) blobs.add(hash);
  }
  for await (const thread of everyThread(store)) {
    const kept = rewritten(thread);
    for (const hash of [...blobsOf(kept), ...promptsOf(kept)]) blobs.delete(hash);
  }
  const archive = store instanceof ArchivedStore ? store.archive : undefined;
  for (const hash of blobs) await Promise.all([store.records.deleteBlob(hash), archive?.deleteBlob(hash)]);
  await archive?.unindex(entries);

  // Descendants before their origins, by which they are found.
  const depth = (id: string | undefined): number => (id === undefined ? 0 : 1 + depth(origins.get(id)));
  for (const id of changed.sort((a, b) => depth(b) - depth(a))) await rewrite(store, await read(id), rewritten);
  return erasure;
}

async function rewrite(store: RedisStore, thread: Thread, rewritten: (thread: Thread) => Event[]): Promise<void> {
  const { id } = thread;
  const next = fold(id, rewritten(thread));
  const replace = (await store.holds(id)) ? inPlaceOf(thread) : { replace: true };
  const write = { ...wholeLog(next, store.now()), ...replace, due: [{ lane: laneOf(thread), at: null }] };
  if ((await appendInRedis(store, id, write)) !== 'ok')
    throw new Refusal('conflict', `Thread ${id} changed meanwhile. Run this again.`);
  // After a crash just here, archiving puts Redis's copy in the archive, and in its index.
  if (store instanceof ArchivedStore && (await store.archive.thread(id)))
    await store.archive.putThread(id, next.events);
}

const promptsOf = (events: readonly Event[]): string[] =>
  events.flatMap((event) => (event.type === 'thread_forked' ? event.prompt : modelCallOf(event)?.prompt) ?? []);

function husk([first]: readonly Event[]): Event[] {
  const envelope = { v: FORMAT, at: first?.at ?? 0 };
  return [
    { id: '00000000', ...envelope, type: 'user_message', text: ERASED, requester: { kind: 'outsider', id: ERASED } },
    { id: '00000001', ...envelope, type: 'thread_cancelled', result: { summary: 'Erased on request.' } },
  ];
}

async function isAbout(store: RedisStore, { events }: Thread, them: Mentions): Promise<boolean> {
  for (const event of events)
    if (them.areIn(event) || them.areIn({ result: await storedResult(store, event) })) return true;
  return false;
}

async function storedResult({ records }: RedisStore, event: Event): Promise<Json> {
  const content = event.type === 'tool_result' && event.stored && (await records.blob(event.stored.hash));
  return content ? JSON.parse(content.toString()) : undefined;
}

/** A log without the person. A large result that names them is stored anew, and a model's context is let go. */
async function without(store: RedisStore, { events }: Thread, them: Mentions, words: string[]): Promise<Event[]> {
  const remove = them.remover(words);
  const clean = async (original: Event) => {
    const event = remove(them.blanked(original));
    const call = modelCallOf(event);
    if (call) call.context = undefined;
    const result = await storedResult(store, event);
    if (result !== undefined && event.type === 'tool_result' && event.stored) {
      const json = JSON.stringify(remove(result));
      Object.assign(event.stored, { hash: await store.records.putBlob(json), bytes: Buffer.byteLength(json) });
    }
    return event;
  };
  return Promise.all(events.map(clean));
}

async function* everyThread(store: RedisStore): AsyncGenerator<Thread> {
  const load = async (id: string) => fold(id, await store.read(id));
  for await (const ids of threadIdsIn(store)) yield* await Promise.all(ids.map(load));
  if (store instanceof ArchivedStore) yield* readAhead(store.archive.threadIds(), READS_AT_ONCE, load);
}
