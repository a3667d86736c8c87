import { type Processor, Worker, type WorkerOptions } from 'bullmq';
import { within } from './time.ts';

/** BullMQ gives up on a blocking read a second after its time, and then needs a moment to reconnect. */
const GRACE_MS = 3_000;

/**
 * A worker that goes on taking jobs after a cluster's failover. When a blocking read fails or is overdue, BullMQ connects anew and
 * awaits that. If the cluster is still down, ioredis goes on trying, but never settles that first promise.
 */
export class SteadyWorker<Data = unknown> extends Worker<Data> {
  constructor(name: string, work: Processor<Data>, options: WorkerOptions) {
    super(name, work, options);
    const waitForJob = this.backend.waitForJob.bind(this.backend);
    const reconnect = this.backend.reconnectBlocking.bind(this.backend);
    this.backend.reconnectBlocking = () => within(reconnect(), GRACE_MS);
    this.backend.waitForJob = async (seconds) =>
      (await within(waitForJob(seconds), seconds * 1_000 + GRACE_MS)) ?? null;
  }
}
