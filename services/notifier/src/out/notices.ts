import { holdersOf } from '@outerloop/core';
import { PATIENT } from '@outerloop/event-store';
import { type Notice, SteadyWorker } from '@outerloop/runtime';
import { noticeQueue, openNoticeQueue, unseal } from '@outerloop/service';
import type { Job, Queue } from 'bullmq';
import type { Notifier } from '../context.ts';
import { readerFor } from '../wording/reader.ts';
import { oneLine } from '../wording/text.ts';
import { Digests } from './digests.ts';
import { sendDirect } from './direct.ts';

/** Sends the messages that belong to no thread: notices, and digests. */
export function openNotices(notifier: Notifier) {
  const { config, redis, log } = notifier;
  const { name, prefix } = noticeQueue(config.prefix);
  let queue: Queue | undefined;
  const digests = new Digests(notifier, () => {
    queue ??= openNoticeQueue(redis, config.prefix);
    return queue;
  });
  const work = (job: Job) => (job.name === 'digest' ? digests.send(job.data.person) : sendNotice(notifier, job));
  const worker = new SteadyWorker(name, work, { connection: notifier.openRedis(PATIENT), prefix, concurrency: 8 })
    .on('error', (err) => log.debug({ err }, 'The queue of notices reported an error.'))
    .on('failed', (job, error) => {
      const isLast = job && job.attemptsMade >= (job.opts.attempts ?? 1);
      log[isLast ? 'error' : 'warn'](
        `A notice did not go out${isLast ? '' : ', and is tried again'}: ${error.message}`,
      );
    });
  return {
    digests,
    drain: () => worker.close(redis.status !== 'ready'),
    close: () => queue?.close(),
  };
}

/** The job's progress lists who has it, so that a retry skips them. */
async function sendNotice(notifier: Notifier, job: Job<Notice>): Promise<void> {
  const { to, title } = job.data;
  const text = unseal(notifier.settings.secrets, job.data.text);
  const people = 'role' in to ? holdersOf(notifier.config, to.role) : [to.person];
  if (people.length === 0) notifier.log.error({ to, title }, 'A message was not delivered: nobody has this role.');
  const told: string[] = Array.isArray(job.progress) ? job.progress : [];
  const failures: unknown[] = [];
  for (const person of people.filter((each) => !told.includes(each))) {
    const { language, words, publicUrl } = readerFor(notifier, person);
    // Only an address of our own becomes a link.
    const url = text.split(/\s+/).find((word) => word.startsWith(`${publicUrl}/`));
    const link = url ? { label: words.openConsole, url } : undefined;
    const key = `notice:${job.id}:${job.timestamp}:${person}`;
    const message = { key, kind: 'notice' as const, language, title: oneLine(title), sections: [{ text }], link };
    await sendDirect(notifier, person, { message, person }).then(
      () => {
        told.push(person);
        return job.updateProgress(told);
      },
      (error) => failures.push(error),
    );
  }
  if (failures.length > 0) throw failures[0];
}
