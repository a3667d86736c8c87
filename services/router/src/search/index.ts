import { ArchivedStore, NEWEST } from '@outerloop/archive';
import { type ListQuery, mergePage, newestFirst } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { isAfter, listing, type Source, type Stretch } from '../api/pages.ts';
import { statusTags } from '../api/statuses.ts';
import { scanRedis } from './scan.ts';
import type { Matcher } from './words.ts';

export interface Filter {
  /** A thread needs one tag from each. */
  groups: string[][];
  /** One more group: the threads that the caller may read. Absent for all. */
  readable?: string[] | undefined;
  since?: number | undefined;
  until?: number | undefined;
  matches?: Matcher | undefined;
}

/** How many threads one step of a search takes. The first is short, since most searches are for something recent. */
const STEP = { first: 1_024, inRedis: 4_096, archived: 128 };

/**
 * The threads that may pass a filter. Words are looked for in the logs themselves, so there is no index of them to pay
 * for at each start, to fall behind, or to outlive an erasure.
 */
export async function sourceFor(host: Host, { groups, readable, since, until, matches }: Filter): Promise<Source> {
  const all = await smallestFirst(host, readable ? [...groups, readable] : groups);
  // A search's cursor is the time of a thread in the group that leads, so that group must hold no one else's.
  const lead = all.find((tags) => !matches || !readable || tags.every((tag) => readable.includes(tag)));
  const within = all.filter((tags) => tags !== lead);
  const filter = { any: lead ?? (await statusTags(host)), within, since, until };
  if (!matches) return listing(host, filter);
  return async (after, limit) => {
    const query = { ...filter, after };
    const { listed, reached } = await scanRedis(host, query, matches, after ? STEP.inRedis : STEP.first);
    const inRedis = listed.length > limit ? { listed: listed.slice(0, limit), reached: listed[limit - 1] } : undefined;
    return withArchived(host, query, inRedis ?? { listed, reached });
  };
}

/**
 * Adds the archived threads of the same stretch, matching or not. A thread is in the archive before it leaves Redis, so
 * looking there second misses none.
 */
async function withArchived({ store }: Host, query: Omit<ListQuery, 'limit'>, inRedis: Stretch): Promise<Stretch> {
  if (!(store instanceof ArchivedStore)) return inRedis;
  const since = Math.max(query.since ?? 0, inRedis.reached?.score ?? 0);
  if (Number((await store.records.get(NEWEST)) ?? since) < since) return inRedis;
  const archived = await store.archive.list({ ...query, since, limit: STEP.archived }, []);
  const ends = [inRedis.reached, archived[STEP.archived - 1]].filter((end) => end !== undefined);
  const [reached] = ends.sort(newestFirst);
  const all = mergePage([...inRedis.listed, ...archived], Number.POSITIVE_INFINITY);
  return { listed: reached ? all.filter((entry) => !isAfter(reached, entry)) : all, reached };
}

/** The store walks one group and checks the others, so a small one should lead. The sizes leave out the archive. */
async function smallestFirst({ store }: Host, groups: string[][]): Promise<string[][]> {
  if (groups.length < 2) return groups;
  const sized = groups.map(async (tags) => {
    const counts = await Promise.all(tags.map((tag) => store.count(tag)));
    return { tags, size: counts.reduce((sum, n) => sum + n, 0) };
  });
  return (await Promise.all(sized)).sort((a, b) => a.size - b.size).map(({ tags }) => tags);
}
