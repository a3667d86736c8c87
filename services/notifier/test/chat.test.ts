import { rmSync } from 'node:fs';
import { archiveEnded } from '@outerloop/archive';
import { plainText, Undeliverable } from '@outerloop/sdk';
import { expect, test } from 'vitest';
import { folder } from '../../../packages/archive/test/stories.ts';
import { freePort } from '../../../test/support/ports.ts';
import { useRedis } from '../../../test/support/system.ts';
import { expectUndecided, LEAD, people, startWorld } from './world.ts';

const redis = useRedis();

/** A channel such as a user would write, which keeps what it is given. */
function ownChannel(name, traits, connection = {}) {
  const [sent, updated, hosts] = [[], [], []];
  let count = 0;
  const send = async (to, message) => {
    if (to.address === 'gone') throw new Undeliverable('No such user.');
    const ref = sent.push({ ...to, ...message, began: `card-${sent.length + 1}`, all: plainText(message) });
    return { ref, conversation: traits.threads ? `card-${ref}` : undefined };
  };
  const update = traits.buttons && (async (ref, message) => void updated.push({ ref, ...message }));
  const receive = (inbound) => hosts[count % hosts.length].receive({ id: String(count++), ...inbound });
  return {
    channel: {
      name,
      ...traits,
      open: (host) => hosts.push(host) && { send, update: update || undefined, ...connection },
    },
    sent,
    updated,
    click: (from, { value }, text) => receive({ type: 'click', from, value, text }),
    say: (from, text, more) => receive({ type: 'message', from, text, conversation: from, addressed: true, ...more }),
    async find(address, kind = 'request', nth = 1) {
      const found = () => sent.filter((each) => each.address === address && each.kind === kind)[nth - 1];
      await expect.poll(found, { interval: 10 }).toBeDefined();
      return found();
    },
  };
}

const codeOf = ({ instructions }) => /code (\w{6})/.exec(instructions)[1];

async function startChat({ agent, traits, lead, connection, archive } = {}) {
  const cards = ownChannel('cards', { buttons: true, threads: true, ...traits }, connection);
  const texts = ownChannel('texts', { maxBytes: 600 });
  const everyone = {
    lead: { ...people.lead, channels: { cards: 'U-lead', texts: '+1' }, prefer: 'cards', ...lead },
    cfo: { roles: ['finance'], channels: { texts: '+2' } },
    clerk: { channels: { cards: 'U-clerk', texts: '+3' } },
  };
  const world = await startWorld(redis, {
    agent,
    config: { people: everyone, channels: [cards.channel, texts.channel], archive },
  });
  return Object.assign(world, { cards, texts });
}

test('a bystander’s click is refused, an approver’s decides, and the card and the others follow', async () => {
  const world = await startChat();
  const { cards, texts } = world;
  const request = await world.ask();
  const card = await cards.find('U-lead');
  const [approve, reject] = card.buttons;
  expect(await cards.click('U-stranger', approve)).toMatchObject({
    outcome: 'refused',
    reply: expect.stringContaining('not one of'),
  });
  expect(await cards.click('U-clerk', approve)).toMatchObject({
    outcome: 'refused',
    reply: expect.stringContaining('finance'),
  });
  expect(await cards.click('U-lead', { value: 'nonsense' })).toMatchObject({ outcome: 'refused' });
  expect(await cards.say('U-lead', 'ok if it is small', { conversation: card.began })).toMatchObject({
    outcome: 'unclear',
  });
  expect(await cards.say('U-lead', 'ok')).toMatchObject({ outcome: 'refused' });
  await expectUndecided(world, request);

  const text = await texts.find('+2');
  expect(await cards.click('U-lead', reject, 'Paid already')).toEqual({ outcome: 'answered' });
  expect(await cards.find('U-lead', 'result')).toMatchObject({ conversation: card.began });
  expect(await cards.find('U-lead', 'receipt')).toMatchObject({ conversation: card.began });
  expect(cards.updated).toMatchObject([{ title: 'Rejected by lead: Refund 90 USD on order 1' }]);
  expect((await texts.find('+2', 'settled')).all).toContain('Paid already');
  expect((await texts.say('+2', `yes ${codeOf(text)}`)).reply).toContain('Rejected by lead');
  expect(world.mail.mails).toEqual([]);
});

test('without threads a yes needs the person’s own code, and guesses are limited', async () => {
  const world = await startChat({ lead: { prefer: 'texts' } });
  const { texts } = world;
  const [one, other] = [await world.ask(), await world.ask()];
  await texts.find('+2', 'request', 2);
  const codeFor = ({ id }) => codeOf(texts.sent.find(({ address, requestId }) => address === '+2' && requestId === id));
  expect((await texts.say('+2', 'yes')).reply).toContain('keep its code');
  expect((await texts.say('+2', `yes ${codeFor(one)} ${codeFor(other)}`)).outcome).toBe('unclear');
  expect((await texts.say('+3', `yes ${codeFor(one)}`)).outcome).toBe('refused');
  for (let guess = 0; guess < 10; guess++) await texts.say('+1', 'yes Z9Z9Z9');
  expect((await texts.say('+1', `yes ${codeOf(await texts.find('+1'))}`)).reply).toContain('limit');
  await expectUndecided(world, one);

  expect((await texts.say('+2', `同意${codeFor(one).toLowerCase()}`)).outcome).toBe('answered');
  expect([(await one.state()).status, (await other.state()).status]).toEqual(['approved', 'open']);
  expect(JSON.stringify((await one.thread()).events).toUpperCase()).not.toContain(codeFor(one));
});

test('a message is cut to fit, and takes no answer where the arguments do not', async () => {
  const world = await startChat({ agent: { tool: { title: () => 'Refund' } } });
  await world.ask(9_000, { text: '很长的请求'.repeat(200) });
  const cut = await world.texts.find('+2');
  expect(cut.all).toMatch(/cents: 9000[\s\S]*Put the code/);
  await world.ask(9_000, { data: { order: '9'.repeat(700), cents: 9_000 } });
  const linkOnly = await world.texts.find('+2', 'request', 2);
  expect(linkOnly.instructions).toBe('This is too long to show here in full. Answer it at the link.');
  for (const { all } of [cut, linkOnly]) expect(Buffer.byteLength(all)).toBeLessThanOrEqual(600);
});

test('an urgent request goes out on every channel, and any other moves on from a dead address', async () => {
  const policy = ({ input }) => ({ ask: 'finance', urgent: input.cents > 9_000 });
  const world = await startChat({ agent: { tool: { policy } }, lead: { channels: { cards: 'gone', texts: '+1' } } });
  await (await world.ask()).mailTo(LEAD);
  const urgent = await world.ask(10_000);
  await urgent.mailTo(LEAD);
  expect(await world.texts.find('+1')).toMatchObject({ requestId: urgent.id });
});

test('a mention starts one thread, in whose conversation come the question, the follow-up and the result', async () => {
  const playbook = ({ actions }) =>
    actions.length === 0
      ? { intent: 'request_human_input', input: { question: 'Which order?' } }
      : actions.length === 1
        ? { intent: 'refund', input: { order: actions[0].result.answer, cents: 9_000 } }
        : { intent: 'done', input: { summary: 'Refunded.' } };
  const world = await startChat({ agent: { playbook }, traits: { intake: { agent: 'refunds' } } });
  const { cards } = world;
  const here = { conversation: 'room-1' };
  const files = async () => [{ name: 'photo.png', content: new Uint8Array([1]) }];
  expect((await cards.say('U-stranger', 'Refund me', here)).outcome).toBe('refused');
  expect((await cards.say('U-clerk', 'Nice weather', { ...here, addressed: false })).outcome).toBe('ignored');
  const mention = () => cards.say('U-clerk', 'Refund an order', { ...here, id: 'm1', files });
  await Promise.all([mention(), mention()]);

  const question = await cards.find('U-clerk');
  expect(question).toMatchObject(here);
  await world.quiet();
  expect((await cards.say('U-clerk', '1042', { ...here, addressed: false })).outcome).toBe('answered');
  const card = await cards.find('U-lead');
  expect((await cards.say('U-clerk', 'They are waiting', { ...here, addressed: false })).outcome).toBe('joined');
  expect((await cards.say('U-lead', 'approve', { ...here, addressed: false })).outcome).toBe('ignored');
  await cards.say('U-lead', 'approve', { conversation: card.began, addressed: false });
  expect(await cards.find('U-clerk', 'result')).toMatchObject(here);
  await mention();
  expect(await world.host.store.count('by:person:clerk')).toBe(1);
  expect(await world.runtime.threads.get(question.threadId)).toMatchObject({
    files: [{ name: 'photo.png' }],
    messages: [{ text: 'They are waiting' }],
  });
  expect(world.ran).toEqual([{ order: '1042', cents: 9_000 }]);
});

test('a channel gets the exact bytes and the public address, and one notifier at a time listens', async () => {
  const listeners = { now: 0, most: 0, ever: 0 };
  const listen = async (signal) => {
    listeners.ever++;
    listeners.most = Math.max(listeners.most, ++listeners.now);
    await new Promise((resolve) => signal.addEventListener('abort', resolve));
    listeners.now--;
  };
  const handle = async ({ url, body }) => ({ status: 201, body: `${url} ${body}` });
  const world = await startChat({ connection: { listen, handle } });
  await expect.poll(() => listeners.now).toBe(1);
  const copy = await world.copy({ env: { SMTP_LISTEN: '', PUBLIC_URL: 'https://example.com/ops' } });
  const post = { method: 'POST', body: '{ "a":  1', headers: { 'content-type': 'application/json' } };
  expect(await (await fetch(`${copy.url}/v1/channels/cards?x=1`, post)).text()).toBe(
    'https://example.com/ops/v1/channels/cards?x=1 { "a":  1',
  );
  await world.stop();
  await expect.poll(() => listeners).toEqual({ now: 1, most: 1, ever: 2 });
});

test('fifty answers at once, over three channels and three notifiers, give one decision and one effect', async () => {
  const cards = ownChannel('cards', { buttons: true, threads: true });
  const texts = ownChannel('texts', {});
  const ids = Array.from({ length: 50 }, (_, index) => `p${index}`);
  const contact = (id, index) =>
    [{ email: `${id}@example.com` }, { channels: { cards: id } }, { channels: { texts: id } }][index % 3];
  const everyone = Object.fromEntries(ids.map((id, index) => [id, { roles: ['finance'], ...contact(id, index) }]));
  const world = await startWorld(redis, { config: { people: everyone, channels: [cards.channel, texts.channel] } });
  for (const _ of [2, 3]) await world.copy({ env: { SMTP_LISTEN: `127.0.0.1:${await freePort()}` } });
  const request = await world.ask();

  const answers = await Promise.all(
    ids.map(async (id, index) => {
      const got = await [() => request.mailTo(`${id}@example.com`), () => cards.find(id), () => texts.find(id)][
        index % 3
      ]();
      return [
        () => world.mail.reply(got, 'approve'),
        () => cards.click(id, got.buttons[0]),
        () => texts.say(id, `ok ${codeOf(got)}`),
      ][index % 3];
    }),
  );
  const replies = await Promise.all(answers.map((answer) => answer()));
  await request.ended();
  const [{ person }, ...more] = await request.events('human_approved');
  expect(more).toEqual([]);
  expect(world.ran).toHaveLength(1);
  const late = new RegExp(`Approved by ${person}\\. It was already settled`);
  await expect
    .poll(() => replies.filter(({ reply }) => late.test(reply)).length + world.mail.matching({ text: late }).length)
    .toBe(49);
  expect(world.mail.matching({ kind: 'request' })).toHaveLength(17);
});

test.each([
  ['an admin', 'admin'],
  ['another approver, where the admin has only mail,', 'cfo'],
])('with no SMTP_URL, %s learns in chat that an approver has not been mailed', async (_, person) => {
  const cards = ownChannel('cards', { buttons: true, threads: true });
  const inChat = { roles: people[person].roles, channels: { cards: 'U-1' } };
  const world = await startWorld(redis, {
    config: { people: { lead: people.lead, admin: people.admin, [person]: inChat }, channels: [cards.channel] },
    env: { SMTP_URL: '' },
  });
  await world.ask();
  expect((await cards.find('U-1', 'notice')).all).toMatch(/delivered to lead by email.*SMTP_URL/s);
});

test('while the archive is away, an answer counts even if another of its words looks like a code', async () => {
  const to = folder();
  const world = await startChat({ archive: { to } });
  const request = await world.ask();
  const code = codeOf(await world.texts.find('+2'));
  await world.host.store.raiseNewest(1);
  rmSync(to, { recursive: true });
  await world.texts.say('+2', `${code} reject: it was paid under A2B3C4`);
  expect((await request.state()).status).toBe('rejected');
});

test('a conversation that has moved on to a live thread stays in Redis when its earlier thread is archived', async () => {
  const to = folder();
  const playbook = ({ goal }) =>
    goal.includes('first')
      ? { intent: 'done', input: { summary: 'Dealt with.' } }
      : { intent: 'request_human_input', input: { question: 'Which order?' } };
  const world = await startChat({ archive: { to }, agent: { playbook }, traits: { intake: { agent: 'refunds' } } });
  await world.cards.say('U-clerk', 'Look at the first order.');
  await world.cards.find('U-clerk', 'result');
  await world.cards.say('U-clerk', 'Refund another order.');
  await world.cards.find('U-clerk');
  const archive = () => archiveEnded(world.host.store, { agents: ['refunds'], afterMs: -1_000 });
  await expect.poll(archive, { interval: 10 }).toBe(1);
  rmSync(to, { recursive: true });
  expect((await world.cards.say('U-clerk', 'Order 7.')).outcome).toBe('answered');
});
