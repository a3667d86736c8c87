import { openClient } from '@outerloop/event-store';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openServers } from '../support/topologies.ts';

test('losing the node that a slot is moving to fails the command, and leaves no rejection unhandled', async () => {
  const servers = openServers();
  onTestFinished(servers.stop);
  const { url, nodes } = await servers.cluster();
  const client = openClient(url).on('error', () => {});
  onTestFinished(() => client.disconnect());
  await expect.poll(() => client.status).toBe('ready');
  const unhandled = vi.fn();
  process.on('unhandledRejection', unhandled);
  onTestFinished(() => void process.off('unhandledRejection', unhandled));

  const primaries = nodes.filter((node) => node.isPrimary());
  const from = primaries.find((node) => !node.cli('exists', 'key').includes('MOVED'));
  const to = primaries.find((node) => node !== from);
  const slot = from.cli('cluster', 'keyslot', 'key').trim();
  to.cli('cluster', 'setslot', slot, 'importing', from.cli('cluster', 'myid').trim());
  from.cli('cluster', 'setslot', slot, 'migrating', to.cli('cluster', 'myid').trim());
  await to.kill();
  await expect(client.get('key')).rejects.toThrow();
  await new Promise(setImmediate);
  expect(unhandled).not.toHaveBeenCalled();
});
