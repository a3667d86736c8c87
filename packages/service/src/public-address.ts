import { ROUTER } from '@outerloop/core';
import type { Service } from './serve.ts';

const RECORD = 'public-url';
const LOOK_EVERY_MS = 2_000;

/** Links and callbacks lead to the router, so a process with no `PUBLIC_URL` of its own uses the router's. */
export const publicAddress: Service = ({ env, settings, store, runtime }) => {
  let timer: NodeJS.Timeout | undefined;
  const look = async () => {
    settings.publicUrl = (await store.records.get(RECORD).catch(() => null)) ?? settings.publicUrl;
    runtime.setup.publicUrl = settings.publicUrl;
  };
  return {
    async start() {
      if (runtime.threads.lanes.names.includes(ROUTER)) return store.records.set(RECORD, settings.publicUrl);
      if (env.PUBLIC_URL) return;
      await look();
      timer = setInterval(look, LOOK_EVERY_MS);
    },
    close: async () => clearInterval(timer),
  };
};
