import { requireArchive, requireImported } from '@outerloop/archive';
import { Refusal } from '@outerloop/core';
import { within } from '@outerloop/runtime';
import type { Agent } from '@outerloop/sdk';
import { openTelemetry } from '@outerloop/telemetry';
import { type FastifyInstance, fastify } from 'fastify';
import { archiving } from './archiving.ts';
import { type Host, type HostOptions, openHost, requireDurableRedis } from './host.ts';
import { answerErrorsAsProblems, frameworkErrors } from './problems.ts';
import { publicAddress } from './public-address.ts';

/** What a service is given. It adds its routes to `http` before it returns, and leaves Redis alone until `start`. */
export interface ServiceHost extends Host {
  http: FastifyInstance;
  /** True under `outerloop dev`. */
  dev: boolean;
}

export interface Running {
  /** Called once Redis is up and checked, and again if it fails because Redis is lost. So it writes before it opens. */
  start?(): Promise<void>;
  /** False while a listener is down. */
  ready?(): boolean;
  /** Stops taking work. Threads under way finish after this. */
  drain?(): Promise<void>;
  close?(): Promise<void>;
}

export type Service = (host: ServiceHost) => Running | Promise<Running>;

export const agentService =
  (agent: Agent): Service =>
  ({ runtime }) => ({ start: () => runtime.host(agent) });

export interface ServeOptions extends HostOptions {
  services: Service[];
  dev?: boolean;
  /** Gives up waiting for Redis. */
  signal?: AbortSignal;
}

export interface Serving {
  host: ServiceHost;
  url: string;
  /** Drains, then closes everything. */
  stop(graceMs?: number): Promise<void>;
}

const OPEN_PATHS = new Set(['/healthz', '/readyz', '/metrics']);

/** Runs services in this process, and resolves once all are ready. `/healthz` answers while it waits for Redis. */
export async function serve({ services, dev = false, signal, ...options }: ServeOptions): Promise<Serving> {
  const http = fastify({
    frameworkErrors,
    routerOptions: { maxParamLength: 1_000 },
    bodyLimit: 1_048_576,
    forceCloseConnections: 'idle',
    return503OnClosing: false,
  });
  const host: ServiceHost = { ...openHost(options), http, dev };
  const { runtime, redis, settings } = host;
  // `dev` prints every event in its own, readable way.
  const telemetry = await openTelemetry(runtime, host.env, dev ? undefined : host.log).catch(async (error) => {
    await host.close();
    throw error;
  });
  const running: Running[] = [];
  let state: 'starting' | 'up' | 'stopping' = 'starting';
  let markUp = () => {};
  const up = new Promise<void>((resolve) => {
    markUp = resolve;
  });

  /** A start is waited for, unless it is itself waiting for Redis. */
  async function whyNotUp(): Promise<Refusal | undefined> {
    await within(up, 250);
    if (redis.status === 'ready') await within(up, 2_750);
    if (state === 'up') return;
    const isAway = state === 'starting' && redis.status !== 'ready';
    const away = 'Redis is not available, and this process is waiting for it. Start Redis, or correct REDIS_URL.';
    return new Refusal('unavailable', isAway ? away : `This process is ${state}.`);
  }

  answerErrorsAsProblems(http, host.log);
  http.addHook('onRequest', (request, _, next) => {
    if (state === 'up' || OPEN_PATHS.has(request.url)) return next();
    void whyNotUp().then(next);
  });
  http.get('/healthz', async () => ({ status: 'ok' }));
  http.get('/readyz', async () => {
    if (redis.status !== 'ready') throw new Refusal('unavailable', 'Redis is not available.');
    if (state !== 'up') throw new Refusal('unavailable', `This process is ${state}.`);
    if (running.some((service) => service.ready?.() === false)) throw new Refusal('unavailable', 'A listener is down.');
    return { status: 'ready' };
  });
  http.get('/metrics', async (_, reply) =>
    reply.type('text/plain; version=0.0.4; charset=utf-8').send(await telemetry.metrics()),
  );

  // A promise that some tool or library has dropped must not leave every effect in this process in doubt.
  const onDropped = (err: unknown) =>
    host.log.error({ err }, 'A promise was rejected, and nothing was waiting for it.');
  process.on('unhandledRejection', onDropped);

  let stopped: Promise<void> | undefined;
  const stopOnce = async (graceMs?: number) => {
    state = 'stopping';
    await Promise.all([
      within(Promise.allSettled(running.map((service) => service.drain?.())), 10_000),
      runtime.close(graceMs),
    ]);
    await within(http.close(), 1_000);
    http.server.closeAllConnections();
    await within(Promise.allSettled([...running.map((service) => service.close?.()), telemetry.close()]), 5_000);
    await host.close();
    process.off('unhandledRejection', onDropped);
  };
  const stop = (graceMs?: number) => {
    stopped ??= stopOnce(graceMs);
    return stopped;
  };

  try {
    for (const service of [...services, publicAddress, archiving]) running.push(await service(host));
    const url = await http.listen({ host: settings.host, port: settings.port }).catch((error) => {
      if (error.code !== 'EADDRINUSE') throw error;
      throw new Refusal(
        'invalid',
        `PORT: ${settings.host}:${settings.port} is in use. Give each process its own port.`,
      );
    });
    await host.connect(signal);
    await host.persist(() => requireDurableRedis(host), signal);
    await host.persist(() => Promise.all([requireArchive(host.store), requireImported(host.store)]), signal);
    for (const service of running) await host.persist(async () => service.start?.(), signal);
    await runtime.announce();
    state = 'up';
    markUp();
    void runtime.threads.lanes.sweep();
    return { host, url, stop };
  } catch (error) {
    await stop(0);
    throw error;
  }
}
