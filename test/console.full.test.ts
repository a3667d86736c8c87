import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer, request } from 'node:http';
import { setTimeout as sleep } from 'node:timers/promises';
import { notifier } from '@outerloop/notifier';
import { router, signInLink } from '@outerloop/router';
import { expect, onTestFinished, test, vi } from 'vitest';
import { PHONE, useBrowser } from './support/browser.ts';
import { email, startMail } from './support/mail.ts';
import { startModelServer } from './support/model-server.ts';
import { storeThreads } from './support/old-threads.ts';
import { freePort } from './support/ports.ts';
import { refundsAgent, people as staff } from './support/refunds.ts';
import { LARGE, SMALL, startRouter } from './support/router.ts';
import { useRedis } from './support/system.ts';

const redis = useRedis();
const open = useBrowser();
const wait = 20;
const people = { ...staff, lead: { ...staff.lead, email: 'lead@example.com' } };

const press = (within, name) => within.getByRole('button', { name, exact: true }).click();
const sees = (within, text) => within.getByText(text).first().waitFor();

async function signIn(url, name, place = '/') {
  const page = await open(`${url}/#${place}`);
  await press(page, 'Use a token instead');
  await page.getByLabel('Token', { exact: true }).fill(`token-of-${name}`);
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Sign out' }).waitFor();
  return page;
}

/** A proxy that serves a port under `/ops`, and nothing else. */
async function behindPrefix(port) {
  const proxy = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith('/ops')) return outgoing.writeHead(404).end();
    const onward = request({ host: '127.0.0.1', port, path: url.slice(4) || '/', method, headers }, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void proxy.close().closeAllConnections());
  return `http://127.0.0.1:${proxy.address().port}/ops`;
}

test("on a phone, behind a path prefix, a mail's link survives the sign-in and a scanner, and ends in a yes", async () => {
  const [mail, port] = [await startMail(), await freePort()];
  const env = { ...mail.env, PORT: String(port), PUBLIC_URL: await behindPrefix(port) };
  const { as, ran, logs } = await startRouter(redis, { people, email }, { services: [router, notifier], env });
  const { id } = await as('shop').start(LARGE, { wait });
  const linkIn = async (kind) => /http\S+/.exec((await mail.find({ to: 'lead@example.com', kind })).text)[0];

  const page = await open((await linkIn('request')).replace('/#', '#'), PHONE);
  await page.getByLabel('Email address').fill('lead@example.com');
  await press(page, 'Send me a link');
  const link = await linkIn('notice');
  const scanner = await open(link);
  await sees(scanner, 'This link works once');

  await page.goto(link);
  await press(page, 'Sign in');
  await page.getByRole('heading', { name: 'Refund 90 USD on order 1' }).waitFor();
  await sees(page.getByRole('region', { name: 'Evidence' }), '500000');
  expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(PHONE.viewport.width);
  await press(page, 'Approve');
  await sees(page, 'The refund succeeded.');
  expect(ran).toEqual([LARGE.data]);
  expect(await as('shop').events(id)).toContainEqual(
    expect.objectContaining({ type: 'human_approved', channel: 'console', proof: 'link' }),
  );

  await press(scanner, 'Sign in');
  await sees(scanner, 'already used');
  expect(logs.join()).not.toContain(/sign-in\/(\w+)/.exec(link)[1]);
});

test('an edit is checked, opens a new request, and only the new arguments run', async () => {
  const { as, url, ran } = await startRouter(redis);
  await as('shop').start(LARGE, { wait });
  const page = await signIn(url, 'lead');
  await page.getByRole('link', { name: /Refund 90 USD/ }).click();
  await press(page, 'Edit');
  await page.getByLabel('cents').fill('-1');
  await press(page, 'Propose these arguments');
  await sees(page.getByRole('dialog').getByRole('alert'), /cents/);
  await page.getByLabel('cents').fill('7000');
  await press(page, 'Propose these arguments');
  await page.getByRole('heading', { name: 'Refund 70 USD on order 1' }).waitFor();
  expect(ran).toEqual([]);
  await press(page, 'Approve');
  await sees(page, 'The refund succeeded.');
  expect(ran).toEqual([{ order: '1', cents: 7_000 }]);
});

test('a thread is started, followed live, read as the model saw it, forked and charted', async () => {
  const markup = '<img src=x onerror=alert(1)>';
  const model = await startModelServer(({ prompt }) =>
    model.requests.length === 1
      ? { intent: 'refund', input: LARGE.data }
      : { intent: 'done', input: { summary: prompt.includes('Be brief.') ? 'Brief.' : markup } },
  );
  const { as, url } = await startRouter(redis, {}, { env: model.env });
  const page = await signIn(url, 'admin', '/threads');
  await press(page, 'New thread');
  await page.getByLabel('What should be done?').fill(`refund order 1 ${markup}`);
  await page.getByRole('dialog').getByLabel('Agent').selectOption('refunds');
  await page
    .locator('input[type=file]')
    .setInputFiles({ name: '收据.bin', mimeType: 'image/png', buffer: Buffer.from([0, 255, 7]) });
  await press(page, 'Start');
  const timeline = page.getByRole('region', { name: 'Timeline' });
  await sees(timeline, 'Asked finance to approve');
  await sees(timeline, 'Gate: ask');

  const [{ id, requests, files }] = (await as('admin').threads()).threads;
  expect([...(await as('admin').file(id, files[0].hash))]).toEqual([0, 255, 7]);
  // Without its polling, the page can hear only from the stream.
  await page.addInitScript('window.setInterval = () => 0');
  await page.reload();
  await sees(timeline, 'Gate: ask');
  await as('lead').answer(requests[0].id, { decision: 'approve' });
  for (const text of ['lead approved', 'refund returned', /^Done$/]) await sees(timeline, text);
  await sees(page.getByRole('status'), markup);
  expect(await page.locator('main img').count()).toBe(0);

  await timeline.getByRole('button', { name: 'Context' }).last().click();
  expect(await page.getByRole('dialog').locator('pre').last().textContent()).toBe(model.requests[1].context);
  await page.keyboard.press('Escape');
  await press(page, 'Fork');
  await press(page, 'Back');
  expect(await page.locator(':focus').innerText()).toBe('Fork');
  await timeline.getByRole('button', { name: 'Context' }).last().click();
  await press(page, 'Fork and decide again');
  await page.getByLabel('Prompt').fill('Be brief.');
  await press(page.getByRole('dialog'), 'Fork');
  await sees(timeline, 'admin forked the thread here');
  await sees(page.getByRole('status'), 'Brief.');

  await page.goto(`${url}/#/agents/refunds`);
  await sees(page.getByRole('region', { name: 'Task success' }), '100%');
  expect(await page.getByLabel('Prompt version').locator('option').count()).toBe(3);
});

test.each([
  ['Stop', 'Stop refunds', 'Resume'],
  ['Stop all', 'Stop all', 'Resume all'],
])('"%s" holds an effect until it is resumed', async (stop, confirm, resume) => {
  const { as, url, ran } = await startRouter(redis);
  const page = await signIn(url, 'admin', '/agents');
  await press(page, stop);
  await press(page.getByRole('dialog'), confirm);
  await sees(page.getByRole('alert'), 'No new effect starts');
  expect(await as('shop').start(SMALL, { wait })).toMatchObject({ waitingOn: { on: 'stop_switch' } });
  expect(ran).toEqual([]);
  await press(page, resume);
  await expect.poll(() => ran).toEqual([SMALL.data]);
});

test('failed threads are retried many at once', async () => {
  const { as, url } = await startRouter(redis, { agents: [refundsAgent({ budget: { steps: 2 } }).agent] });
  const failed = await Promise.all([1, 2].map(() => as('shop').start(SMALL, { wait })));
  const page = await signIn(url, 'admin', '/attention');
  await page.getByLabel('Select all: Failed threads').check();
  await press(page, 'Retry');
  await sees(page, 'Retried 2.');
  await sees(page, 'All clear');
  const forks = (await as('admin').threads({ requester: 'admin' })).threads;
  expect(forks.map(({ forkOf }) => forkOf).sort()).toEqual(failed.map(({ id }) => id).sort());
});

test('needs attention names a missing notifier, and how to answer an unknown outcome', async () => {
  const agents = [refundsAgent({ tool: { run: () => Promise.reject(new Error('socket hang up')) } }).agent];
  const { as, url } = await startRouter(redis, { agents, people, email });
  const { requests } = await as('shop').start(SMALL, { wait });
  const page = await signIn(url, 'admin', '/attention');
  await sees(page, 'No notifier is running');
  await sees(page, 'outerloop start notifier');
  await sees(page, 'until a person answers it');
  await sees(page, `outerloop answer ${requests[0].id}`);
});

test('a retired agent is marked in both languages, offered for no new thread, and its threads are cancelled', async () => {
  const { url, as, runtime } = await startRouter(redis);
  await runtime.agents.register(refundsAgent({ name: 'old' }).agent);
  const { id } = await as('shop').start({ ...SMALL, agent: 'old' });
  await as('admin').retireAgent('old');

  const page = await signIn(url, 'admin', '/agents');
  await sees(page.getByRole('region', { name: 'old' }), 'Retired');
  await press(page, '中文');
  await sees(page.getByRole('region', { name: 'old' }), '已停用');
  await press(page, 'English');
  await page.goto(`${url}/#/threads/${id}`);
  await sees(page, 'Its agent is retired');
  await page.goto(`${url}/#/attention`);
  await page.getByLabel('Select all: Unfinished threads of retired agents').check();
  await press(page, 'Cancel threads');
  await press(page.getByRole('dialog'), 'Cancel threads');
  await sees(page, 'All clear');
  await page.goto(`${url}/#/threads`);
  const choices = (within) => within.getByLabel('Agent', { exact: true }).locator('option').allTextContents();
  await expect.poll(() => choices(page)).toContain('old (retired)');
  await press(page, 'New thread');
  await expect.poll(async () => (await choices(page.getByRole('dialog'))).slice(1)).toEqual(['refunds']);
});

test('an approver sees what the requester sent: data, files and later messages', async () => {
  const { as, url } = await startRouter(redis);
  const [data, files] = [{ ...LARGE.data, ticket: 'T-77' }, [{ name: 'receipt.txt', content: 'Paid.' }]];
  const { id, requests } = await as('shop').start({ ...LARGE, data, files }, { wait });
  await as('shop').message(id, { text: 'The customer has withdrawn this.' });
  const page = await signIn(url, 'lead', `/requests/${requests[0].id}`);
  const evidence = page.getByRole('region', { name: 'Evidence' });
  for (const text of ['T-77', 'has withdrawn']) await sees(evidence, text);
  const [download] = await Promise.all([page.waitForEvent('download'), evidence.getByText('receipt.txt').click()]);
  expect(readFileSync(await download.path(), 'utf8')).toBe('Paid.');
});

test('a long search says that it is still looking, and goes on by itself', async () => {
  const { host, url } = await startRouter(redis);
  const describe = (n) => ({ at: Date.UTC(2026, 0, 1) + n * 1_000, agent: 'refunds', text: n ? 'hay' : 'the needle' });
  await storeThreads(host.store, 10_000, describe);
  const page = await signIn(url, 'admin', '/threads');
  const evaluate = host.redis.eval.bind(host.redis);
  vi.spyOn(host.redis, 'eval').mockImplementation((...call) => sleep(100).then(() => evaluate(...call)));
  const held = [];
  await page.route(/q=needle.*cursor=/, (route) => held.push(route));
  await page.getByRole('searchbox').first().fill('needle');
  await sees(page.getByRole('status'), 'Still looking');
  expect(await page.getByText('No thread matches').count()).toBe(0);
  await expect.poll(() => held.length).toBe(1);
  await page.route(/q=needle/, (route) => route.continue());
  await held[0].continue();
  await sees(page, 'the needle');
  await page.getByRole('status').waitFor({ state: 'detached' });
});

test('in Chinese, a request tells a requester who holds its role why they may not answer', async () => {
  const { as, host } = await startRouter(redis, {
    agents: [refundsAgent({ tool: { run: () => Promise.reject(new Error()) } }).agent],
  });
  const [own, unknown] = [await as('lead').start(LARGE, { wait }), await as('lead').start(SMALL, { wait })];
  const page = await open(`${await signInLink(host, 'lead')}/requests/${own.requests[0].id}`, { locale: 'zh-CN' });
  await press(page, '登录');
  await sees(page, '这是您发起的');
  await page.goto(page.url().replace(own.requests[0].id, unknown.requests[0].id));
  await page.getByRole('heading', { name: '此操作是否已发生？Refund 1 USD on order 2' }).waitFor();
});

test('a thread and its request say why nobody can answer, in both languages', async () => {
  const { as, host, url } = await startRouter(redis, { people: { lead: staff.lead } });
  const { id, requests } = await as('lead').start({ ...LARGE, data: { order: '1', cents: 200_000 } }, { wait });
  const english = await signIn(url, 'lead', `/threads/${id}`);
  await sees(english, 'It needs 2 with the role "finance", and the config has 1. A requester may not approve.');
  const chinese = await open(`${await signInLink(host, 'lead')}/requests/${requests[0].id}`, { locale: 'zh-CN' });
  await press(chinese, '登录');
  await sees(chinese, /需要 2 位“finance”角色的人员，配置中只有 1 位。 ?发起人不能批准自己的请求。/);
});

test("a person sees nothing of another's thread, and nothing at all once signed out", async () => {
  const { as, url } = await startRouter(redis);
  const { id } = await as('cfo').start(SMALL, { wait });
  const page = await signIn(url, 'clerk', `/threads/${id}`);
  await sees(page, 'that you may see');
  await page.getByRole('navigation').getByRole('link', { name: 'Threads' }).click();
  await sees(page, 'No threads yet');
  await press(page, 'Sign out');
  await sees(page, 'Sign in to Outerloop');
});

test("in Chinese and with only a keyboard, dev's link leads to the mailbox, where a reply approves", async () => {
  const { as, host, ran } = await startRouter(redis, { people }, { services: [router, notifier], dev: true });
  await as('shop').start(LARGE, { wait });
  const page = await open(await signInLink(host, 'admin'), { locale: 'zh-CN', colorScheme: 'dark' });
  const tabTo = async (target) => {
    await target.waitFor();
    await expect
      .poll(async () => (await target.evaluate((node) => node.matches(':focus'))) || page.keyboard.press('Tab'))
      .toBe(true);
  };
  const stops = [
    page.getByRole('button', { name: '登录' }),
    page.getByRole('link', { name: '邮箱' }),
    page.getByRole('link', { name: /Refund 90 USD/ }),
  ];
  for (const stop of stops) {
    await tabTo(stop);
    await page.keyboard.press('Enter');
  }
  await tabTo(page.getByLabel('以 lead@example.com 的身份回复'));
  await page.keyboard.type('同意');
  await tabTo(page.getByRole('button', { name: '发送' }));
  await page.keyboard.press('Enter');
  await expect.poll(() => ran).toEqual([LARGE.data]);
});
