import { clip, Refusal } from '@outerloop/core';
import { PATIENT } from '@outerloop/event-store';
import { backoffMs, SteadyWorker, sleep, tellOnce } from '@outerloop/runtime';
import { type Host, HttpError } from '@outerloop/service';
import { DelayedError, type Job, type JobJson, UnrecoverableError, type Worker } from 'bullmq';
import { z } from 'zod';
import { faultsIn, keySchema, optional, startSchema } from '../input.ts';
import { RateExceeded } from '../rates.ts';
import { startFor } from '../start.ts';

const jobSchema = z.strictObject(
  {
    ...startSchema.shape,
    idempotencyKey: optional(z.union([keySchema, z.int()], 'must be text of 1 to 255 characters')),
    traceparent: optional(z.string()),
  },
  { error: ({ code }) => (code === 'invalid_type' ? 'data: must be a JSON object with "text"' : undefined) },
);

const requester = { kind: 'system', id: 'inbox' } as const;

const WORKER = {
  concurrency: 32,
  // A stall says that a router died, and nothing about the job. Taking a job again is safe, since it has a key.
  maxStalledCount: 2 ** 31 - 1,
  lockDuration: 6_000,
  stalledInterval: 3_000,
};

class InboxWorker extends SteadyWorker {
  /** BullMQ fails a job whose completion it could not store, as in a failover. Left alone, it stalls and comes back. */
  protected override handleFailed(...[error, ...rest]: Parameters<Worker['handleFailed']>) {
    return super.handleFailed(error instanceof UnrecoverableError ? error : new DelayedError(), ...rest);
  }

  /** BullMQ throws on data that is not JSON before any processor runs, and such a job would stall for ever. */
  protected override createJob(json: JobJson, id: string) {
    try {
      return super.createJob(json, id);
    } catch {
      return super.createJob({ ...json, data: 'null' }, id);
    }
  }
}

const isInvalid = (error: unknown): error is Error =>
  error instanceof HttpError || (error instanceof Refusal && error.code !== 'unavailable');

/** Turns jobs from any BullMQ client into threads. Only an invalid job fails: any other trouble is waited out. */
export async function openInbox(host: Host): Promise<() => Promise<void>> {
  const { config, log } = host;
  let closed = false;

  async function take(job: Job, token?: string): Promise<{ threadId: string }> {
    const parsed = jobSchema.safeParse(job.data);
    if (parsed.error) throw new UnrecoverableError(faultsIn(jobSchema, job.data));
    const { idempotencyKey, traceparent } = parsed.data;
    const key = String(idempotencyKey ?? `job\n${job.id}\n${job.timestamp}`);
    for (let tries = 1; tries === 1 || !closed; tries++) {
      try {
        const { thread } = await startFor(host, { kind: 'inbox', requester, key, traceparent }, parsed.data);
        return { threadId: thread.id };
      } catch (error) {
        if (error instanceof RateExceeded) {
          // If this is lost, the job stalls and comes back.
          await job.moveToDelayed(Date.now() + error.waitMs, token).catch(() => {});
          break;
        }
        if (isInvalid(error)) throw new UnrecoverableError(error.message);
        if (!(error instanceof Refusal)) log.error({ err: error, jobId: job.id }, 'An inbox job is tried again.');
        await sleep(Math.min(backoffMs(tries), 2_000));
      }
    }
    // BullMQ neither completes nor fails a job that ends with this.
    throw new DelayedError();
  }

  const worker = new InboxWorker('inbox', take, {
    ...WORKER,
    connection: host.openRedis(PATIENT),
    prefix: `{${config.prefix}}`,
  });
  worker.on('error', (err) => log.debug({ err }, 'The inbox reported an error.'));
  worker.on('failed', (job, { message }) => {
    const { setup } = host.runtime;
    const text = setup.redact.text(clip(`The inbox job ${job?.id} is invalid: ${message}`, 1_000));
    log.warn(text);
    const owner = config.systems.inbox?.owner ?? 'admin';
    tellOnce(setup, 'inbox', owner, 'The inbox has refused a job', text).catch(() => {});
  });
  await worker.waitUntilReady();
  return async () => {
    closed = true;
    await worker.close(host.redis.status !== 'ready');
  };
}
