// A primary that wakes from a freeze has lost a replica, and does not know yet that this replica has replaced it. So one
// that lacks a replica is believed only if others vouch for it.
import { Cluster, Redis } from 'ioredis';
import { type Client, isReply } from './connection.ts';

/** A primary: its address on a cluster, the id of its process, and one of its keys. */
export interface Primary {
  address: string;
  runId: string | undefined;
  key: string;
}

export interface Witnesses {
  /** False also where none of them can be asked. */
  vouchFor(primary: Primary): Promise<boolean>;
  close?(): void;
}

/** Nothing for a server whose failovers are not ours to see. */
export function witnessesOf(client: Client): Witnesses | undefined {
  if (client instanceof Cluster) return otherPrimaries(client);
  return client.options.sentinels ? sentinelsOf(client) : undefined;
}

/** Asked for a key, another primary names the one that has it. */
function otherPrimaries(cluster: Cluster): Witnesses {
  return {
    async vouchFor({ address, key }) {
      const others = cluster.nodes('master').filter(({ options }) => `${options.host}:${options.port}` !== address);
      const answers = others.map((node) =>
        node.exists(key).then(
          () => false,
          (error) => (isReply(error) ? error.message.endsWith(` ${address}`) : Promise.reject(error)),
        ),
      );
      return others.length === 0 || Promise.any(answers).catch(() => false);
    },
  };
}

function sentinelsOf({ options }: Redis): Witnesses {
  const {
    sentinels = [],
    name = '',
    sentinelUsername: username,
    sentinelPassword: password,
    sentinelTLS: tls,
  } = options;
  const impatient = {
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    socketTimeout: 1_000,
    family: options.family,
  };
  const links = sentinels.map((where) =>
    new Redis({ ...where, username, password, tls, ...impatient }).on('error', () => {}),
  );
  async function ask(link: Redis) {
    const reply = (await link.call('sentinel', 'master', name)) as string[];
    const field = (name: string) => reply[reply.indexOf(name) + 1] ?? '';
    const isFailingOver = field('flags').includes('failover_in_progress');
    return { runId: field('runid'), epoch: Number(field('config-epoch')), isFailingOver };
  }
  return {
    async vouchFor({ runId }) {
      const answers = (await Promise.all(links.map((link) => ask(link).catch(() => [])))).flat();
      const latest = Math.max(...answers.map(({ epoch }) => epoch));
      const ours = answers.filter((answer) => answer.runId === runId);
      return ours.some(({ epoch }) => epoch === latest) && !ours.some(({ isFailingOver }) => isFailingOver);
    },
    close() {
      for (const link of links) link.disconnect();
    },
  };
}
