import { clip, DAY_MS, type Draft, messageOf, openRequest, type Request, threadIdOf } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import type { Queue } from 'bullmq';
import { routesOf } from '../contacts.ts';
import type { Letter, Notifier } from '../context.ts';
import { noteBounce } from '../in/bounces.ts';
import { readerFor } from '../wording/reader.ts';
import { delayOf, dismissIfCaughtUp, REPORT_AFTER_MS } from './delays.ts';
import { sendDirect } from './direct.ts';
import { Ledger, requestKey } from './ledger.ts';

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
    const { after, withinMs } = config.notifications.digest;
    // Requests are counted apart, so that a run of results holds none back; and a retry is not counted again.
    if (await store.records.get(countedKey(message))) return false;
    if ((await store.records.take(`flood:${asks ? 'asked' : 'told'}:${person}`, after, withinMs)) === 0) return false;
    const { title, link, threadId = '', requestId } = message;
    const row: Row = { title, url: link?.url ?? '', threadId, requestId: asks ? requestId : undefined };
    await store.records.setRow(`digest:${person}`, row.requestId ?? message.key, JSON.stringify(row));
    await this.#schedule(person);
    return true;
  }

  async #schedule(person: string): Promise<void> {
    const { everyMs } = this.notifier.config.notifications.digest;
    // The job of a tick that is a second away cannot have read the list yet.
    const tick = Math.ceil((Date.now() + 1_000) / everyMs) * everyMs;
    const jobId = `digest-${sha256(person).slice(0, 16)}-${tick}`;
    await this.queue().add('digest', { person }, { jobId, delay: tick - Date.now() });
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
      const late: Request[] = [];
      const listed = await Promise.all(
        page.map(async ([, json]) => {
          const { title, url, threadId, requestId }: Row = JSON.parse(json);
          const thread = requestId ? await runtime.threads.find(threadId) : undefined;
          const request = thread && openRequest(thread);
          if (request?.id !== requestId) return [];
          if (thread?.attention?.undelivered && request) late.push(request);
          return { title, url, request };
        }),
      );
      const entries = listed.flat();
      const key = `digest:${person}:${sha256(page.join()).slice(0, 16)}`;
      const sections = [{ text: words.digestWhy }];
      const link = { label: words.openConsole, url: publicUrl };
      const message = { key, kind: 'digest', language, title: words.digest(entries.length), sections, link } as const;
      const requests = entries.flatMap(({ request }) => request ?? []);
      let refusal: string | undefined;
      try {
        if (entries.length > 0) refusal = await sendDirect(this.notifier, person, { message, person, entries });
      } catch (error) {
        // A job's attempts run out, and a request is tried for as long as it is open.
        if (requests.length === 0) throw error;
        return await this.#putOff(requests, person, clip(messageOf(error), 500));
      }
      if (refusal) for (const request of requests) await this.#refused(request, person, refusal);
      else for (const request of late) await this.#arrived(request, person);
      await Promise.all(page.map(([row]) => store.records.setRow(`digest:${person}`, row, null)));
    }
  }

  async #putOff(requests: Request[], to: string, reason: string): Promise<void> {
    const { config, log, runtime, store } = this.notifier;
    log.warn({ to }, `A digest did not go out, and is tried again: ${reason}`);
    await this.#schedule(to);
    const channel = routesOf(config, to)[0]?.channel ?? '';
    for (const request of requests.filter(({ openedAt }) => store.now() - openedAt >= REPORT_AFTER_MS)) {
      const delay = delayOf(requestKey(request, to), { to, channel, reason: runtime.setup.redact.text(reason) });
      await runtime.threads.update(threadIdOf(request.id), (thread) =>
        new Ledger(thread).on(delay.key, channel) ? [] : [delay],
      );
    }
  }

  /** The request counted as sent when it was listed. Where its delay is in the log, so is the end of that. */
  async #arrived(request: Request, to: string): Promise<void> {
    const key = requestKey(request, to);
    const thread = await this.notifier.runtime.threads.update(threadIdOf(request.id), (latest) =>
      new Ledger(latest).failed(`${key}:delayed`).map(
        ({ channel }): Draft => ({
          type: 'notification_sent',
          actor: 'notifier',
          key,
          channel,
          to,
          ref: { digest: true },
        }),
      ),
    );
    await dismissIfCaughtUp(this.notifier, thread);
  }

  async #refused({ id: requestId }: Request, person: string, why: string): Promise<void> {
    for (const { channel } of routesOf(this.notifier.config, person))
      await noteBounce(this.notifier, { requestId, person, channel, reason: clip(why, 500) });
  }
}
