import { DAY_MS } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { threadIdFor } from '@outerloop/runtime';
import type { Host } from '@outerloop/service';
import pLimit from 'p-limit';
import { placeIn } from '../../rates.ts';
import { report, requesterOf } from '../configured.ts';
import { type Alert, episodeOf, happeningOf, type Notification } from './alerts.ts';
import { type Hook, type Received, startWork, workFor } from './work.ts';

const NEW_THREADS = { calls: 10, perMs: 300_000 };
const REMEMBERED_MS = 30 * DAY_MS;
/** Further alerts still belong to a storm's thread, but would only drown its agent. */
const MOST_MESSAGES = 200;

/** The idempotency key of an episode's thread, and what that thread has been told. */
interface Episode {
  key: string;
  told?: Alert['status'];
}

function groupBy<T>(items: [string, T][]): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const [key, item] of items) (groups.get(key) ?? groups.set(key, []).get(key))?.push(item);
  return groups;
}

/**
 * Gives each alert episode one thread. An episode is first bound to a thread's key, atomically, and only then is that
 * thread started or told. So copies of a notification agree, on any router, and a retry finishes what a crash left.
 */
export function alertReceiver(host: Host, hook: Hook): (notification: Notification) => Promise<Received> {
  const { store, runtime } = host;
  const requester = requesterOf(hook);
  const rate = hook.settings.rateLimit ?? NEW_THREADS;
  const recordOf = (alert: Alert) => `alert:${hook.name}:${episodeOf(alert)}`;
  // A storm's notifications all write to one thread, where they would only conflict.
  const inTurn = pLimit(1);

  async function episodeFor(alert: Alert): Promise<Episode | undefined> {
    const stored = await store.records.get(recordOf(alert));
    return stored === null ? undefined : JSON.parse(stored);
  }

  async function keyFor(agent: string, first: Alert): Promise<string> {
    if ((await placeIn(host, requester, rate)) === 0) return episodeOf(first);
    const text = `Over ${rate.calls} alerts began within ${rate.perMs / 1_000} s. The rest share a thread.`;
    await report(host, hook, 'storm', text);
    return `storm:${agent}:${Math.floor(store.now() / rate.perMs)}`;
  }

  async function bind(notification: Notification, fresh: Alert[]): Promise<void> {
    const wanted: [string, Alert][] = [];
    for (const alert of fresh) {
      const work = await workFor(hook, happeningOf(notification, [alert]));
      if (work) wanted.push([work.agent ?? '', alert]);
    }
    for (const [agent, alerts] of groupBy(wanted)) {
      for (const together of alerts.length > rate.calls ? [alerts] : alerts.map((alert) => [alert])) {
        const bound = JSON.stringify({ key: await keyFor(agent, together[0] as Alert) } satisfies Episode);
        await Promise.all(together.map((alert) => store.records.swap(recordOf(alert), null, bound, REMEMBERED_MS)));
      }
    }
  }

  async function tell(notification: Notification, key: string, alerts: Alert[]): Promise<void> {
    const thread = await runtime.threads.find(threadIdFor(requester, key));
    const happening = happeningOf(notification, alerts);
    const { text, data } = happening;
    if (!thread) {
      const work = data.status === 'firing' ? await workFor(hook, happening) : undefined;
      if (!work) return;
      // If another router was first, it may have started the thread with other alerts.
      if (!(await startWork(host, hook, work, { key })).created) return tell(notification, key, alerts);
    } else if (thread.messages.length < MOST_MESSAGES) {
      const isOpening = data.status === 'firing' && episodeOf(alerts[0] as Alert) === key;
      const message = { text, data, key: sha256(happening.key), evenIfEnded: true };
      if (!isOpening) await runtime.message(thread.id, requester, message);
    }
    const told = (alert: Alert) => JSON.stringify({ key, told: alert.status } satisfies Episode);
    await Promise.all(alerts.map((alert) => store.records.set(recordOf(alert), told(alert), REMEMBERED_MS)));
  }

  return (notification) =>
    inTurn(async () => {
      const { alerts } = notification;
      let episodes = await Promise.all(alerts.map(episodeFor));
      const fresh = alerts.filter(({ status }, index) => status === 'firing' && !episodes[index]);
      if (fresh.length > 0) {
        await bind(notification, fresh);
        episodes = await Promise.all(alerts.map(episodeFor));
      }
      const news = alerts.flatMap((alert, index): [string, Alert][] => {
        const episode = episodes[index];
        return episode && episode.told !== alert.status && episode.told !== 'resolved' ? [[episode.key, alert]] : [];
      });
      for (const [key, together] of groupBy(news)) await tell(notification, key, together);
      const keys = new Set(episodes.flatMap((episode) => episode?.key ?? []));
      const threads = [...keys].map((key) => threadIdFor(requester, key));
      return keys.size > 0 ? { threads } : { threads, ignored: `No alert fires that webhooks.${hook.name}.on wants.` };
    });
}
