import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openServers } from '../../../test/support/topologies.ts';
import { exportTo, importFrom } from '../src/index.ts';
import { folder, refundsSystem } from './stories.ts';

test('an export of a cluster is whole, or is refused', async () => {
  const servers = openServers();
  onTestFinished(servers.stop);
  const cluster = await servers.cluster();
  const { refund, store } = await refundsSystem(cluster);
  const threads = await Promise.all(Array.from({ length: 40 }, (_, n) => refund(`order ${n}`, 9_000)));
  const file = join(folder(), 'backup.jsonl.gz');
  const exporting = () => exportTo(file, store, { force: true });
  await exporting();
  const target = await refundsSystem(cluster);
  await importFrom(file, target.store);
  for (const { id } of threads) expect(await target.store.read(id)).toEqual(await store.read(id));

  // The client drops a primary that it has lost, until it next reads the slots.
  const dropped = vi.spyOn(store.client, 'nodes').mockReturnValue(store.client.nodes('master').slice(1));
  await expect(exporting()).rejects.toThrow('a primary of the cluster is away');
  dropped.mockRestore();

  const [node] = store.client.nodes('master');
  vi.spyOn(node, 'scanStream').mockImplementationOnce(async function* () {
    await cluster.moveSlotOf(store.keys.log(threads[0].id));
    yield [];
  });
  await expect(exporting()).rejects.toThrow('moved slots');
});
