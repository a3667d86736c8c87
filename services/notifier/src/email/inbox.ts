import { MINUTE_MS, messageOf, Refusal } from '@outerloop/core';
import type { ImapFlow } from 'imapflow';
import type { Notifier } from '../context.ts';
import { TooMany } from '../in/work.ts';
import { InOrder } from './in-order.ts';
import { parseMail } from './mail.ts';
import { receiveMail, threadOfMail } from './receive.ts';
import type { MailSettings } from './settings.ts';

/** A backlog is fetched in batches of at most this many mails and bytes. A larger mail is a batch of its own. */
const BATCH_MAILS = 64;
const BATCH_BYTES = 8 * 1024 * 1024;
/** One command asks for this many mails' sizes. Servers limit a command's length. */
const SIZES_AT_ONCE = 512;

/** Takes mails from an open IMAP folder. */
export class Inbox {
  /** When each mail that has to wait is tried again. */
  readonly #waiting = new Map<number, number>();

  constructor(
    readonly notifier: Notifier,
    readonly settings: MailSettings,
    readonly client: ImapFlow,
    readonly name: string,
  ) {}

  isDue(uid: number): boolean {
    return (this.#waiting.get(uid) ?? 0) <= Date.now();
  }

  /** Takes these mails in order, and yields the last of each batch once all of it is stored or has to wait. */
  async *take(uids: number[]): AsyncGenerator<number> {
    for (let from = 0; from < uids.length; from += SIZES_AT_ONCE) {
      for (const batch of await this.#batches(uids.slice(from, from + SIZES_AT_ONCE))) {
        await this.#takeBatch(batch);
        yield Math.max(...batch);
      }
    }
  }

  async #batches(uids: number[]): Promise<number[][]> {
    if (uids.length === 1) return [uids];
    const batches: { uids: number[]; bytes: number }[] = [];
    const sizes = new Map((await this.#fetch(uids, { size: true })).map(({ uid, size }) => [uid, size]));
    for (const uid of uids) {
      const size = sizes.get(uid) ?? BATCH_BYTES;
      const last = batches.at(-1);
      if (last && last.uids.length < BATCH_MAILS && last.bytes + size <= BATCH_BYTES) {
        last.uids.push(uid);
        last.bytes += size;
      } else batches.push({ uids: [uid], bytes: size });
    }
    return batches.map((batch) => batch.uids);
  }

  /** A server may answer in any order, and may add news of other mails' flags. */
  async #fetch(uids: number[], query: { size: true } | { source: { maxLength: number } }) {
    const found = await this.client.fetchAll(uids.join(), query, { uid: true });
    const asked = found.filter((mail) => ('size' in query ? mail.size : mail.source) !== undefined);
    return asked.sort((a, b) => a.uid - b.uid);
  }

  async #takeBatch(uids: number[]): Promise<void> {
    const fetched = await this.#fetch(uids, { source: { maxLength: this.settings.maxBytes + 1 } });
    const opened = await Promise.all(fetched.map(async ({ uid, source }) => ({ uid, ...(await this.#open(source)) })));
    const order = new InOrder();
    const taken = opened.map(({ uid, thread, receive }) => order.run(thread, () => this.#settle(uid, receive)));
    for (const each of await Promise.allSettled(taken)) if (each.status === 'rejected') throw each.reason;

    const flagged = (waits: boolean) =>
      opened.flatMap(({ uid }) => (this.#waiting.has(uid) === waits ? uid : [])).join();
    const [stored, waiting] = [flagged(false), flagged(true)];
    if (waiting) await this.client.messageFlagsRemove(waiting, ['\\Seen'], { uid: true });
    // The library hides a command that broke off. A waiting mail that is read and behind the cursor would be lost.
    if (!this.client.usable) throw new Error('IMAP_URL: the server closed the connection.');
    if (stored) await this.client.messageFlagsAdd(stored, ['\\Seen'], { uid: true });
  }

  /** Changes nothing. What is wrong with the mail is raised by `receive`, in the mail's turn. */
  async #open(raw: Buffer = Buffer.alloc(0)): Promise<{ thread?: string | undefined; receive(): Promise<void> }> {
    const { notifier, settings } = this;
    try {
      if (raw.length > settings.maxBytes)
        throw new Refusal('invalid', `It is larger than the limit of ${settings.maxBytes} bytes.`);
      const mail = await parseMail(raw, { via: 'imap' });
      return { thread: await threadOfMail(notifier, mail), receive: () => receiveMail(notifier, settings, mail) };
    } catch (error) {
      return { receive: () => Promise.reject(error) };
    }
  }

  /** Rejects only while Redis is away. */
  async #settle(uid: number, receive: () => Promise<void>): Promise<void> {
    const { log, store } = this.notifier;
    this.#waiting.delete(uid);
    try {
      await receive().catch((error) => this.#reportRefusal(uid, error));
    } catch (error) {
      // A full Redis takes no new work and no report, which must not hold up the answers behind it.
      if (error instanceof Refusal && !(await store.noRoom())) throw error;
      log.warn({ uid }, `A mail has to wait: ${messageOf(error)}`);
      this.#waiting.set(uid, Date.now() + (error instanceof TooMany ? 10 : 1) * MINUTE_MS);
    }
  }

  /** Tells the admins of a mail that will never be taken, and raises any other error again. */
  async #reportRefusal(uid: number, error: unknown): Promise<void> {
    if (!(error instanceof Refusal) || error.code === 'unavailable') throw error;
    const text = `Mail ${uid} in ${this.name}: ${error.message}`;
    await this.notifier.runtime.setup.notify({ to: { role: 'admin' }, title: 'A mail was not taken', text });
  }
}
