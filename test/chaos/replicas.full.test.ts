import { randomUUID } from 'node:crypto';
import { openClient, PATIENT } from '@outerloop/event-store';
import { expect, onTestFinished, test } from 'vitest';
import { LARGE, SMALL, startRouter } from '../support/router.ts';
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

test("a cluster's primary that has lost its replica is not blocked for it, while the others wait for theirs", async () => {
  const servers = openServers();
  onTestFinished(servers.stop);
  const cluster = await servers.cluster();
  const { as } = await startRouter(cluster);
  const refunds = async () => {
    for (let n = 0; n < 40; n++) expect((await as('shop').start(SMALL, { wait: 30 })).phase).toBe('done');
  };
  const primaries = cluster.nodes.filter((node) => node.isPrimary());
  await cluster.nodes.find((node) => !node.isPrimary()).kill();
  await refunds();

  const asked = await Promise.all(
    primaries.map(async ({ address }) => {
      const [client, counts] = [openClient(`redis://${address}`, PATIENT), new Set()];
      const monitor = await client.monitor();
      onTestFinished(() => monitor.disconnect() ?? client.disconnect());
      monitor.on('monitor', (_, [command, count]) => command === 'wait' && counts.add(count));
      return counts;
    }),
  );
  await refunds();
  expect(asked).toEqual(primaries.map((node) => new Set([node.hasReplica() ? '1' : '0'])));
});

test.each([0, 1])(
  'a primary that its cluster has replaced acknowledges nothing, with %i replicas left',
  async (left) => {
    const servers = openServers();
    onTestFinished(servers.stop);
    const { url, nodes } = await servers.cluster();
    const { store, redis } = (await startRouter({ url })).host;
    const write = (from, to) => store.noRoom().then(() => store.records.swap('key', from, to));
    const key = store.keys.record('key');
    const idOf = (node) => node.cli('cluster', 'myid').trim();
    const old = nodes.find((node) => node.isPrimary() && !node.cli('exists', key).includes('MOVED'));
    const heir = nodes.find((node) => node.cli('info', 'replication').includes(`master_port:${old.port}`));
    const loyal = nodes.filter((node) => !node.isPrimary() && node !== heir).slice(0, left);
    for (const node of nodes) node.cli('config', 'set', 'cluster-allow-replica-migration', 'no');
    for (const node of loyal) node.cli('cluster', 'replicate', idOf(old));
    await until('they are online', () => old.cli('info', 'replication').match(/state=online/g).length === 1 + left);
    await expect.poll(() => write(null, 'kept').catch(() => write('kept', 'kept'))).toBe(true);

    // The client is kept with the old primary, which is kept from hearing of the failover.
    redis.refreshSlotsCache = () => {};
    const others = nodes.filter((node) => ![old, ...loyal].includes(node));
    for (const node of [old, ...loyal]) for (const other of others) node.cli('cluster', 'forget', idOf(other));
    old.cli('config', 'set', 'cluster-require-full-coverage', 'no');
    heir.cli('cluster', 'failover', 'takeover');
    await until('all the others know', () => others.every((node) => !node.cli('exists', key).includes(old.address)));
    await until('the old one takes writes', () => old.cli('cluster', 'info').includes('cluster_state:ok'));

    await expect(write('kept', 'lost')).rejects.toThrow('Redis is not available');
    expect([old.cli('get', key).trim(), heir.cli('get', key).trim()]).toEqual(['lost', 'kept']);
  },
);

test("a primary that wakes during Sentinel's failover acknowledges no write that its heir lacks", async () => {
  const servers = openServers({ secure: true });
  onTestFinished(servers.stop);
  const { url, nodes } = await servers.sentinel();
  const [old, heir] = nodes;
  const { store } = (await startRouter({ url })).host;
  const write = (key) => store.noRoom().then(() => store.records.swap(key, null, 'kept'));

  old.signal('SIGSTOP');
  await until('the replica has taken over', heir.isPrimary);
  old.signal('SIGCONT');
  const acknowledged = [];
  await until('writes go on', async () => {
    const key = randomUUID();
    if (await write(key).catch(() => false)) acknowledged.push(store.keys.record(key));
    return acknowledged.length === 3;
  });
  expect(acknowledged.map((key) => heir.cli('get', key).trim())).toEqual(['kept', 'kept', 'kept']);
});
