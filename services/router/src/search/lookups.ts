import { type Listed, type ListQuery, RedisStore } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';

/** As `store.list`, without the archive. */
export const listInRedis = ({ store }: Host, query: ListQuery): Promise<Listed[]> =>
  RedisStore.prototype.list.call(store, query);
