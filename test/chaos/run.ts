import { setTimeout as sleep } from 'node:timers/promises';
import { openClient, PATIENT } from '@outerloop/event-store';
import pLimit from 'p-limit';
import { onTestFinished } from 'vitest';
import { seeded } from '../simulation/clock.ts';
import { httpReply, startModelServer } from '../support/model-server.ts';
import { openServers, until } from '../support/topologies.ts';
import { audit, figuresOf } from './audit.ts';
import { startBank } from './bank.ts';
import { faultsOf, kill } from './faults.ts';
import { startFleet } from './fleet.ts';
import { startMailbox } from './mailbox.ts';
import { openDriver, planOrder } from './orders.ts';

/** One fault strikes in each round, while its share of the threads start. Most outlast several rounds. */
const ROUND_MS = 1_000;
/** The rounds that follow a lone kill, which outlast the lease. */
const QUIET_ROUNDS = 8;
/** With more, a busy machine starves this process, and with it the proxies. */
const MOST_OPEN_THREADS = 400;
const MEMO = 'chosen-by-the-model';

async function startModel(orders) {
  let away = false;
  const { env, requests } = await startModelServer(({ context }) => {
    requests.length = 0;
    if (away) return httpReply(503, { error: { message: 'Overloaded.' } });
    if (context.includes(MEMO)) return { intent: 'done', input: { summary: 'Finished.' } };
    const { id, tool, cents } = orders.get(/order-\d+/.exec(context)[0]);
    return { intent: tool, input: { order: id, cents, memo: MEMO } };
  });
  const setAway = (value) => () => {
    away = value;
  };
  return { env, down: setAway(true), up: setAway(false) };
}

/**
 * The seed fixes the orders and the order of the faults; timing is the machine's. `broken` takes the gate's policy, a
 * tool's honesty and the mail away, to show that the checks notice. A thread is stranded once none has ended for
 * `patienceMs` after the last fault.
 */
export async function runChaos({ threads, faults, seed, cluster, broken, ...more }) {
  const { only = '', byMail = 10, patienceMs = 120_000, progress = () => {} } = more;
  const began = Date.now();
  const [plan, random] = [seeded(seed), seeded(seed + 1)];
  const orders = Array.from({ length: threads }, (_, n) => planOrder(n, plan, byMail / 100));
  if (broken) for (const order of orders) order.quirk = order.tool === 'pay_searchable' && 'hang up';
  const byId = new Map(orders.map((order) => [order.id, order]));

  const servers = openServers();
  onTestFinished(servers.stop);
  const redis = await (cluster ? servers.cluster() : servers.single());
  const client = openClient(redis.url, PATIENT).on('error', () => {});
  onTestFinished(() => client.disconnect());
  const [bank, mail, model] = [await startBank(byId, random), await startMailbox(), await startModel(byId)];
  const env = { ...model.env, BANK_URL: bank.url, ...(broken ? { BROKEN: '1' } : { SMTP_URL: mail.env.SMTP_URL }) };
  const fleet = await startFleet(redis, env);
  const givingUp = new AbortController();
  onTestFinished(() => givingUp.abort());
  const world = { fleet, redis, client, bank, mail, model, random, signal: givingUp.signal };
  const driver = openDriver(world);
  const kinds = faultsOf(world).filter(({ name }) => new RegExp(only).test(name));
  if (kinds.length === 0) throw new Error(`--only: no fault's name matches "${only}".`);

  const loneKills = Math.ceil(faults / 70);
  const rounds = Math.max(1, faults + loneKills * QUIET_ROUNDS);
  const tally = { started: 0, ended: 0, rounds: 0, lastEndedAt: 0, struck: {} };
  const isPatient = (since) => Date.now() - Math.max(since, tally.lastEndedAt) < patienceMs;
  const see = async (order) => {
    await sleep(random.below(ROUND_MS));
    await driver.see(order).catch((error) => givingUp.signal.aborted || Object.assign(order, { error: error.message }));
    Object.assign(tally, { ended: tally.ended + 1, lastEndedAt: Date.now() });
  };
  async function round(midway) {
    for (const since = Date.now(); tally.started - tally.ended > MOST_OPEN_THREADS && isPatient(since); )
      await sleep(100);
    const upTo = Math.round((threads * ++tally.rounds) / rounds);
    while (tally.started < upTo) void see(orders[tally.started++]);
    await sleep(ROUND_MS / 2);
    await Promise.all([midway?.(), sleep(ROUND_MS / 2)]);
    if (tally.rounds % 20 === 0) progress(`Round ${tally.rounds} of ${rounds}: ${tally.ended} threads have ended.`);
  }

  /** Targets that are not yet well again. Each takes one fault at a time. */
  const ailing = new Map();
  const mishaps = [];
  async function strike({ name, targets, strike }, choice = 0) {
    const free = () => targets.filter((target) => !ailing.has(target));
    await until(`a target for "${name}" is free`, () => free().length > 0, 180_000);
    const target = free()[choice % free().length];
    tally.struck[name] = (tally.struck[name] ?? 0) + 1;
    const healed = Promise.resolve(target.revive?.()).then(() => strike(target));
    ailing.set(
      target,
      healed.catch((error) => mishaps.push(`${name}: ${error.stack}`)).finally(() => ailing.delete(target)),
    );
  }

  // First some kills with no other fault, each in the middle of a payment, which show how soon a thread goes on.
  const workers = fleet.filter(({ role }) => role === 'worker');
  async function killAlone() {
    const paying = () => fleet.filter((member) => bank.isServing(member.process.pid));
    await until('a worker is paying', () => paying().length > 0, 3_000).catch(() => {});
    const targets = paying().length > 0 ? paying() : workers;
    await strike({ name: 'kill -9 alone', targets, strike: (member) => kill(member, bank, { alone: true }) });
  }
  for (let n = 0; n < loneKills; n++) {
    await round();
    await round(killAlone);
    for (let quiet = 2; quiet < QUIET_ROUNDS; quiet++) await round();
  }

  // Dealt like cards, so that every kind strikes before any strikes again.
  const deck = [];
  for (let n = 0; n < faults; n++) {
    if (deck.length === 0) deck.push(...kinds);
    const [fault] = deck.splice(plan.below(deck.length), 1);
    await round(() => strike(fault, plan.below(60)));
  }
  if (faults === 0) await round();
  await Promise.all(ailing.values());
  await Promise.all(fleet.map((member) => member.revive()));

  for (const since = Date.now(); tally.ended < threads && isPatient(since); ) await sleep(100);
  const seconds = Math.round((Date.now() - began) / 1_000);
  await pLimit(32).map(orders, async (order) => {
    const [threadId] = order.threadIds;
    if (threadId && !order.error) order.events = await driver.eventsOf(threadId);
  });
  givingUp.abort();
  await Promise.all(fleet.map((member) => member.revive()));
  return {
    ...audit(orders),
    mishaps: [
      ...mishaps,
      ...fleet.flatMap(({ role, crashes }) => crashes.map((output) => `A ${role} ended: ${output}`)),
    ],
    figures: { seed, seconds, faults: tally.struck, ...figuresOf(orders, bank), staleReads: driver.readAgain.size },
  };
}
