import {
  clip,
  DAY_MS,
  type Draft,
  MINUTE_MS,
  messageOf,
  openRequest,
  type Request,
  type Thread,
} from '@outerloop/core';
import type { Follower, Following } from '@outerloop/runtime';
import { Undeliverable } from '@outerloop/sdk';
import { ownerRole } from '../contacts.ts';
import type { Notifier } from '../context.ts';
import type { Miss } from '../wording/news.ts';
import { delayOf, dismissIfCaughtUp, REPORT_AFTER_MS } from './delays.ts';
import type { Digests } from './digests.ts';
import { requestKey } from './ledger.ts';
import { letterOf, type Owed, Post } from './owed.ts';

type Outcome = Draft<'notification_sent' | 'notification_failed'>;
type Route = Owed['routes'][number];

/** After failing this long on one channel, a message also tries the person's next. */
const PATIENCE_MS = MINUTE_MS;
/** A request is tried for as long as it is open, and any other message this long. */
const GIVE_UP_MS = 3 * DAY_MS;

const lineOf = ({ channel, address }: Route) => `${channel} ${address}`;

/** Sends what a thread's log calls for, and records it. A crash between the two sends a message again. */
export function follower(notifier: Notifier, digests: Digests): Follower {
  return async (following) => {
    const turn = new Turn(notifier, digests, following);
    const owner = await ownerRole(notifier, following.thread);
    const current = () => new Post(notifier.config, following.thread, owner);
    // A failure calls for more: the person's next channel, a report, an escalation.
    while (
      (await turn.pass(current(), (post) => post.all())) ||
      (await turn.pass(current(), (post) => turn.delays(post)))
    );
    const post = current();
    await turn.recordDelays(post);
    await dismissIfCaughtUp(notifier, following.thread);
    const request = openRequest(following.thread);
    if (request) await checkOn(notifier, post, request);
    return { lookAgainAt: turn.retryAt };
  };
}

async function checkOn({ runtime, log }: Notifier, post: Post, request: Request): Promise<void> {
  const { id: requestId, escalateTo: role } = request;
  if (post.able(request) < (request.quorum ?? 1)) {
    log.warn({ requestId, role: request.role }, 'Too few people may answer this request. It stays open.');
  }
  // Only the policy can widen who may approve: with no role to escalate to, a bounce is reported and no more.
  const [failure] = post.failures(request);
  if (!failure || !role || request.escalatedTo.includes(role)) return;
  const reason = `The request did not reach ${failure.to}.`;
  await runtime.threads.update(post.thread.id, (thread) => {
    const open = openRequest(thread);
    const stillOwed = open?.id === requestId && !open.escalatedTo.includes(role);
    return stillOwed ? [{ type: 'request_escalated', actor: 'notifier', requestId, role, reason }] : [];
  });
}

class Turn {
  retryAt: number | undefined;
  /** Readers' channels that have just failed, and why. Later messages wait, so that they arrive in order. */
  readonly #down = new Map<string, string>();
  /** Those whom the open request has not reached, for a cause that may pass and has not. */
  readonly #delayed = new Map<string | undefined, Miss>();
  #recording: Promise<void> = Promise.resolve();
  #failures = 0;

  constructor(
    readonly notifier: Notifier,
    readonly digests: Digests,
    readonly following: Following,
  ) {}

  /** Resolves to true if something failed for good, or a reader's channel turned out to be down. */
  async pass(post: Post, lettersOf: (post: Post) => Owed[]): Promise<boolean> {
    const before = this.#failures + this.#down.size;
    const byReader = new Map<string | undefined, Owed[]>();
    for (const owed of lettersOf(post)) byReader.set(owed.person, [...(byReader.get(owed.person) ?? []), owed]);
    const readers = await Promise.allSettled(
      [...byReader.values()].map(async (theirs) => {
        for (const owed of theirs) await this.#deliver(post, owed);
      }),
    );
    for (const reader of readers) if (reader.status === 'rejected') throw reader.reason;
    return this.#failures + this.#down.size > before;
  }

  /** Reports of those delays, on the channels that are set up and have not just failed. */
  delays(post: Post): Owed[] {
    const request = openRequest(post.thread);
    if (!request) return [];
    const works = (route: Route) =>
      !this.notifier.carriers.get(route.channel)?.unconfigured && !this.#down.has(lineOf(route));
    return this.#missesOf(post, request).flatMap((miss) => post.reportsOf(request, miss, 'delayed', works));
  }

  async recordDelays(post: Post): Promise<void> {
    const request = openRequest(post.thread);
    if (!request) return;
    for (const miss of this.#missesOf(post, request)) {
      const key = requestKey(request, miss.to ?? '');
      const delay = delayOf(key, miss);
      if (![delay.key, `${key}:unsent`].some((each) => post.ledger.on(each, miss.channel))) await this.#record(delay);
    }
  }

  #missesOf({ ledger }: Post, request: Request): Miss[] {
    return [...this.#delayed.values()].filter(({ to = '' }) => ledger.sent(requestKey(request, to)).length === 0);
  }

  #noteDelay({ key, request, person: to }: Owed, channel: string, reason: string, at: number): void {
    if (!request || !to || key !== requestKey(request, to)) return;
    this.#delayed.set(to, { to, channel, at, reason: this.notifier.runtime.setup.redact.text(reason) });
  }

  async #deliver({ ledger, thread }: Post, owed: Owed): Promise<void> {
    const { key, person: to, everywhere } = owed;
    if (!everywhere && ledger.sent(key).length > 0) return;
    for (const route of owed.routes) {
      const { channel } = route;
      const carrier = this.notifier.carriers.get(channel);
      if (ledger.on(key, channel)) continue;
      if (!carrier || carrier.unconfigured) {
        // Under a key of its own, so that the message is still owed once the settings are there.
        const unsent = { key: `${key}:unsent`, channel, to };
        const reason = carrier?.unconfigured ?? `The config has no channel "${channel}".`;
        this.#noteDelay(owed, channel, reason, owed.since);
        if (!ledger.on(unsent.key, channel)) await this.#record({ type: 'notification_failed', ...unsent, reason });
        continue;
      }
      if (owed.replaces === 'only' && !(carrier.update && route.ref !== undefined)) continue;
      const outcome = await this.#try(thread, owed, route);
      if (outcome) await this.#record(outcome);
      const age = this.notifier.store.now() - owed.since;
      const trouble = !outcome && age >= REPORT_AFTER_MS && this.#down.get(lineOf(route));
      if (trouble) this.#noteDelay(owed, channel, trouble, owed.since + REPORT_AFTER_MS);
      const isPatient = !outcome && age < PATIENCE_MS;
      if (!everywhere && (outcome?.type === 'notification_sent' || isPatient)) return;
    }
  }

  /** Resolves to nothing where it is to be tried again. */
  async #try(thread: Thread, owed: Owed, route: Route): Promise<Outcome | undefined> {
    const { store, log, carriers } = this.notifier;
    const { key, person: to } = owed;
    const { channel, ref } = route;
    const about = { key, channel, to, actor: 'notifier' };
    const carrier = carriers.get(channel);
    const line = lineOf(route);
    if (!carrier || this.#down.has(line)) return;
    const letter = letterOf(this.notifier, thread, owed);
    try {
      if (owed.digest && (await this.digests.takes(letter)))
        return { type: 'notification_sent', ...about, ref: { digest: true } };
      if (owed.replaces && carrier.update && ref !== undefined) {
        await carrier.update(ref, letter.message);
        return { type: 'notification_sent', ...about };
      }
      const sent = await carrier.send(route, letter);
      const handle = { ref: sent?.ref, conversation: route.conversation ?? sent?.conversation };
      const isWanted = owed.asks && (handle.ref !== undefined || handle.conversation !== undefined);
      return { type: 'notification_sent', ...about, ref: isWanted ? handle : undefined };
    } catch (error) {
      if (owed.digest) await this.digests.spare(letter).catch(() => {});
      const reason = clip(messageOf(error), 500);
      const age = store.now() - owed.since;
      if (error instanceof Undeliverable || (!owed.asks && age > GIVE_UP_MS))
        return { type: 'notification_failed', ...about, reason };
      log.warn({ threadId: thread.id, channel, to }, `A message did not go out, and is tried again: ${reason}`);
      this.#down.set(line, reason);
      const at = store.now() + Math.round(Math.min(Math.max(age / 4, 500), MINUTE_MS));
      this.retryAt = Math.min(this.retryAt ?? at, at);
    }
  }

  #record(outcome: Outcome): Promise<void> {
    if (outcome.type === 'notification_failed') {
      const { channel, to, reason } = outcome;
      this.#failures++;
      this.notifier.log.error(
        { threadId: this.following.thread.id, channel, to },
        `A message was not delivered: ${reason}`,
      );
    }
    this.#recording = this.#recording.then(() => this.following.record({ actor: 'notifier', ...outcome }));
    return this.#recording;
  }
}
