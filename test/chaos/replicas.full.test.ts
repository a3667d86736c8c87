import { expect, onTestFinished, test } from 'vitest';
import { LARGE, startRouter } from '../support/router.ts';
import { openServers, until } from '../support/topologies.ts';

async function withReplica() {
  const servers = openServers();
  onTestFinished(servers.stop);
  const { url, nodes } = await servers.single();
  const [replica] = (await servers.single([`replicaof 127.0.0.1 ${nodes[0].port}`])).nodes;
  await until('the replica is online', nodes[0].hasReplica);
  return { replica, ...(await startRouter({ url: `${url}replicas=1` })) };
}

test('an answer that no replica has is not acknowledged when it is sent again', async () => {
  const { as, replica } = await withReplica();
  const { requests } = await as('shop').start({ ...LARGE, data: { order: '1', cents: 200_000 } }, { wait: 30 });
  const vote = () => as('lead').answer(requests[0].id, { decision: 'approve' });

  replica.signal('SIGSTOP');
  await expect(vote()).rejects.toMatchObject({ status: 503 });
  await expect(vote()).rejects.toMatchObject({ status: 503 });
  replica.signal('SIGCONT');
  await expect.poll(async () => (await vote()).requests[0].approvedBy).toEqual(['lead']);
});

test("the stop switch and an effect's search keys wait for the replica", async () => {
  const { as, host, replica } = await withReplica();
  const writes = [
    () => as('admin').stopAgent('refunds'),
    () => host.store.records.link('claims', ['receipt 1'], 'a-thread'),
  ];
  replica.signal('SIGSTOP');
  await Promise.all(writes.map((write) => expect(write()).rejects.toThrow('0 of 1 replicas')));
  replica.signal('SIGCONT');
  for (const write of writes) await expect.poll(() => write().then(() => 'acknowledged')).toBe('acknowledged');
  expect(replica.cli('hget', host.store.keys.record('claims'), 'receipt 1')).toContain('a-thread');
});
