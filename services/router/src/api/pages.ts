import type { Thread } from '@outerloop/core';
import { type Listed, type ListQuery, newestFirst } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { z } from 'zod';

export const pageFields = {
  limit: z.coerce.number().int().min(1).max(200).default(50),
  cursor: z
    .string()
    .regex(/^\d+-[\da-f]{24}$/, 'must be the "next" of an earlier page')
    .optional()
    .describe('The `next` of the page before.'),
};

/** Every candidate down to `reached`, newest first. With no `reached`, there are no more. */
export interface Stretch {
  listed: Listed[];
  reached: Listed | undefined;
}

/** Takes one short step back from `after`. */
export type Source = (after: Listed | undefined, limit: number) => Promise<Stretch>;

export const isAfter = (place: Listed, entry: Listed): boolean =>
  entry.id !== place.id && newestFirst(place, entry) < 0;

/** The threads under some tags, archived ones too. */
export const listing =
  ({ store }: Host, query: Omit<ListQuery, 'after' | 'limit'>): Source =>
  async (after, limit) => {
    const listed = await store.list({ ...query, after, limit });
    return { listed, reached: listed[limit - 1] };
  };

/** A call takes no further step after this long. */
const PATIENCE_MS = 60;

/**
 * One page, newest first, of the candidates that `keep` passes. Where time runs out first, the page is short or empty,
 * and `lookedBackTo` says how far it got.
 */
export async function pageOf(
  { runtime }: Host,
  source: Source,
  { limit, cursor }: { limit: number; cursor?: string | undefined },
  keep: (thread: Thread) => boolean | Promise<boolean>,
): Promise<{ threads: Thread[]; next: string | null; lookedBackTo?: string }> {
  const deadline = performance.now() + PATIENCE_MS;
  const cursorAt = ({ score, id }: Listed) => `${score}-${id}`;
  const [score, id] = cursor?.split('-') ?? [];
  let after = id ? { id, score: Number(score) } : undefined;
  const threads: Thread[] = [];
  for (;;) {
    const { listed, reached } = await source(after, limit + 1);
    const found = await Promise.all(listed.map((entry) => runtime.threads.find(entry.id)));
    for (const [index, thread] of found.entries()) {
      if (after && threads.length === limit) return { threads, next: cursorAt(after) };
      if (thread && (await keep(thread))) threads.push(thread);
      after = listed[index];
    }
    if (!reached) return { threads, next: null };
    after = reached;
    if (threads.length === limit) return { threads, next: cursorAt(after) };
    if (performance.now() > deadline)
      return { threads, next: cursorAt(after), lookedBackTo: new Date(after.score).toISOString() };
  }
}
