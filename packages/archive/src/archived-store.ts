import { type Event, fold, Refusal } from '@outerloop/core';
import {
  type Append,
  type Appended,
  isThreadId,
  type Listed,
  type ListQuery,
  RedisStore,
} from '@outerloop/event-store';
import type { Archive } from './archive.ts';
import { wholeLog } from './logs.ts';

/** The record that holds the highest score in the archive's index. It is there from the archive's first use. */
export const NEWEST = 'archive:newest';

/** Refuses a store that has no archive behind it, although Redis has had one. */
export async function requireArchive(store: RedisStore): Promise<void> {
  if (store instanceof ArchivedStore || !(await store.records.get(NEWEST))) return;
  throw new Refusal(
    'invalid',
    'archive: this system has one, and the config names none. Put it back: without it, archived threads are missing, and their requests can run again.',
  );
}

/**
 * Redis, with the archive behind it. A thread is in the archive before it leaves Redis, so whoever looks in that order
 * finds it.
 */
export class ArchivedStore extends RedisStore {
  constructor(
    readonly archive: Archive,
    ...redis: ConstructorParameters<typeof RedisStore>
  ) {
    super(...redis);
    const inRedis = this.records.blob;
    this.records.blob = async (hash) =>
      (await inRedis(hash)) ?? (/^[0-9a-f]{64}$/.test(hash) ? archive.blob(hash) : undefined);
    let isInUse = false;
    archive.isInUse = async () => {
      isInUse ||= (await this.records.get(NEWEST)) !== null;
      return isInUse;
    };
  }

  /** Says that the archive may hold threads up to this score. It comes before they leave Redis. */
  async raiseNewest(score: number): Promise<void> {
    for (;;) {
      const held = await this.records.get(NEWEST);
      await (held ? this.archive.confirm() : this.archive.mark());
      if (Number(held) >= score || (await this.records.swap(NEWEST, held, String(score)))) return;
    }
  }

  override async read(id: string, after = 0): Promise<Event[]> {
    const events = await super.read(id, after);
    if (events.length > 0 || !isThreadId(id) || (after > 0 && (await this.holds(id)))) return events;
    return (await this.archive.thread(id))?.slice(after) ?? [];
  }

  override async append(id: string, write: Append): Promise<Appended> {
    if (write.length === 0) return this.#create(id, write);
    const outcome = await super.append(id, write);
    const events = outcome === 'conflict' && (await this.#archived(id));
    if (!events) return outcome;
    // Something late, such as an effect's result, brings a thread back. It is archived again in its time.
    await super.append(id, wholeLog(fold(id, events), this.now()));
    return super.append(id, write);
  }

  override async list(query: ListQuery): Promise<Listed[]> {
    const page = await super.list(query);
    const newest = Number((await this.records.get(NEWEST)) ?? Number.POSITIVE_INFINITY);
    return newest < Math.max(query.since ?? 0, page[query.limit - 1]?.score ?? 0)
      ? page
      : this.archive.list(query, page);
  }

  /** As `list`, but only what is still in Redis. */
  listInRedis(query: ListQuery): Promise<Listed[]> {
    return super.list(query);
  }

  /** A thread that is in Redis now may have left by the time of the write, so Redis is not left to refuse it. */
  async #create(id: string, write: Append): Promise<Appended> {
    const held = await super.read(id);
    if (held.length === 0) return (await this.archive.thread(id)) ? 'conflict' : super.append(id, write);
    if (held.at(-1)?.id === write.events.at(-1)?.id) return super.append(id, write);
    await this.confirm(id, held.slice(0, 1));
    return 'conflict';
  }

  async #archived(id: string): Promise<Event[] | undefined> {
    return (await this.holds(id)) ? undefined : this.archive.thread(id);
  }
}
