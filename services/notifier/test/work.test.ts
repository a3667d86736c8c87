import { expect, test } from 'vitest';
import { compose, email } from '../../../test/support/mail.ts';
import { useRedis } from '../../../test/support/system.ts';
import { ADMIN, CLERK, LEAD, startWorld } from './world.ts';

const redis = useRedis();
const SUPPORT = 'support@example.com';
const CUSTOMER = 'customer@example.net';

/** Refunds what the text names, and waits for an approval to do so. */
const playbook = ({ goal, actions }) => {
  if (/which/.test(goal) && actions.length === 0)
    return { intent: 'request_human_input', input: { question: 'Which order?' } };
  if (/refuse/.test(goal)) return { intent: 'refuse', input: { reason: 'An internal remark.' } };
  const order = /order (\d+)/.exec(goal)?.[1];
  if (order && actions.length === 0) return { intent: 'refund', input: { order, cents: 9_000 } };
  return { intent: 'done', input: { summary: `Dealt with ${actions[0]?.result?.answer ?? 'it'}.` } };
};

async function startDesk(intake = {}, more = {}, agent = {}) {
  const config = { email: { ...email, ...more, intake: { [SUPPORT]: { agent: 'refunds', ...intake } } } };
  const world = await startWorld(redis, { config, agent: { playbook, ...agent } });
  const threadsOf = async (who) => {
    const listed = await world.host.store.list({ any: [`by:${who}`], limit: 100 });
    return Promise.all(listed.map(({ id }) => world.runtime.threads.get(id)));
  };
  const twice = async (options) => {
    const mail = { raw: await compose(options), envelope: { from: options.from, to: options.to } };
    await Promise.all([world.mail.send(mail), world.mail.send(mail)]);
    await world.mail.send(mail);
  };
  return { ...world, threadsOf, twice };
}

test('a mail delivered again gives one thread, with its files and its follow-up, and one result in its conversation', async () => {
  const world = await startDesk();
  const first = { from: CLERK, to: SUPPORT, subject: 'Refund order 7', messageId: '<first@example.com>' };
  await world.twice({
    ...first,
    text: 'It arrived broken.',
    attachments: [{ filename: '照片.png', content: Buffer.from([0, 255, 1]) }],
  });
  const followUp = {
    ...first,
    subject: 'Re: Refund order 7',
    messageId: '<second@example.com>',
    inReplyTo: first.messageId,
  };
  await world.twice({
    ...followUp,
    text: 'They want it on their card.\n\nOn Monday, Clerk <clerk@example.com> wrote:\n> It arrived broken.',
  });

  const [thread, ...others] = await world.threadsOf('person:clerk');
  expect(others).toEqual([]);
  expect(thread).toMatchObject({
    goal: 'Refund order 7\n\nIt arrived broken.',
    messages: [{ text: 'They want it on their card.' }],
  });
  expect(thread.files).toMatchObject([{ name: '照片.png', type: 'image/png' }]);
  expect([...(await world.host.store.records.blob(thread.files[0].hash))]).toEqual([0, 255, 1]);

  await world.mail.reply(await world.mail.find({ to: LEAD }), 'approve');
  const result = await world.mail.find({ to: CLERK });
  expect(result).toMatchObject({ subject: 'Re: Refund order 7', inReplyTo: first.messageId, replyTo: SUPPORT });

  await world.mail.reply(result, 'Thanks!');
  expect(await world.threadsOf('person:clerk')).toHaveLength(1);
  await world.mail.reply(result, 'Please send them an apology as well.');
  expect((await world.threadsOf('person:clerk')).map(({ goal }) => goal)).toContain(
    'Please send them an apology as well.',
  );
  await world.mail.find({ to: CLERK }, 2);
  await world.quiet();
  expect(world.mail.matching({ to: CLERK })).toHaveLength(2);
  expect(world.ran).toHaveLength(1);
});

test('a question comes back in the conversation, and the reply answers it', async () => {
  const world = await startDesk();
  await world.mail.send({
    from: CLERK,
    to: SUPPORT,
    subject: 'A refund',
    text: 'I forget which.',
    messageId: '<ask@example.com>',
  });
  const question = await world.mail.find({ to: CLERK });
  expect(question).toMatchObject({
    inReplyTo: '<ask@example.com>',
    subject: expect.stringMatching(/^Re: A refund \[ol-/),
  });
  await world.mail.reply(question, 'Number 12');
  expect((await world.mail.find({ to: CLERK, kind: 'result' })).text).toContain('Dealt with Number 12');
});

test('an outsider reaches only the named agent, under a limit, and learns only the summary', async () => {
  const world = await startDesk({ outsiders: { eachPerHour: 2, allPerHour: 3 } });
  const write = (from, text, more) => world.mail.send({ from, to: SUPPORT, subject: 'Help', text, ...more });
  await write(CUSTOMER, 'Refund order 3.', { to: email.from });
  await write(CUSTOMER, 'I am away.', { headers: { 'Auto-Submitted': 'auto-replied' } });
  expect(await world.threadsOf(`outsider:${CUSTOMER}`)).toEqual([]);

  await write(CUSTOMER, 'Refund order 3.', { messageId: '<help@example.net>' });
  await write('other@example.net', 'Please refuse this.', { inReplyTo: '<help@example.net>' });
  expect(await world.threadsOf(`outsider:${CUSTOMER}`)).toMatchObject([{ agents: ['refunds'], messages: [] }]);
  expect((await world.mail.find({ to: 'other@example.net' })).text).not.toContain('internal');
  const request = await world.mail.find({ to: LEAD });
  expect(request.text).toContain(`Asked by: ${CUSTOMER} (an outsider)\n`);
  await world.mail.reply(request, 'approve');
  expect((await world.mail.find({ to: CUSTOMER })).text.trim()).toBe('Dealt with it.');

  const throughGroup = { 'List-Id': '<support.example.com>', Precedence: 'list' };
  await write(CUSTOMER, 'And another thing.', { headers: throughGroup });
  await expect(write(CUSTOMER, 'And more.')).rejects.toMatchObject({
    responseCode: 450,
    message: expect.stringContaining('limit of 2'),
  });
  await expect(write('third@example.net', 'Hello?')).rejects.toThrow('limit of 3');
});

test('a mail that comes again does not count against an outsider’s limit', async () => {
  const world = await startDesk({ outsiders: { eachPerHour: 1 } });
  await world.mail.send({ from: CUSTOMER, to: SUPPORT, text: 'Where is my parcel?', messageId: '<one@example.net>' });
  await world.twice({ from: CUSTOMER, to: SUPPORT, text: 'Where is my parcel?', messageId: '<one@example.net>' });
  expect(await world.threadsOf(`outsider:${CUSTOMER}`)).toHaveLength(1);
});

test('work in a person’s name that is not proven waits for their yes', async () => {
  const world = await startDesk({}, { trustedRelays: [] });
  await world.mail.send({ from: CLERK, to: SUPPORT, subject: 'Refund order 1', text: 'Today, please.' });
  await world.mail.send({ from: CLERK, to: SUPPORT, subject: 'Refund order 2', text: 'Forged.' });
  expect(await world.threadsOf('person:clerk')).toEqual([]);
  await world.mail.reply(await world.mail.find({ to: CLERK, text: /Forged/ }), 'No, that is not mine.');
  await world.mail.reply(await world.mail.find({ to: CLERK, text: /Today/ }), 'yes');
  expect(await world.threadsOf('person:clerk')).toMatchObject([{ goal: 'Refund order 1\n\nToday, please.' }]);
});

test('the owner of an address hears of its failures, and the customer gets no detail', async () => {
  const loop = () => ({ intent: 'find_order', input: { order: '1' } });
  const world = await startDesk({ outsiders: true, owner: 'finance' }, {}, { playbook: loop, budget: { steps: 1 } });
  await world.mail.send({ from: CUSTOMER, to: SUPPORT, subject: '退款', text: '请帮我退款' });
  expect((await world.mail.find({ to: LEAD, subject: /^Failed/ })).text).toContain('limit of 1 steps');
  expect((await world.mail.find({ to: CUSTOMER })).text).toMatch(/^很抱歉[^a-z]+$/);
  expect(world.mail.matching({ to: ADMIN })).toEqual([]);
});

test('an outsider is sent nothing for a silent result', async () => {
  const silent = () => ({ intent: 'done', input: { summary: 'Spam.', silent: true } });
  const world = await startDesk({ outsiders: true }, {}, { playbook: silent });
  await world.mail.send({ from: CUSTOMER, to: SUPPORT, text: 'Buy our toner.' });
  await expect.poll(() => world.threadsOf(`outsider:${CUSTOMER}`)).toMatchObject([{ end: { phase: 'done' } }]);
  await world.quiet();
  expect(world.mail.mails).toEqual([]);
});

test('a person is told when their mail can start nothing', async () => {
  const world = await startDesk({ agent: 'missing' });
  await world.mail.send({ from: CLERK, to: SUPPORT, subject: 'Refund order 1', text: 'Today, please.' });
  expect((await world.mail.find({ to: CLERK })).text).toContain('there is no agent "missing"');
});

test('a yes confirms unproven work, whatever the quote of that work says', async () => {
  const world = await startDesk({}, { trustedRelays: [] });
  const text = 'Refund order 1, but only after the parcel is back';
  await world.mail.send({ from: CLERK, to: SUPPORT, subject: 'A refund', text });
  await world.mail.reply(await world.mail.find({ to: CLERK, subject: /^Please confirm/ }), 'yes');
  expect(await world.threadsOf('person:clerk')).toMatchObject([{ goal: `A refund\n\n${text}` }]);
});
