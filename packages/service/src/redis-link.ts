import { messageOf, Refusal } from '@outerloop/core';
import { type Client, parseAddress, RedisUnavailable } from '@outerloop/event-store';
import { sleep } from '@outerloop/runtime';
import type { Logger } from 'pino';

const RETRY_MS = 250;

/** Answers that waiting will not change, each with what to do. */
const LASTING: [RegExp, string][] = [
  [/WRONGPASS|NOAUTH/, 'Correct its user and password.'],
  [/NOPERM|ACL failure/, "Give its user the commands and keys that the manual's ACL names."],
  [/DB index is out of range/, 'Correct its database number.'],
  [/cluster support disabled/, 'This Redis is no cluster: start the address with redis://.'],
  [/^MOVED /, 'This Redis is part of a cluster: start the address with redis+cluster://.'],
];

/** A cluster's client keeps the real cause inside an error of its own. */
const causeOf = (error: unknown): string => messageOf((error as { lastNodeError?: Error }).lastNodeError ?? error);

/** Tells the log when Redis goes and comes, and carries a process's first steps across that. */
export class RedisLink {
  readonly #where: string;
  #trouble: string | undefined;
  #closed = false;

  constructor(
    readonly redis: Client,
    url: string,
    readonly log: Logger,
  ) {
    this.#where = parseAddress(url)
      .nodes.map(({ host, port }) => `${host}:${port}`)
      .join(', ');
    redis.on('error', (error) => this.#lost(error));
    // A connection is ready even after Redis has refused its database, and would then write to the wrong one.
    redis.on('ready', () => this.#advice() || this.#found());
  }

  /** Runs `step` until it has not failed for want of Redis. Gives up on `signal`, or where waiting cannot help. */
  async persist<T>(step: () => Promise<T>, signal?: AbortSignal): Promise<T> {
    for (;;) {
      const advice = this.#advice();
      const isAway = this.redis.status !== 'ready';
      if (advice || (signal?.aborted && (isAway || this.#trouble))) throw this.#refusal(advice);
      if (isAway) {
        await sleep(10);
        continue;
      }
      try {
        const result = await this.#unlessAborted(step(), signal);
        this.#found();
        return result;
      } catch (error) {
        if (!(error instanceof RedisUnavailable)) throw error;
        this.#lost(error.cause);
        await sleep(RETRY_MS);
      }
    }
  }

  close(): void {
    this.#closed = true;
  }

  /** A queue's worker waits for Redis without end. A step that is only slow is left to finish. */
  #unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
    return new Promise((resolve, reject) => {
      const look = () => signal?.aborted && this.redis.status !== 'ready' && reject(this.#refusal());
      const timer = setInterval(look, RETRY_MS).unref();
      work.then(resolve, reject).finally(() => clearInterval(timer));
    });
  }

  #advice(): string | undefined {
    return LASTING.find(([answer]) => answer.test(this.#trouble ?? ''))?.[1];
  }

  #refusal(advice = ''): Refusal {
    return new Refusal('unavailable', `REDIS_URL: cannot connect (${this.#trouble ?? 'no answer'}). ${advice}`.trim());
  }

  #lost(error: unknown): void {
    const isNews = this.#trouble === undefined && !this.#closed;
    this.#trouble = causeOf(error);
    if (isNews) this.log.warn(`Redis is not available (${this.#trouble}). Waiting for it at ${this.#where}.`);
  }

  #found(): void {
    if (this.#trouble !== undefined) this.log.info('Redis is available.');
    this.#trouble = undefined;
  }
}
