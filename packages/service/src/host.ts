import { Archive, ArchivedStore, openShelf } from '@outerloop/archive';
import { Refusal } from '@outerloop/core';
import { type Client, checkDurability, openClient, PATIENT, parseAddress, RedisStore } from '@outerloop/event-store';
import { BullQueues, Runtime } from '@outerloop/runtime';
import type { Config } from '@outerloop/sdk';
import type { RedisOptions } from 'ioredis';
import { type DestinationStream, type Logger, pino } from 'pino';
import { gatheredOutput } from './log-output.ts';
import { modelsFor } from './models.ts';
import { openNotices } from './notices.ts';
import { RedisLink } from './redis-link.ts';
import { redactorFor } from './secrets.ts';
import { readSettings, type Settings, withoutBlanks } from './settings.ts';

export interface HostOptions {
  config: Config;
  env: NodeJS.ProcessEnv;
  /** Where log lines go. Default: standard output. */
  logTo?: DestinationStream | undefined;
}

/** One process's connection to an Outerloop system. */
export interface Host {
  config: Config;
  /** The environment, without its empty variables. */
  env: NodeJS.ProcessEnv;
  settings: Settings;
  log: Logger;
  runtime: Runtime;
  store: RedisStore;
  /** Fails at once while Redis is away. Every key starts with `${config.prefix}:` or `{${config.prefix}`. */
  redis: Client;
  /** Another connection, closed with the host. A BullMQ worker needs one with the options `PATIENT`. */
  openRedis(options?: RedisOptions): Client;
  /** Waits for Redis, for ever unless `signal` aborts. */
  connect(signal?: AbortSignal): Promise<void>;
  /** Runs `step` once Redis is there, and again if Redis is lost under it. */
  persist<T>(step: () => Promise<T>, signal?: AbortSignal): Promise<T>;
  close(): Promise<void>;
}

export function openHost({ config, env: given, logTo }: HostOptions): Host {
  const env = withoutBlanks(given);
  const settings = readSettings(env);
  const redact = redactorFor(config, env);
  const hooks = { streamWrite: redact.text };
  const log = pino(
    { level: settings.logLevel, base: undefined, timestamp: pino.stdTimeFunctions.isoTime, hooks },
    logTo ?? gatheredOutput(),
  );

  const archive = config.archive && new Archive(openShelf(config.archive, env));
  const clients: Client[] = [];
  const openRedis = (options?: RedisOptions) => {
    const client = openClient(settings.redisUrl, options).on('error', () => {});
    clients.push(client);
    return client;
  };
  const redis = openRedis();
  const link = new RedisLink(redis, settings.redisUrl, log);

  const inRedis = [redis, config.prefix, () => openRedis(PATIENT), parseAddress(settings.redisUrl).replicas] as const;
  const store = archive ? new ArchivedStore(archive, ...inRedis) : new RedisStore(...inRedis);
  const queues = new BullQueues(redis, openRedis, config.prefix, log);
  const notices = openNotices(redis, config.prefix);
  const { secrets, publicUrl } = settings;
  const modelFor = modelsFor(config, env);
  const runtime = new Runtime({
    config,
    store,
    queues,
    redact,
    log,
    secrets,
    publicUrl,
    modelFor,
    notify: notices.send,
  });

  return {
    config,
    env,
    settings,
    log,
    runtime,
    store,
    redis,
    openRedis,
    connect: (signal) => link.persist(() => store.syncClock(), signal),
    persist: (step, signal) => link.persist(step, signal),
    async close() {
      link.close();
      store.close();
      await Promise.allSettled([queues.close(), notices.close()]);
      for (const client of clients) client.disconnect();
    },
  };
}

/** Refuses a Redis that reports settings which can lose acknowledged writes. */
export async function requireDurableRedis({ redis, log }: Host): Promise<void> {
  const { problems, unchecked } = await checkDurability(redis);
  if (problems.length > 0) {
    throw new Refusal(
      'invalid',
      `REDIS_URL: this Redis can lose writes that it has acknowledged.\n${problems.join('\n')}`,
    );
  }
  if (unchecked.length > 0) {
    log.warn(`Redis hides its settings, so these could not be checked. Make sure of: ${unchecked.join(', ')}.`);
  }
}
