import type { Redis } from 'ioredis';
import { type Client, infoField, isReply, nodesOf, unavailable } from './connection.ts';

const REQUIRED = {
  appendonly: 'yes',
  appendfsync: 'always',
  'no-appendfsync-on-rewrite': 'no',
  'maxmemory-policy': 'noeviction',
};

export interface Durability {
  /** Settings that can lose acknowledged writes, each with what to change. */
  problems: string[];
  /** Settings that this Redis would not show, each with the value that it needs. */
  unchecked: string[];
}

/** Checks the server, or every node of a cluster that answers. Rejects if none does: that is no sign of safety. */
export async function checkDurability(client: Client): Promise<Durability> {
  const checks = nodesOf(client, 'all').map(checkNode);
  await Promise.any(checks).catch(({ errors }) => unavailable(errors[0] ?? 'no node is known'));
  const away: Durability = { problems: [], unchecked: ['the same settings on a node that is away'] };
  const reports = await Promise.all(checks.map((check) => check.catch(() => away)));
  const all = (kind: keyof Durability) => [...new Set(reports.flatMap((report) => report[kind]))];
  return { problems: all('problems'), unchecked: all('unchecked') };
}

/** Hosted services often refuse CONFIG. INFO still shows two of the settings. */
async function checkNode(client: Redis): Promise<Durability> {
  const hidden = (error: unknown) => (isReply(error) ? undefined : Promise.reject(error));
  const info = (await client.info().catch(hidden)) ?? '';
  const field = (name: string) => infoField(info, name);
  const fromInfo: Record<string, string | undefined> = {
    appendonly: { 0: 'no', 1: 'yes' }[field('aof_enabled') ?? ''],
    'maxmemory-policy': field('maxmemory_policy'),
  };
  const report: Durability = { problems: [], unchecked: [] };
  const version = field('redis_version');
  if (version && Number.parseInt(version, 10) < 7) report.problems.push(`Redis is version ${version}: use 7 or later.`);
  for (const [name, needed] of Object.entries(REQUIRED)) {
    const reply = (await client.config('GET', name).catch(hidden)) ?? [];
    const actual = Object.values(reply as object).at(-1) ?? fromInfo[name];
    if (actual === undefined) report.unchecked.push(`${name} ${needed}`);
    else if (actual !== needed) report.problems.push(`${name} is "${actual}": set "${name} ${needed}".`);
  }
  return report;
}
