import { expect, onTestFinished, test } from 'vitest';
import { storeThreads } from '../../../test/support/old-threads.ts';
import { echoAgent, startRouter } from '../../../test/support/router.ts';
import { openServers } from '../../../test/support/topologies.ts';

test("search reads logs on a cluster, under an ACL that allows only the prefix's keys", async () => {
  const servers = openServers({ acl: '~outerloop:* ~{outerloop* &outerloop:* +@all -@dangerous +info +config|get' });
  onTestFinished(servers.stop);
  const { as, host } = await startRouter(await servers.cluster(), { prefix: 'outerloop', agents: [echoAgent('one')] });
  const stored = await storeThreads(host.store, 90, (n) => ({
    at: n + 1,
    agent: 'one',
    text: n % 2 ? 'hay' : 'needle',
  }));
  const { threads } = await as('admin').threads({ q: 'needle' });
  expect(threads.map(({ id }) => id)).toEqual(stored.filter(({ text }) => text === 'needle').map(({ id }) => id));
});
