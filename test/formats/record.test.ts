import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { exportTo } from '@outerloop/archive';
import { eventFields, FORMAT, openRequest, threadView } from '@outerloop/core';
import { notifier } from '@outerloop/notifier';
import { expect, test } from 'vitest';
import { callbackUrl } from '../../packages/runtime/src/callbacks.ts';
import { email, startMail } from '../support/mail.ts';
import { message, startModelServer } from '../support/model-server.ts';
import { startSystem, useRedis } from '../support/system.ts';
import { people, storedAgents } from './agent.ts';

const redis = useRedis();
const folder = join(import.meta.dirname, 'fixtures', String(FORMAT));
const wait = { waitMs: 20_000 };
const admin = { kind: 'person', id: 'admin' };

// A format's fixtures are recorded once, from a real system, and never change. A new format needs RECORD=1.
test(`there are stored histories of format ${FORMAT}`, async () => {
  if (process.env.RECORD && !existsSync(folder)) await record();
  expect(existsSync(folder), 'Record them: RECORD=1 npx vitest run test/formats/record').toBe(true);
});

async function record() {
  const mail = await startMail({ refuse: (address) => address === people.gone.email && 550 });
  const replies = [message({ content: 'Not JSON.' }), { intent: 'done', input: { summary: 'Nothing to do.' } }];
  const model = await startModelServer(() => (replies.length > 1 ? replies.shift() : replies[0]));
  const config = { agents: storedAgents().agents, people, email };
  const env = { ...mail.env, ...model.env };
  const { runtime, host } = await startSystem(redis, { config, services: [notifier], env });
  const ids = {};
  async function start(name, steps, more) {
    const from = { requester: { kind: 'system', id: 'shop' }, source: { kind: 'http' } };
    const files = name === 'waiting' ? [{ name: 'receipt.txt', content: 'A receipt.' }] : undefined;
    const request = { text: `The thread "${name}".`, agent: 'first', key: name, data: { steps, ...more }, files };
    const { thread } = await runtime.start({ ...request, ...from }, wait);
    ids[name] = thread.id;
    return thread;
  }
  const answer = (thread, person, answer) =>
    runtime.answer(openRequest(thread).id, { person, channel: 'api', proof: 'token' }, answer, wait);

  const waiting = await start('waiting', ['look', 'pay']);
  const letter = await mail.find({ kind: 'request', requestId: openRequest(waiting).id });
  await mail.reply(letter, 'Is this the right amount?');
  const edited = await answer(await start('edited', ['pay']), 'lead', { decision: 'edit', input: { cents: 50 } });
  await answer(edited, 'lead', { decision: 'approve', comment: '同意' });
  ids.fork = (await runtime.fork(edited.id, admin, { at: 3 }, wait)).id;
  await answer(await start('rejected', ['forbidden', 'refused', 'pay']), 'lead', { decision: 'reject' });
  await start('expired', ['hurry']);
  await start('bounced', ['bounce']);
  await answer(await start('unknown', ['lose']), 'admin', { decision: 'happened' });
  await answer(await start('failed', Array(3).fill('forbidden')), 'admin', { text: 'stop' });
  await runtime.dismiss(ids.failed, admin);
  await start('by the model', [], { byModel: true });
  const slow = await start('cancelled', ['slow']);
  await start('held', ['slow']);
  await runtime.cancel(slow.id, admin, 'Not needed.');
  const { id } = await start('called back', [{ intent: 'wait', input: { callback: 'built' } }]);
  await runtime.pause(id, admin, 'A moment.');
  await runtime.message(id, admin, { text: 'Go on.', key: 'once' });
  await runtime.callback(id, 'built', callbackUrl(runtime.setup, id, 'built').split('/').at(-1), { ok: true });
  await runtime.resume(id, admin);
  const handOff = { intent: 'hand_off', input: { agent: 'second', text: 'Help.', data: { steps: [] } } };
  ids.child = (await start('parent', [handOff])).actions[0].child;

  const threads = () => Promise.all(Object.values(ids).map((id) => runtime.threads.get(id)));
  const missing = async () => {
    const seen = (await threads()).flatMap(({ events }) => events.map(({ type }) => type));
    return Object.keys(eventFields).filter((type) => !seen.includes(type));
  };
  await expect.poll(missing).toEqual([]);
  await expect.poll(async () => (await threads()).filter(({ end }) => !end)).toHaveLength(3);
  await expect.poll(async () => (await host.store.backlog('notifier')).count).toBe(0);
  await runtime.threads.lanes.close(20_000);

  mkdirSync(folder);
  const stored = (await threads()).map((thread) => ({ view: threadView(thread), events: thread.events }));
  const named = Object.fromEntries(Object.keys(ids).map((name, index) => [name, stored[index]]));
  writeFileSync(join(folder, 'threads.json'), `${JSON.stringify(named, null, 1)}\n`);
  await exportTo(join(folder, 'export.jsonl.gz'), host.store);
}
