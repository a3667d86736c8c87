// How Outerloop holds up under a slow model, many waiting threads and many workers.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { closedLoop, quantile, round } from './driver.mjs';
import outerloop, { apiOf, approveRequest, deployingAt, startProcess, startThread } from './outerloop.mjs';
import { HOST, port, redis, usage } from './servers.mjs';
import { checkedThread, decision } from './workload.mjs';

async function median(repeats, measure) {
  const figures = [];
  while (figures.length < repeats) figures.push(await measure());
  return quantile(figures, 0.5);
}

/** The rate of a closed loop once it is steady: calls a second, from how long those took that began after `warmUp`. */
async function steadyRates(call, { concurrency, warmUp, seconds, repeats }) {
  const began = performance.now();
  const windows = Array.from({ length: repeats }, () => []);
  const timed = async (id) => {
    const start = performance.now();
    await call(id);
    windows[Math.floor(((start - began) / 1000 - warmUp) / seconds)]?.push((performance.now() - start) / 1000);
  };
  // The load goes on past the last window, so that its calls are not helped by an emptying system.
  await closedLoop(timed, { concurrency, seconds: warmUp * 1.5 + seconds * repeats });
  return quantile(
    windows.map((times) => (concurrency * times.length) / times.reduce((a, b) => a + b)),
    0.5,
  );
}

/** 1,000 threads in flight, decided over HTTP by a server that takes one second. Ideal: 250 threads a second. */
export async function slowModel(dir, { seconds, repeats }) {
  const model = createServer(async (request, response) => {
    let body = '';
    request.on('data', (chunk) => {
      body += chunk;
    });
    await Promise.all([once(request, 'end'), sleep(1_000)]);
    const { intent, ...input } = decision(/[0-9a-f-]{36}/.exec(body)[0], body.split('<step ').length - 1);
    const content = JSON.stringify({
      reason: 'It is next.',
      action: { intent, input: intent === 'done' ? { summary: input.note } : input },
    });
    const choices = [{ index: 0, finish_reason: 'stop', message: { role: 'assistant', content } }];
    response.setHeader('content-type', 'application/json');
    response.end(JSON.stringify({ choices, usage: { prompt_tokens: 1_500, completion_tokens: 60 } }));
  });
  await once(model.listen({ port: port(9), host: HOST, backlog: 2_048 }), 'listening');
  await redis(dir);
  await startProcess(dir, 0, ['router', 'notifier', 'modelled'], {
    OPENAI_BASE_URL: `http://${HOST}:${port(9)}/v1`,
    OPENAI_MODEL: 'slow',
  });
  let started = 0;
  const thread = async (id) => {
    // Threads arrive spread over one thread's time, and not in one wave that then stays together.
    if (started < 1_000) await sleep(4 * started++);
    const { phase, effects } = await approveRequest((await startThread('modelled', { id })).requests[0]);
    assert.deepEqual([phase, effects.length], ['done', 1]);
  };
  const threadsPerSecond = await steadyRates(thread, { concurrency: 1_000, warmUp: 10, seconds, repeats });
  return { threadsPerSecond, shareOfIdeal: round(threadsPerSecond / 250) };
}

/** A second system with a Redis of its own, and a process for each list of names. */
async function startOther(parent, processes) {
  const dir = mkdtempSync(join(parent, 'other-'));
  const env = { REDIS_URL: `redis://${HOST}:${(await redis(dir, port(7))).port}` };
  await Promise.all(processes.map((names, index) => startProcess(dir, 20 + index, names, env)));
  return deployingAt(apiOf(20));
}

/** Measures the burdened system and the other in short turns, since the machine drifts by more than they differ. */
async function inTurns(other, measure, count) {
  const turns = [];
  for (let turn = -2; turn < count; turn++) {
    const both = { beside: await measure(outerloop), without: await measure(other) };
    if (turn >= 0) turns.push(both);
  }
  const middle = (of) => quantile(turns.map(of), 0.5);
  return {
    beside: middle(({ beside }) => beside),
    without: middle(({ without }) => without),
    ratio: middle(({ beside, without }) => beside / without),
  };
}

/** 100,000 threads that wait for an approval: what they cost while idle, and what they do to new work. */
export async function waiting(dir, { seconds, repeats }) {
  await outerloop.start({ dir, options: {} });
  await closedLoop(async (id) => assert.equal((await startThread('deploy', { id })).phase, 'waiting'), {
    concurrency: 64,
    count: 100_000,
  });
  const rewriting = () =>
    /aof_rewrite_in_progress:1/.test(execFileSync('redis-cli', ['-p', port(1), 'info', 'persistence']));
  do await sleep(15_000);
  while (rewriting());
  const idleShareOfCore = await median(repeats, async () => {
    const { cpuMs } = usage().servers;
    await sleep(seconds * 1000);
    return (usage().servers.cpuMs - cpuMs) / (seconds * 1000);
  });

  const other = await startOther(dir, [['router', 'notifier', 'deploy']]);
  const rate = async (system) =>
    (await closedLoop((id) => checkedThread(system, id), { concurrency: 64, seconds: seconds / 5 })).rate;
  return { idleShareOfCore, newWork: await inTurns(other, rate, 5 * repeats) };
}

/** Workers that each run four 200 ms tools at a time, and another agent's latency beside their backlog. */
export async function workers(dir, { seconds, repeats }) {
  await redis(dir);
  await Promise.all([startProcess(dir, 0, ['router', 'notifier']), startProcess(dir, 1, ['slow', 'deploy'])]);
  const slow = async () => assert.equal((await startThread('slow')).phase, 'done');
  const rate = (count) => steadyRates(slow, { concurrency: 16 * count, warmUp: 2, seconds: seconds / 2, repeats });
  const one = await rate(1);
  await Promise.all([2, 3, 4, 5, 6, 7, 8].map((number) => startProcess(dir, number, ['slow'])));
  const eight = await rate(8);

  const other = await startOther(dir, [
    ['router', 'notifier'],
    ['slow', 'deploy'],
  ]);
  const deploy = (system, options) => closedLoop((id) => checkedThread(system, id), options);
  for (const system of [outerloop, other]) await deploy(system, { concurrency: 16, count: 3_000 });
  await closedLoop(() => startThread('slow', undefined, 0), { concurrency: 64, count: 10_000 });
  const p50 = async (system) =>
    quantile(
      (await deploy(system, { concurrency: 1, seconds: seconds / 10 })).samples.map(({ ms }) => ms),
      0.5,
    );
  const latencyMs = await inTurns(other, p50, 5 * repeats);
  const due = execFileSync('redis-cli', ['-p', port(1), 'zcard', '{outerloop:0}:due:slow']);
  assert(Number(due) > 0, 'the backlog ended before the measure did');
  return { one, eight, shareOfLinear: round(eight / one / 8), latencyMs };
}
