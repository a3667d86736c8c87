import { clip, DAY_MS, openRequest, type Request } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import type { Queue } from 'bullmq';
import { routesOf } from '../contacts.ts';
import type { Letter, Notifier } from '../context.ts';
import { noteBounce } from '../in/bounces.ts';
import { readerFor } from '../wording/reader.ts';
import { sendDirect } from './direct.ts';

export const MOST_ENTRIES = 50;

interface Row {
  title: string;
  url: string;
  threadId: string;
  /** Set where the entry asks for an answer. */
  requestId?: string | undefined;
}

const countedKey = ({ key }: Letter['message']) => `counted:${sha256(key).slice(0, 24)}`;

/** Gathers what one person would be flooded with. The list is in Redis, and a delayed job sends it. */
export class Digests {
  constructor(
    readonly notifier: Notifier,
    readonly queue: () => Queue,
  ) {}

  /** True if the letter is now on its reader's list, and need not be sent. */
  async takes({ person = '', asks, message }: Letter): Promise<boolean> {
    const { store, config } = this.notifier;
    const { after, withinMs, everyMs } = config.notifications.digest;
    // Requests are counted apart, so that a run of results holds none back; and a retry is not counted again.
    if (await store.records.get(countedKey(message))) return false;
    if ((await store.records.take(`flood:${asks ? 'asked' : 'told'}:${person}`, after, withinMs)) === 0) return false;
    const { title, link, threadId = '', requestId } = message;
    const row: Row = { title, url: link?.url ?? '', threadId, requestId: asks ? requestId : undefined };
    await store.records.setRow(`digest:${person}`, row.requestId ?? message.key, JSON.stringify(row));
    // The job of a tick that is a second away cannot have read the list yet.
    const tick = Math.ceil((Date.now() + 1_000) / everyMs) * everyMs;
    const jobId = `digest-${sha256(person).slice(0, 16)}-${tick}`;
    await this.queue().add('digest', { person }, { jobId, delay: tick - Date.now() });
    return true;
  }

  /** Marks a letter that was let through and did not go out. */
  spare({ message }: Letter): Promise<void> {
    const { store, config } = this.notifier;
    return store.records.set(countedKey(message), '1', Math.min(config.notifications.digest.withinMs, DAY_MS));
  }

  async send(person: string): Promise<void> {
    const { store, runtime } = this.notifier;
    const { words, language, publicUrl } = readerFor(this.notifier, person);
    const rows = Object.entries(await store.records.table(`digest:${person}`));
    for (let from = 0; from < rows.length; from += MOST_ENTRIES) {
      const page = rows.slice(from, from + MOST_ENTRIES);
      const listed = await Promise.all(
        page.map(async ([, json]) => {
          const { title, url, threadId, requestId }: Row = JSON.parse(json);
          const thread = requestId ? await runtime.threads.find(threadId) : undefined;
          const request = thread && openRequest(thread);
          return request?.id === requestId ? { title, url, request } : [];
        }),
      );
      const entries = listed.flat();
      const key = `digest:${person}:${sha256(page.join()).slice(0, 16)}`;
      const sections = [{ text: words.digestWhy }];
      const link = { label: words.openConsole, url: publicUrl };
      const message = { key, kind: 'digest', language, title: words.digest(entries.length), sections, link } as const;
      const refusal = entries.length > 0 && (await sendDirect(this.notifier, person, { message, person, entries }));
      if (refusal) await Promise.all(entries.map(({ request }) => request && this.#refused(request, person, refusal)));
      await Promise.all(page.map(([row]) => store.records.setRow(`digest:${person}`, row, null)));
    }
  }

  async #refused({ id: requestId }: Request, person: string, why: string): Promise<void> {
    for (const { channel } of routesOf(this.notifier.config, person))
      await noteBounce(this.notifier, { requestId, person, channel, reason: clip(why, 500) });
  }
}
