import { serveConsole } from '@outerloop/console';
import type { Service } from '@outerloop/service';
import { serveApi } from './api/index.ts';
import { deliverResults } from './results/index.ts';
import { intentRouter } from './routing/index.ts';
import { openInbox } from './sources/inbox.ts';

export { signInLink } from './sign-in/passes.ts';

const hasAny = (entries: object) => Object.keys(entries).length > 0;

export const router: Service = async (host) => {
  const { webhooks, schedules } = host.config;
  const receivers = hasAny(webhooks) ? (await import('./sources/webhooks/index.ts')).openWebhooks(host) : new Map();
  const startSchedules = hasAny(schedules) && (await import('./sources/schedules.ts')).openSchedules(host);
  const startRouting = intentRouter(host);
  serveApi(host, receivers);
  serveConsole(host.http);

  const stops: (() => Promise<void>)[] = [];
  return {
    async start() {
      await host.runtime.agents.adoptConfig();
      await Promise.all([startRouting(), deliverResults(host)]);
      stops.push(await openInbox(host));
      if (startSchedules) stops.push(startSchedules());
    },
    async drain() {
      await Promise.all(stops.map((stop) => stop()));
    },
  };
};
