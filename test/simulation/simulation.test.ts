import { sumCounts } from '@outerloop/core';
import { expect, test, vi } from 'vitest';
import { runHistory } from './history.ts';

const gate = vi.hoisted(() => ({ takenOut: false }));
vi.mock('../../packages/core/src/gate.ts', async (original) => {
  const real = await original();
  return { ...real, gate: (...args) => (gate.takenOut ? { rule: 'run' } : real.gate(...args)) };
});

const { SIMULATION_SEED, SIMULATION_HISTORIES = SIMULATION_SEED ? 1 : 2_000 } = process.env;

async function histories(count, options) {
  const all = [];
  for (let n = 0; n < count; n++) all.push((await runHistory(Number(SIMULATION_SEED ?? 1) + n, options)).seen);
  return sumCounts(all);
}

test(`the promises hold in ${SIMULATION_HISTORIES} histories`, {
  timeout: 60_000 + SIMULATION_HISTORIES * 100,
}, async () => {
  const seen = await histories(Number(SIMULATION_HISTORIES));
  console.log(JSON.stringify(seen));
  if (SIMULATION_SEED) return;
  const hazards =
    'crashes freezes conflict lease_lost effects outcome_unknown retry edit request_expired cancel_requested thread_held parent_informed';
  for (const hazard of hazards.split(' ')) expect([hazard, seen[hazard] > 10]).toEqual([hazard, true]);
});

test('a history replays from its seed', async () => {
  // A thread with no key has a random id, on which nothing depends.
  const told = async (seed) => JSON.stringify(await runHistory(seed)).replace(/\b[\da-f]{24}\b/g, '');
  for (const seed of [7, 8, 9]) expect(await told(seed)).toBe(await told(seed));
});

test.each([
  ['fence', /Promise [1-4]/],
  ['sweeper', /Promise 3: \w+ is stranded/],
  ['gate', /Promise 1: .* without its approval/],
])('with the %s taken out, the checks fail', async (part, broken) => {
  gate.takenOut = part === 'gate';
  await expect(
    histories(500, { without: part }).finally(() => Object.assign(gate, { takenOut: false })),
  ).rejects.toThrow(broken);
});
