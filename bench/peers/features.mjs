// The other ways in and out, each beside a plain baseline: node measure.mjs features:scenario=NAME
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { statSync } from 'node:fs';
import { get } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';
import { Redis } from 'ioredis';
import { closedLoop, quantile, round } from './driver.mjs';
import { post } from './http.mjs';
import outerloop, { API, approveRequest, DRIVER, startProcess, startThread } from './outerloop.mjs';
import { HOST, launch, port, redis } from './servers.mjs';
import { checkedThread } from './workload.mjs';

const COUNT = 10_000;
const CLI = join(import.meta.dirname, '../../dist/cli.js');

async function seconds(work) {
  const began = performance.now();
  await work();
  return round((performance.now() - began) / 1000);
}

/** Resolves once an agent has ended so many threads, by the store's own index. */
async function untilDone(client, agent, count) {
  const done = () =>
    Promise.all([...'0123456789abcdef'].map((p) => client.zcard(`{outerloop:${p}}:tag:status:${agent}:done`)));
  while ((await done()).reduce((a, b) => a + b) < count) await sleep(20);
}

/** Threads a second from the inbox, a webhook and the API, beside a BullMQ worker that does nothing. */
export async function intake(dir) {
  const connection = new Redis({ ...(await redis(dir)), maxRetriesPerRequest: null });
  await startProcess(dir, 0, ['router', 'notifier', 'instant']);
  let ended = 0;
  const rate = async (send) => {
    ended += COUNT;
    return round(COUNT / (await seconds(() => Promise.all([send(), untilDone(connection, 'instant', ended)]))));
  };
  const jobs = Array.from({ length: COUNT }, () => ({
    name: 'job',
    data: { text: 'Go.', agent: 'instant' },
    opts: { removeOnComplete: true },
  }));
  const each = (call) => () => closedLoop(call, { concurrency: 64, count: COUNT });
  const event = (id) => ({ specversion: '1.0', id, source: 'bench', type: 'ping', data: { id } });
  const headers = { authorization: 'Bearer secret-of-the-webhook', 'content-type': 'application/cloudevents+json' };
  await rate(each(() => startThread('instant', undefined, 0)));
  const api = await rate(each(() => startThread('instant', undefined, 0)));
  const webhook = await rate(each((id) => post(`${API}/webhooks/events`, event(id), headers)));
  const inbox = await rate(() => new Queue('inbox', { connection, prefix: '{outerloop}' }).addBulk(jobs));

  let left = COUNT;
  const worker = new Worker('bare', async () => --left === 0 && worker.emit('all'), { connection, concurrency: 32 });
  const bareBullMq = round(
    COUNT / (await seconds(() => Promise.all([once(worker, 'all'), new Queue('bare', { connection }).addBulk(jobs)]))),
  );
  return { api, webhook, inbox, bareBullMq };
}

/** Seconds from when 10,000 timers fall due together until all have ended, beside as many delayed BullMQ jobs. */
export async function timers(dir) {
  const connection = new Redis({ ...(await redis(dir)), maxRetriesPerRequest: null });
  await startProcess(dir, 0, ['router', 'notifier', 'timer']);
  let due = Date.now() + 8_000;
  const until = new Date(due).toISOString();
  await closedLoop(async () => assert.equal((await startThread('timer', { until })).phase, 'waiting'), {
    concurrency: 64,
    count: COUNT,
  });
  await untilDone(connection, 'timer', COUNT);
  const threads = round((Date.now() - due) / 1000);

  due = Date.now() + 3_000;
  let left = COUNT;
  const worker = new Worker('bare', async () => --left === 0 && worker.emit('all'), { connection, concurrency: 32 });
  const job = { name: 'job', data: {}, opts: { timestamp: due - 3_000, delay: 3_000, removeOnComplete: true } };
  await Promise.all([once(worker, 'all'), new Queue('bare', { connection }).addBulk(Array(COUNT).fill(job))]);
  return { threads, bareBullMq: round((Date.now() - due) / 1000) };
}

/** Milliseconds from an approval until every live stream of that thread has shown its end, beside a bare server's. */
export async function streams(dir) {
  await outerloop.start({ dir, options: {} });
  const args = [join(import.meta.dirname, 'broadcast.mjs'), port(8)];
  await launch({ dir, listenPort: port(8), readyText: /Ready/, command: process.execPath, args });
  const ours = async () => {
    const { id, requests } = await startThread('deploy', { id: crypto.randomUUID() });
    return { url: `${API}/threads/${id}/stream`, end: () => approveRequest(requests[0]) };
  };
  const bare = () => ({ url: `http://${HOST}:${port(8)}`, end: () => post(`http://${HOST}:${port(8)}`, {}) });
  const lastSeenMs = async ({ url, end }, watchers) => {
    const open = async () => (await once(get(url, { headers: DRIVER, agent: false }), 'response'))[0];
    const all = (await closedLoop(open, { concurrency: 50, count: watchers })).samples;
    const read = async (stream) => assert.match((await stream.toArray()).join(''), /thread_completed/);
    return 1000 * (await seconds(() => Promise.all([end(), ...all.map(read)])));
  };
  const median = async (source, watchers) => {
    const times = [];
    while (times.length < 5) times.push(await lastSeenMs(await source(), watchers));
    return quantile(times, 0.5);
  };
  return { 1000: await median(ours, 1_000), 1: await median(ours, 1), bare1000: await median(bare, 1_000) };
}

/** Seconds to export, import and archive 10,000 threads with the command, beside Redis's own snapshot. */
export async function storage(dir) {
  await outerloop.start({ dir, options: {} });
  await closedLoop((id) => checkedThread(outerloop, id), { concurrency: 64, count: COUNT });
  const env = {
    PATH: process.env.PATH,
    OUTERLOOP_SECRET: 'the-secret-of-the-benchmark',
    REDIS_URL: `redis://${HOST}:${port(1)}`,
  };
  const run = (args, more) =>
    seconds(() =>
      assert.match(
        String(
          execFileSync(process.execPath, [CLI, ...args], {
            cwd: import.meta.dirname,
            env: { ...env, ...more },
            stdio: 'pipe',
          }),
        ),
        /10000 threads/,
      ),
    );
  const file = join(dir, 'backup.jsonl.gz');
  const figures = { export: await run(['export', file]), exportMb: round(statSync(file).size / 1e6) };
  figures.redisSave = await seconds(() => execFileSync('redis-cli', ['-p', port(1), 'save']));
  figures.import = await run(['import', file], { REDIS_URL: `${env.REDIS_URL}/1` });
  await sleep(1_000);
  return {
    ...figures,
    archive: await run(['archive'], { ARCHIVE_TO: join(dir, 'archive'), ARCHIVE_AFTER_MS: '1000' }),
  };
}

/** Milliseconds for `--help` and for a process to be ready, beside Node doing nothing. */
export async function startUp(dir) {
  await redis(dir);
  const median = async (work) => {
    const times = [];
    while (times.length < 5) times.push(1000 * (await seconds(() => work(times.length))));
    return quantile(times, 0.5);
  };
  return {
    node: await median(() => execFileSync(process.execPath, ['-e', ''])),
    help: await median(() => execFileSync(process.execPath, [CLI, '--help'])),
    ready: await median((number) => startProcess(dir, number, ['router', 'notifier', 'deploy'])),
  };
}
