import { randomBytes } from 'node:crypto';
import { promisify } from 'node:util';
import { gunzip, gzip, gzipSync } from 'node:zlib';
import type { Event } from '@outerloop/core';
import { type Listed, type ListQuery, mergePage, newestFirst, sha256 } from '@outerloop/event-store';
import { type Shelf, unreachable } from './shelf.ts';

/** A thread's tags, each with its score. */
export interface Indexed {
  id: string;
  tags: Record<string, number>;
}

interface Entry {
  key: string;
  value: string;
}

export const FOLDERS = ['index', 'threads', 'blobs', 'records'];
/** The file that tells an archive from an empty folder. */
const MARK = 'outerloop-archive.txt';
/** Only threads that have not ended have these tags, so lists of them go on while the archive is away. */
const isLiveTag = (tag: string) => /^(status:.*:(active|waiting)$|open:)/.test(tag);
const END_OF_TIME = 9_999_999_999_999;

/** Handing less than this to another thread costs more than packing it here. */
const SMALL_FILE = 65_536;

const pack = (content: string | Buffer) =>
  content.length < SMALL_FILE ? gzipSync(content, { memLevel: 6 }) : promisify(gzip)(content);
const parseLines = <T>(content: Buffer): T[] =>
  String(content)
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
export const unpackLines = async <T>(packed: Buffer): Promise<T[]> => parseLines(await promisify(gunzip)(packed));
const threadName = (id: string) => `threads/${id.slice(0, 2)}/${id}.jsonl.gz`;
export const threadIdOf = (name: string): string | undefined => /^threads\/..\/(\w{24})\./.exec(name)?.[1];
const blobName = (hash: string) => `blobs/${hash.slice(0, 2)}/${hash}.gz`;
const recordName = (key: string) => sha256(key).replace(/(..)(.{30}).*/, 'records/$1/$2.jsonl.gz');
const tagFolder = (tag: string) => `index/${sha256(tag).slice(0, 24)}`;

/**
 * Ended threads, one gzipped file of JSON lines each, with their files, their records and an index. The index has a folder for each
 * tag, and in it a file for each batch, whose name gives its range of scores and sorts the newest first.
 */
export class Archive {
  /** Whether threads may have been moved here. Only Redis knows, so the store supplies this. */
  isInUse = async () => false;
  #trustedUntil = 0;

  constructor(readonly shelf: Shelf) {}

  /** Rejects if an archive that is in use is not where it should be. All that it holds would seem never to have run. */
  async confirm(): Promise<void> {
    if (performance.now() < this.#trustedUntil || !(await this.isInUse())) return;
    if (!(await this.shelf.get(MARK)))
      unreachable(`${this.shelf.place} has no ${MARK}. Mount the archive there, or correct archive.to.`);
    this.#trustedUntil = performance.now() + this.shelf.steadyMs;
  }

  /** Comes before the first use. */
  async mark(): Promise<void> {
    await this.shelf.put(MARK, Buffer.from('This is an Outerloop archive. Keep this file with it.\n'));
  }

  thread(id: string): Promise<Event[] | undefined> {
    return this.#readLines(threadName(id));
  }

  putThread(id: string, events: readonly Event[]): Promise<void> {
    return this.#writeLines(threadName(id), events);
  }

  async *threadIds(): AsyncGenerator<string> {
    for await (const name of this.shelf.list('threads')) yield* [threadIdOf(name) ?? []].flat();
    await this.confirm();
  }

  blob(hash: string): Promise<Buffer | undefined> {
    return this.#read(blobName(hash));
  }

  async putBlob(hash: string, content: Buffer): Promise<void> {
    await this.shelf.put(blobName(hash), await pack(content));
  }

  deleteBlob(hash: string): Promise<void> {
    return this.shelf.delete(blobName(hash));
  }

  async record(key: string): Promise<string | undefined> {
    return (await this.#readLines<Entry>(recordName(key)))?.[0]?.value;
  }

  putRecord(key: string, value: string): Promise<void> {
    return this.#writeLines(recordName(key), [{ key, value } satisfies Entry]);
  }

  async deleteRecords(matches: (entry: Entry) => boolean): Promise<void> {
    for await (const name of this.shelf.list('records'))
      if ((await this.#readLines<Entry>(name))?.some(matches)) await this.shelf.delete(name);
  }

  async index(threads: readonly Indexed[]): Promise<void> {
    const byTag = new Map<string, Indexed[]>();
    for (const thread of threads)
      for (const tag in thread.tags) byTag.get(tag)?.push(thread) ?? byTag.set(tag, [thread]);
    for (const [tag, entries] of byTag) {
      const scores = entries.map(({ tags }) => tags[tag] as number);
      const range = `${String(END_OF_TIME - Math.max(...scores)).padStart(13, '0')}-${Math.min(...scores)}`;
      await this.#writeLines(`${tagFolder(tag)}/${range}-${randomBytes(4).toString('hex')}.jsonl.gz`, entries);
    }
  }

  /** Takes threads out of the index. */
  async unindex(threads: readonly Indexed[]): Promise<void> {
    const ids = new Set(threads.map(({ id }) => id));
    for (const tag of new Set(threads.flatMap(({ tags }) => Object.keys(tags)))) {
      for await (const name of this.shelf.list(tagFolder(tag))) {
        const entries = (await this.#readLines<Indexed>(name)) ?? [];
        const kept = entries.filter(({ id }) => !ids.has(id));
        if (kept.length < entries.length)
          await (kept.length > 0 ? this.#writeLines(name, kept) : this.shelf.delete(name));
      }
    }
  }

  /** Adds archived threads to a page from Redis. A batch that cannot reach the page is not read. */
  async list(
    { any, within = [], since = 0, until = END_OF_TIME, after, limit }: ListQuery,
    found: Listed[],
  ): Promise<Listed[]> {
    if ([any, ...within].some((group) => group.every(isLiveTag))) return found;
    let page = found;
    const latest = Math.min(until, after?.score ?? until);
    const wanted = (entry: Listed) =>
      entry.score >= since &&
      entry.score <= until &&
      (!after || (entry.id !== after.id && newestFirst(after, entry) < 0));
    const search = async (tag: string) => {
      const names = [];
      for await (const name of this.shelf.list(tagFolder(tag))) names.push(name);
      for (const name of names.sort()) {
        const [fromEnd = 0, oldest = 0] = name
          .slice(name.lastIndexOf('/') + 1)
          .split('-')
          .map(Number);
        if (END_OF_TIME - fromEnd < Math.max(since, page[limit - 1]?.score ?? 0)) return;
        if (oldest > latest) continue;
        const entries = ((await this.#readLines<Indexed>(name)) ?? [])
          .filter(({ tags }) => within.every((group) => group.some((other) => other in tags)))
          .map(({ id, tags }) => ({ id, score: tags[tag] as number }));
        page = mergePage([...page, ...entries.filter(wanted)], limit);
      }
    };
    await Promise.all(any.filter((tag) => !isLiveTag(tag)).map(search));
    await this.confirm();
    return page;
  }

  async #read(name: string): Promise<Buffer | undefined> {
    const packed = await this.shelf.get(name);
    if (!packed) return void (await this.confirm());
    return promisify(gunzip)(packed).catch(() => unreachable(`${name} in ${this.shelf.place} is damaged.`));
  }

  async #readLines<T>(name: string): Promise<T[] | undefined> {
    const content = await this.#read(name);
    return content && parseLines(content);
  }

  async #writeLines(name: string, values: readonly unknown[]): Promise<void> {
    await this.shelf.put(name, await pack(values.map((value) => `${JSON.stringify(value)}\n`).join('')));
  }
}
