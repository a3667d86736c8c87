import { type Period, periodStart } from './store.ts';

export const PARTITIONS = [...'0123456789abcdef'];

/** Everything that one write touches shares its partition's hash tag, and so one slot of a cluster. */
export function keysOf(prefix: string) {
  const within = (idOrPartition: string) => `{${prefix}:${idOrPartition[0]}}`;
  return {
    log: (id: string) => `${within(id)}:thread:${id}`,
    leases: (id: string) => `${within(id)}:leases`,
    due: (id: string, lane: string) => `${within(id)}:due:${lane}`,
    tag: (id: string, name: string) => `${within(id)}:tag:${name}`,
    stats: (id: string, period: Period, at: number) => `${within(id)}:stats:${period}:${periodStart(period, at)}`,
    stopped: (id: string) => `${within(id)}:stopped`,
    record: (key: string) => `${prefix}:${key}`,
    changes: `${prefix}:changes`,
  };
}

export type Keys = ReturnType<typeof keysOf>;

/** The keys of one script call, which its plan names by position, counted from 1 as in Lua. */
export class KeyList {
  readonly keys: string[] = [];

  at(key: string): number {
    return this.keys.indexOf(key) + 1 || this.keys.push(key);
  }
}
