import { DAY_MS } from '@outerloop/core';
import type { Setup } from './setup.ts';

/** Tells a role of one trouble once a day at most, however many threads and workers meet it. */
export async function tellOnce(
  { store, notify, log }: Setup,
  trouble: string,
  role: string,
  title: string,
  text: string,
): Promise<void> {
  const key = `told:${trouble}`;
  if (!(await store.records.swap(key, null, 'yes', DAY_MS))) return;
  log.error({ role }, `${title}: ${text}`);
  await notify({ to: { role }, title, text }).catch(() => store.records.swap(key, 'yes', null));
}
