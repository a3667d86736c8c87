import { openClient, PATIENT } from '@outerloop/event-store';
import { SteadyWorker } from '@outerloop/runtime';
import { Queue } from 'bullmq';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openServers } from '../support/topologies.ts';

test("a queue's worker goes on after it has had to reconnect to a cluster that was down", async () => {
  const servers = openServers();
  onTestFinished(servers.stop);
  const { url, nodes } = await servers.cluster();
  const connection = openClient(url, PATIENT).on('error', () => {});
  const options = { connection, prefix: '{outerloop}' };
  const [work, connected, refused] = [vi.fn(), vi.fn(), vi.fn()];
  const queue = new Queue('inbox', options).on('error', () => {});
  const worker = new SteadyWorker('inbox', work, options).on('error', () => {});
  onTestFinished(() => worker.close(true).then(() => connection.disconnect()));
  (await worker.backend.blockingClient).on('connect', connected).on('reconnecting', refused);
  const owner = nodes.find((node) => node.isPrimary() && !node.cli('exists', '{outerloop}').includes('MOVED'));
  await expect.poll(() => owner.cli('client', 'list')).toContain('cmd=bzpopmin');

  for (const node of nodes) node.cli('config', 'set', 'cluster-replica-no-failover', 'yes');
  owner.signal('SIGSTOP');
  await expect.poll(() => connected).toHaveBeenCalled();
  // The new connection's check that the cluster is up may have gone to the frozen node.
  await owner.kill();
  await expect.poll(() => refused).toHaveBeenCalled();
  await owner.restart();

  await expect.poll(() => queue.add('job', {}, { jobId: 'one' }).catch(() => false)).toBeTruthy();
  await expect.poll(() => work).toHaveBeenCalledOnce();
});

test("a queue's worker goes on when its read fails, and the reconnect that follows never ends", async () => {
  const servers = openServers();
  onTestFinished(servers.stop);
  const connection = openClient((await servers.single()).url, PATIENT).on('error', () => {});
  const work = vi.fn();
  const worker = new SteadyWorker('inbox', work, { connection, autorun: false }).on('error', () => {});
  onTestFinished(() => worker.close(true).then(() => connection.disconnect()));
  const reconnect = vi.spyOn(worker.backend.blockingConnection, 'reconnect').mockReturnValueOnce(new Promise(() => {}));
  vi.spyOn(worker.backend, 'waitForJob').mockRejectedValueOnce(new Error('Connection is closed.'));
  void worker.run();
  await expect.poll(() => reconnect).toHaveBeenCalled();

  await new Queue('inbox', { connection }).add('job', {});
  await expect.poll(() => work).toHaveBeenCalledOnce();
});
