import { Refusal } from '@outerloop/core';
import { type Client, nodesOf, type RedisStore, unavailable } from '@outerloop/event-store';

const SLOTS = 16_384;

/** The keys that match a pattern, in batches, from every primary. A key can come twice, and none is missed in silence. */
export async function* scan(client: Client, match: string): AsyncGenerator<string[]> {
  const nodes = nodesOf(client, 'master');
  const layout = () => (client.isCluster ? slotsOf(nodes).catch(unavailable) : undefined);
  const before = await layout();
  try {
    for (const node of nodes) yield* node.scanStream({ match, count: 1_000 });
  } catch (error) {
    unavailable(error);
  }
  if ((await layout()) !== before) throw new Refusal('unavailable', 'The cluster moved slots meanwhile. Try again.');
}

/** A scan sees neither the keys of a primary that the client has dropped, nor those that move behind it. */
async function slotsOf(nodes: Client[]): Promise<string> {
  const views = await Promise.all(nodes.map((node) => node.call('cluster', 'nodes')));
  const own = views.map((view) => /^.*myself.*$/m.exec(String(view))?.[0].split(' ').slice(8) ?? []);
  if (own.flat().some((range) => range.startsWith('['))) throw new Error('slots are moving. Try again after that.');
  const sizes = own.flat().map((range) => {
    const [first = 0, last = first] = range.split('-').map(Number);
    return last - first + 1;
  });
  if (sizes.reduce((sum, size) => sum + size, 0) !== SLOTS) throw new Error('a primary of the cluster is away.');
  return JSON.stringify(own);
}

/** The ids of the threads in Redis, in batches. */
export async function* threadIdsIn({ client, prefix }: RedisStore): AsyncGenerator<string[]> {
  for await (const keys of scan(client, `{${prefix}:?}:thread:*`)) yield keys.map((key) => key.slice(-24));
}
