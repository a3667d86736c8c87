import { type Client, unavailable } from '@outerloop/event-store';
import type { Notice } from '@outerloop/runtime';
import { Queue } from 'bullmq';

/** Where the notifier finds messages that belong to no thread. A job's data is a `Notice`. */
export const noticeQueue = (prefix: string) => ({ name: 'notices', prefix: `{${prefix}:notices}` });

const JOB = { attempts: 14, backoff: { type: 'exponential', delay: 2_000 }, removeOnComplete: true, removeOnFail: 100 };

export function openNoticeQueue(connection: Client, keyPrefix: string): Queue {
  const { name, prefix } = noticeQueue(keyPrefix);
  return new Queue(name, { connection, prefix, defaultJobOptions: JOB }).on('error', () => {});
}

export function openNotices(connection: Client, keyPrefix: string) {
  let queue: Queue | undefined;
  return {
    async send(notice: Notice): Promise<void> {
      queue ??= openNoticeQueue(connection, keyPrefix);
      await queue.add('notice', notice).catch(unavailable);
    },
    close: () => queue?.close(),
  };
}
