// Measures one adapter:
//   start({ dir, options })  starts its servers (servers.mjs) and its workers
//   runOneThread(id)         runs a deploy thread, calls approve() at the pause, returns the last decision
//   stop()                   closes its workers and clients
//   runSteps(id, n)          runs a thread of n durable steps
//   storedBytes()            is optional
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { loadavg } from 'node:os';
import { usage } from './servers.mjs';
import { checkedThread, totals } from './workload.mjs';

export const round = (x) => Number(x.toPrecision(3));
export const quantile = (xs, q) => round(xs.toSorted((a, b) => a - b)[Math.floor(q * xs.length)]);

/** Keeps `concurrency` calls going for some seconds, or until `count` have been made. */
export async function closedLoop(call, { concurrency, seconds = 600, count = Number.POSITIVE_INFINITY }) {
  const samples = [];
  const began = performance.now();
  let left = count;
  const client = async () => {
    while (performance.now() - began < seconds * 1000 && left-- > 0) samples.push(await call(randomUUID()));
  };
  await Promise.all(Array.from({ length: concurrency }, client));
  return { samples, rate: samples.length / ((performance.now() - began) / 1000) };
}

async function msPerStep(adapter, steps) {
  const times = [];
  for (let i = 0; i < 9; i++) {
    const began = performance.now();
    await adapter.runSteps(randomUUID(), steps);
    times.push((performance.now() - began) / steps);
  }
  return quantile(times, 0.5);
}

export async function measure(adapter, { seconds, concurrency, repeats, firstThreads }) {
  const out = { loadBefore: loadavg()[0] };
  const loop = (options) => closedLoop((id) => checkedThread(adapter, id), options);
  const bytesBefore = await adapter.storedBytes?.();

  // The warm-up is a fixed number of threads, so that memory is compared after as many.
  await loop({ concurrency: 64, count: firstThreads * 0.75 });
  const readings = [];
  const reading = setInterval(() => readings.push(usage()), 200);
  await loop({ concurrency: 64, count: firstThreads * 0.25 });
  clearInterval(reading);
  readings.push(usage());
  const peak = (of) => round(Math.max(...readings.map(of)));
  out.memoryMb = {
    all: peak(({ node, servers }) => node.pssMb + servers.pssMb),
    driver: peak(({ node }) => node.pssMb),
  };
  if (adapter.storedBytes) out.bytesPerThread = round(((await adapter.storedBytes()) - bytesBefore) / totals.threads);

  const latencies = [];
  for (let i = 0; i < repeats; i++)
    latencies.push((await loop({ concurrency: 1, seconds: seconds / 2 })).samples.map(({ ms }) => ms));
  const medianOf = (q) =>
    quantile(
      latencies.map((times) => quantile(times, q)),
      0.5,
    );
  Object.assign(out, { p50Ms: medianOf(0.5), p99Ms: medianOf(0.99), sweep: {}, runs: [] });

  for (const c of concurrency) out.sweep[c] = round((await loop({ concurrency: c, seconds: seconds * 0.4 })).rate);
  [out.concurrency] = concurrency.toSorted((a, b) => out.sweep[b] - out.sweep[a]);
  const before = { ...usage(), threads: totals.threads };
  for (let i = 0; i < repeats; i++) out.runs.push(round((await loop({ concurrency: out.concurrency, seconds })).rate));
  out.threadsPerSecond = quantile(out.runs, 0.5);
  const after = usage();
  const perThread = (now, then) => round((now.cpuMs - then.cpuMs) / (totals.threads - before.threads));
  out.cpuMsPerThread = { driver: perThread(after.node, before.node) };
  for (const port in after.byPort) out.cpuMsPerThread[port] = perThread(after.byPort[port], before.byPort[port]);

  await msPerStep(adapter, 200);
  out.msPerStep = { 20: await msPerStep(adapter, 20), 200: await msPerStep(adapter, 200) };
  assert.equal(totals.deploys, totals.threads);
  return { ...out, verifiedThreads: totals.threads };
}
