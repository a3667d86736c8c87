import { type Client, PATIENT } from '@outerloop/event-store';
import { Queue } from 'bullmq';
import type { Queues, Setup } from './setup.ts';
import { SteadyWorker } from './steady-worker.ts';

/** A failed or finished hint has nothing to say, and nobody reads its queue's event stream. */
const JOB = { removeOnComplete: true, removeOnFail: true };

/** A job costs as much as a thread, so hints that arise together share one. More would spread badly over workers. */
const HINTS_PER_JOB = 16;
const JOBS_AT_ONCE = 8;

/** One BullMQ queue for each lane, each under its own hash tag. A job's data is a list of threads' ids. */
export class BullQueues implements Queues {
  readonly #queues = new Map<string, Queue>();
  readonly #gathering = new Map<string, { ids: string[]; added: Promise<void> }>();

  constructor(
    readonly client: Client,
    readonly open: (options: typeof PATIENT) => Client,
    readonly prefix: string,
    readonly log: Setup['log'],
  ) {}

  add(lane: string, threadId: string): Promise<void> {
    let job = this.#gathering.get(lane);
    if (!job || job.ids.length >= HINTS_PER_JOB) {
      const ids: string[] = [];
      job = { ids, added: new Promise(setImmediate).then(() => this.#addJob(lane, ids)) };
      this.#gathering.set(lane, job);
    }
    job.ids.push(threadId);
    return job.added;
  }

  async #addJob(lane: string, ids: string[]): Promise<void> {
    if (this.#gathering.get(lane)?.ids === ids) this.#gathering.delete(lane);
    let queue = this.#queues.get(lane);
    if (!queue) {
      const options = {
        ...this.#options(lane, this.client),
        defaultJobOptions: JOB,
        streams: { events: { maxLen: 100 } },
      };
      queue = new Queue(lane, options).on('error', this.#onError);
      this.#queues.set(lane, queue);
    }
    await queue.add('wake', ids);
  }

  async consume(lane: string, places: number, take: (threadId: string) => Promise<void>) {
    const connection = this.open(PATIENT);
    const worker = new SteadyWorker<string[]>(
      lane,
      async ({ data }) => void (await Promise.all(data.map((id) => take(String(id))))),
      {
        ...this.#options(lane, connection),
        concurrency: Math.min(Math.ceil(places / HINTS_PER_JOB), JOBS_AT_ONCE),
      },
    );
    await worker.on('error', this.#onError).waitUntilReady();
    return async () => {
      await worker.close(true);
      connection.disconnect();
    };
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.#gathering.values()].map((job) => job.added));
    await Promise.allSettled([...this.#queues.values()].map((queue) => queue.close()));
  }

  #options(lane: string, connection: Client) {
    return { connection, prefix: `{${this.prefix}:queue:${lane}}` };
  }

  readonly #onError = (err: Error) => this.log.debug({ err }, 'A queue reported an error.');
}
