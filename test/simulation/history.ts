import { createRedactor, openRequest, Refusal } from '@outerloop/core';
import { MemoryStore } from '@outerloop/event-store';
import { Runtime } from '@outerloop/runtime';
import { parseConfig } from '@outerloop/sdk';
import { seeded, simulateTime } from './clock.ts';
import { openOutside, people } from './outside.ts';
import { watchPromises } from './promises.ts';

const STORM_MS = 12_000;
const CALM_MS = 300_000;
const redact = createRedactor([]);
const base = parseConfig({ people, requests: { remindAfterMs: 2_000, expireAfterMs: 8_000 } });

/**
 * One history: two processes of the production runtime over one store, under a storm of faults and then a calm in
 * which every thread must end. It throws when a promise is broken. `without` takes the fence or the sweeper out.
 */
export async function runHistory(seed, { without } = {}) {
  const random = seeded(seed);
  const clock = simulateTime(random);
  const began = clock.now;
  const store = new MemoryStore();
  const promises = watchPromises(store, clock);
  const seen = {};
  const count = (what) => Object.assign(seen, { [what]: (seen[what] ?? 0) + 1 });
  let broken = null;
  const check = async (assertion) => {
    try {
      await assertion();
    } catch (error) {
      broken ??= error;
    }
  };

  const severity = random.pick([0.5, 1, 2]);
  const faults = {
    chance: (p) => clock.now - began < STORM_MS && random.chance(p * severity),
    /** Called at every boundary: the process may die there, or freeze past its lease. */
    maybeStrike(process = clock.owner) {
      if (!process || process.dead || !faults.chance(0.02)) return;
      if (random.chance(0.5)) {
        count('crashes');
        process.dead = true;
        clock.after(random.below(2_000), () => boot(process.index), null);
      } else {
        count('freezes');
        process.frozenUntil = clock.now + random.below(12_000);
      }
    },
  };
  const outside = openOutside({
    clock,
    random,
    faults,
    onLanding: (effect) => count('effects') && check(() => promises.landing(effect)),
  });

  /** A call over a network: either the request or its reply may be lost. */
  const remote =
    (call) =>
    async (...args) => {
      const hop = async () => {
        faults.maybeStrike();
        await clock.sleep(random.below(4));
        if (faults.chance(0.01)) throw new Refusal('unavailable', 'The connection was cut.');
      };
      await hop();
      const reply = await call(...args);
      await hop();
      return reply;
    };
  const remotely = (target, names) =>
    Object.fromEntries(names.map((name) => [name, remote((...args) => target[name](...args))]));
  async function append(id, write) {
    const log = without === 'fence' && write.length > 0 && (await store.read(id));
    const outcome = await store.append(id, log ? { ...write, length: log.length, lastId: log.at(-1).id } : write);
    count(outcome);
    await check(() => promises.written(id));
    return outcome;
  }
  const network = {
    ...remotely(store, ['read', 'claim', 'renew', 'list']),
    append: remote(append),
    overdue: without === 'sweeper' ? async () => ({}) : remote((...args) => store.overdue(...args)),
    now: () => store.now(),
    watch: async () => () => {},
    noRoom: async () => undefined,
    records: { ...store.records, ...remotely(store.records, ['get', 'swap']) },
  };

  const processes = [];
  const queues = {
    async add(lane, id) {
      for (let copies = faults.chance(0.2) ? random.pick([0, 2]) : 1; copies > 0; copies--) {
        const taker = random.pick(processes);
        clock.after(random.below(50), () => taker.takers[lane]?.(id), taker);
      }
    },
  };
  function boot(index) {
    const process = { index, takers: {} };
    const consume = async (lane, _, take) => void Object.assign(process.takers, { [lane]: take });
    const warn = ({ err }) => err instanceof Refusal || check(() => Promise.reject(err));
    const config = { ...base, agents: outside.agents };
    const log = { debug() {}, info() {}, warn, error: warn };
    process.runtime = new Runtime({
      config,
      store: network,
      queues: { ...queues, consume },
      redact,
      log,
      secrets: [''],
      modelFor() {},
    });
    processes[index] = process;
    // The second process hosts one agent, so that some threads need a queue.
    clock.after(0, () => Promise.all(outside.agents.slice(index).map((agent) => process.runtime.host(agent))), process);
  }
  boot(0);
  boot(1);

  /** A caller who waits lets its events share a write with the steps after them. */
  const someWait = () => ({ waitMs: random.pick([0, 50]) });

  /** A caller's request to any process. A refusal is an answer, and anything else is a fault. */
  function send(ms, call) {
    clock.after(
      ms,
      () => {
        const process = random.pick(processes);
        clock.after(
          0,
          () => call(process.runtime).catch((error) => error instanceof Refusal || check(() => Promise.reject(error))),
          process,
        );
      },
      null,
    );
  }

  for (let n = 1 + random.below(3); n > 0; n--) {
    const requester = random.pick([
      { kind: 'system', id: 'shop' },
      { kind: 'system', id: 'shop' },
      { kind: 'person', id: 'a' },
    ]);
    const request = {
      text: 'Pay.',
      agent: 'first',
      key: random.chance(0.7) ? `key ${n}` : undefined,
      data: outside.task(),
      requester,
      source: { kind: 'http' },
    };
    const start = async (runtime) =>
      promises.acknowledge((await runtime.start(request, someWait())).thread.id, { type: 'routed' });
    for (const ms of [1 + random.below(200), 1 + random.below(2_000)].slice(request.key ? 0 : 1)) send(ms, start);
  }

  function answer(thread, request) {
    const person = random.pick(Object.keys(people));
    const from = { person, channel: 'simulation', proof: 'token' };
    const action = thread.actions.find(({ id }) => id === request.actionId);
    const decisions = {
      approval: () => random.pick(['approve', 'approve', 'approve', 'approve', 'approve', 'approve', 'reject', 'edit']),
      question: () => 'answer',
      outcome_unknown: () =>
        outside.happenedElseBar(`${thread.id}-${action.id}`, action.attempts)
          ? 'happened'
          : random.pick(['retry', 'abandon']),
    };
    const decision = decisions[request.kind]();
    const input = decision === 'edit' ? { cents: random.pick([6, 60, 600]) } : undefined;
    if (decision === 'approve') promises.saidYes(person, thread, request);
    send(random.chance(0.8) ? random.below(10) : random.below(5_000), async (runtime) => {
      await runtime.answer(request.id, from, { decision, input, text: 'continue' }, someWait());
      count(decision);
      promises.acknowledge(thread.id, { requestId: request.id, person });
    });
  }
  function peopleAct() {
    const admin = { kind: 'person', id: 'c' };
    for (const thread of promises.threads.values()) {
      const request = openRequest(thread);
      for (let racers = request ? 1 + random.below(4) : 0; racers > 0; racers--) answer(thread, request);
      if (thread.paused) send(random.below(500), (runtime) => runtime.resume(thread.id, admin));
      else if (!thread.end && faults.chance(0.08)) {
        const steer = random.pick([
          (r) => r.cancel(thread.id, admin),
          (r) => r.pause(thread.id, admin),
          (r) => r.message(thread.id, admin, { text: 'Hello.' }),
        ]);
        send(random.below(500), steer);
      }
    }
  }
  clock.after(100, peopleAct, null, 500);

  try {
    const finished = () =>
      clock.now - began > 2_100 &&
      [...promises.threads.values()].every(({ end, parent }) => end && (!parent || parent.informed));
    while (!broken && !finished() && clock.now - began < STORM_MS + CALM_MS) await clock.step();
    await check(() => promises.atTheEnd(outside.landed));
  } finally {
    clock.restore();
  }
  const story = [...promises.threads.values()].map(
    ({ id, events }) => `${id}: ${events.map(({ type, at }) => `${type}@${at - began}`).join(' ')}`,
  );
  if (broken)
    throw new Error(`${broken.message}\nReplay with SIMULATION_SEED=${seed}\n${story.join('\n')}`, { cause: broken });
  for (const { events } of promises.threads.values()) for (const { type } of events) count(type);
  return { seen, story };
}
