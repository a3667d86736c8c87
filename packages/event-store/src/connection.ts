import { setTimeout as sleep } from 'node:timers/promises';
import { messageOf, Refusal } from '@outerloop/core';
import { Cluster, Command, Redis, type RedisOptions, ReplyError } from 'ioredis';
import { parseAddress } from './address.ts';
import { SCRIPTS } from './scripts.ts';

export type Client = Redis | Cluster;

const REFUSED_PAUSE_MS = 1_000;

// While a slot moves, ioredis sends ASKING to the new node and drops the promise, so losing that node would be an
// unhandled rejection. This is mended on the prototype, since BullMQ makes clusters of its own.
const { asking } = Redis.prototype;
Redis.prototype.asking = function (...args) {
  const sent = asking.apply(this, args);
  sent.catch(() => {});
  return sent;
};

/** Opens a connection that fails at once while Redis is away, so that callers can be told, and keeps reconnecting. */
export function openClient(url: string, overrides: RedisOptions = {}): Client {
  const client = connect(url, overrides);
  return overrides === PATIENT ? pauseAfterRefusals(client) : client;
}

function connect(url: string, overrides: RedisOptions): Client {
  const { kind, nodes, options: own } = parseAddress(url);
  const retryStrategy = (tries: number) => Math.min(tries * 100, 1_000);
  const options: RedisOptions & { skipVersionCheck: boolean } = {
    // BullMQ asks a connection for Redis's version once, and is broken for good if that one question is lost.
    skipVersionCheck: kind === 'cluster' || overrides !== PATIENT,
    enableOfflineQueue: false,
    maxRetriesPerRequest: 0,
    autoResendUnfulfilledCommands: false,
    socketTimeout: 5_000,
    ...own,
    ...overrides,
  };
  if (kind === 'cluster') {
    // The cluster's client connects to each node when it first has a command for it, which must wait for that.
    const { enableOfflineQueue, ...redisOptions } = options;
    return new Cluster(nodes, {
      enableOfflineQueue,
      redisOptions,
      clusterRetryStrategy: retryStrategy,
      slotsRefreshInterval: 5_000,
    });
  }
  const where =
    kind === 'sentinel' ? { sentinels: nodes, sentinelRetryStrategy: retryStrategy, failoverDetector: true } : nodes[0];
  // A primary that has become a replica must be left for the new one.
  const reconnectOnError = ({ message }: Error) => message.includes('READONLY');
  return new Redis({ ...where, retryStrategy, reconnectOnError, ...options });
}

/** A BullMQ worker repeats a refused script at once, so a full Redis would be asked thousands of times a second. */
function pauseAfterRefusals(client: Client): Client {
  const scripts = client as unknown as Record<string, (...args: unknown[]) => Promise<unknown>>;
  const define = client.defineCommand.bind(client);
  client.defineCommand = (name, definition) => {
    define(name, definition);
    const run = scripts[name]?.bind(client);
    scripts[name] = async (...args) =>
      run?.(...args).catch(async (error) => {
        if (isReply(error)) await sleep(REFUSED_PAUSE_MS, undefined, { ref: false });
        throw error;
      });
  };
  return client;
}

/** Whether Redis itself answered with this error. Any other says that the connection failed. */
export const isReply = (error: unknown): boolean => error instanceof ReplyError;

export const nodesOf = (client: Client, role: 'master' | 'all'): Redis[] =>
  client instanceof Cluster ? client.nodes(role) : [client];

/** The address of the cluster's node that this client sends a key to. Without a cluster there is nothing to tell apart. */
export const primaryOf = (client: Client, key: string): string =>
  (client instanceof Cluster && client.slots[new Command('get', [key]).getSlot()]?.[0]) || '';

export const infoField = (info: string, name: string): string | undefined =>
  new RegExp(`^${name}:(.*?)\\r?$`, 'm').exec(info)?.[1];

/** Options for a connection that blocks or listens, and simply waits while Redis is away. */
export const PATIENT: RedisOptions = {
  enableOfflineQueue: true,
  maxRetriesPerRequest: null,
  autoResendUnfulfilledCommands: true,
  socketTimeout: undefined,
};

/** ioredis reports a missing connection by naming the option that kept it from waiting for one. */
const NO_CONNECTION = /enableOfflineQueue|maxRetriesPerRequest/;

export class RedisUnavailable extends Refusal {
  constructor(error: unknown) {
    const cause = NO_CONNECTION.test(messageOf(error)) ? new Error('there is no connection to it.') : error;
    super('unavailable', `Redis is not available: ${messageOf(cause)}`, { cause });
  }
}

export function unavailable(cause: unknown): never {
  throw new RedisUnavailable(cause);
}

/** Sends the commands of one turn of the event loop in one packet. Redis then syncs its log once for all of them. */
export function gatherWrites(client: Client): void {
  const socket = client instanceof Redis ? client.stream : undefined;
  if (!socket || socket.writableCorked) return;
  socket.cork();
  setImmediate(() => socket.uncork());
}

type Argument = string | number | Buffer;
export type RunScript = <T>(name: keyof typeof SCRIPTS, keys: string[], args: Argument[]) => Promise<T>;

export function defineScripts(client: Client): RunScript {
  for (const [name, lua] of Object.entries(SCRIPTS)) client.defineCommand(`outerloop_${name}`, { lua });
  type Commands = Record<`outerloop_${keyof typeof SCRIPTS}`, (...args: unknown[]) => Promise<never>>;
  const commands = client as unknown as Commands;
  return (name, keys, args) => {
    gatherWrites(client);
    return commands[`outerloop_${name}`](keys.length, keys, args).catch(unavailable);
  };
}
