import { DAY_MS, MINUTE_MS } from '@outerloop/core';
import { signInLink } from '@outerloop/router';
import { unseal } from '@outerloop/service';
import { expect, test } from 'vitest';
import { people } from '../../../test/support/refunds.ts';
import { LARGE, noticesOf, startRouter } from '../../../test/support/router.ts';
import { SECRET, useRedis } from '../../../test/support/system.ts';

const redis = useRedis();
const lead = { ...people.lead, email: 'Lead@example.com' };
const start = (options) => startRouter(redis, { people: { ...people, lead } }, options);

const call = ({ url }, method, path, headers = {}, body = undefined) =>
  fetch(`${url}/v1${path}`, {
    method,
    headers: { ...(body && { 'content-type': 'application/json' }), ...headers },
    body: JSON.stringify(body),
  });
const signIn = (system, body) => call(system, 'POST', '/session', {}, body);
const sessionOf = (response) => ({ cookie: response.headers.get('set-cookie').split(';')[0] });
const secretIn = (text) => /#\/sign-in\/(\w+)/.exec(text)[1];

test('a mailed link signs in once, leads on to its page, and is in no log or queue', async () => {
  const system = await start();
  const ask = (email) => call(system, 'POST', '/sign-in-links', {}, { email, next: '/requests/abc-1' });
  expect([(await ask('nobody@example.com')).status, (await ask(' lead@EXAMPLE.com')).status]).toEqual([204, 204]);
  await expect.poll(() => noticesOf(system)).toMatchObject([{ to: { person: 'lead' } }]);
  const [queued] = await noticesOf(system);
  const text = unseal([SECRET], queued.text);
  const link = secretIn(text);
  expect(JSON.stringify(queued)).not.toContain(link);
  expect(text).toContain(`${system.url}/#/sign-in/${link}/requests/abc-1`);

  expect((await call(system, 'GET', '/me', { authorization: `Bearer ${link}` })).status).toBe(401);
  const tries = await Promise.all([1, 2, 3].map(() => signIn(system, { link })));
  expect(tries.map(({ status }) => status).sort()).toEqual([204, 401, 401]);
  const session = sessionOf(tries.find(({ ok }) => ok));
  expect(await (await call(system, 'GET', '/me', session)).json()).toMatchObject({ id: 'lead', roles: ['finance'] });
  for (const secret of [link, session.cookie.split('=')[1]]) expect(system.logs.join()).not.toContain(secret);
});

/** Redis ends passes by its own clock, so time is moved on by taking it from their expiry. */
async function letPass({ host, config }, ms) {
  for (const key of await host.redis.keys(`${config.prefix}:sign-in:*`)) {
    const leftMs = await host.redis.pttl(key);
    if (leftMs > 0) await host.redis.pexpire(key, leftMs - ms);
  }
}

test.each([
  ['just under 15 minutes', 15 * MINUTE_MS - 20_000, 204],
  ['15 minutes', 15 * MINUTE_MS, 401],
])('a mailed link that is %s old', async (_, ageMs, status) => {
  const system = await start();
  await call(system, 'POST', '/sign-in-links', {}, { email: lead.email });
  await expect.poll(() => noticesOf(system)).toHaveLength(1);
  const [queued] = await noticesOf(system);
  await letPass(system, ageMs);
  expect((await signIn(system, { link: secretIn(unseal([SECRET], queued.text)) })).status).toBe(status);
});

test('a session ends after 7 days, however lately it was used', async () => {
  const system = await start();
  const response = await signIn(system, { token: 'token-of-lead' });
  const status = async () => (await call(system, 'GET', '/me', sessionOf(response))).status;
  expect(response.headers.get('set-cookie')).toContain('Max-Age=604800;');
  await letPass(system, 7 * DAY_MS - 20_000);
  expect(await status()).toBe(200);
  await letPass(system, 20_000);
  expect(await status()).toBe(401);
});

test('links are limited alike for known and unknown addresses, and lead only into the console', async () => {
  const system = await start();
  for (const email of ['lead@example.com', 'nobody@example.com']) {
    const statuses = [];
    for (let n = 0; n < 6; n++) statuses.push((await call(system, 'POST', '/sign-in-links', {}, { email })).status);
    expect(statuses).toEqual([204, 204, 204, 204, 204, 429]);
  }
  const elsewhere = { email: 'cfo@example.com', next: '/threads or go to example.org' };
  expect((await call(system, 'POST', '/sign-in-links', {}, elsewhere)).status).toBe(400);
});

test("only a person's token gives a session, in a cookie that scripts and other sites cannot use", async () => {
  const system = await start({ env: { PUBLIC_URL: 'https://example.com/outerloop' } });
  for (const token of ['token-of-shop', 'wrong']) expect((await signIn(system, { token })).status).toBe(401);
  const response = await signIn(system, { token: 'token-of-lead' });
  expect(response.headers.get('set-cookie')).toMatch(/; HttpOnly; Secure; SameSite=Strict$/);

  const { id, requests } = await system.as('shop').start(LARGE, { wait: 20 });
  const approve = (headers) =>
    call(
      system,
      'POST',
      `/requests/${requests[0].id}/answer?wait=20`,
      { ...sessionOf(response), ...headers },
      { decision: 'approve' },
    );
  expect((await approve({})).status).toBe(403);
  expect((await approve({ 'x-requested-with': 'x', 'sec-fetch-site': 'same-site' })).status).toBe(403);
  expect(system.ran).toEqual([]);
  expect((await approve({ 'x-requested-with': 'x', 'sec-fetch-site': 'same-origin' })).status).toBe(200);
  const answer = { type: 'human_approved', person: 'lead', channel: 'console', proof: 'token' };
  expect(await system.as('shop').events(id)).toContainEqual(expect.objectContaining(answer));

  await call(system, 'DELETE', '/session', sessionOf(response));
  expect((await call(system, 'GET', '/me', sessionOf(response))).status).toBe(401);
});

test.each([
  ['nothing changes', { lead }, 200, 200],
  ['their token changes', { lead: { ...lead, token: 'another' } }, 401, 200],
  ['their address changes', { lead: { ...lead, email: 'new@example.com' } }, 200, 401],
  ['they leave the config', {}, 401, 401],
])('when %s, a session lasts only if its proof still stands', async (_, later, byToken, byLink) => {
  const env = { PUBLIC_URL: 'http://example.com' };
  const first = await start({ env });
  const proofs = [{ token: 'token-of-lead' }, { link: secretIn(await signInLink(first.host, 'lead')) }];
  const sessions = await Promise.all(proofs.map(async (proof) => sessionOf(await signIn(first, proof))));
  const second = await startRouter(redis, { ...first.given, people: later }, { env });
  const replies = await Promise.all(sessions.map((session) => call(second, 'GET', '/me', session)));
  expect(replies.map(({ status }) => status)).toEqual([byToken, byLink]);
});

test("no route shows or changes another person's thread, by token or by session", async () => {
  const system = await start();
  const request = {
    ...LARGE,
    text: 'a private matter',
    requestedBy: 'clerk',
    files: [{ name: 'a.txt', content: 'private' }],
  };
  const { id, requests, files, seq } = await system.as('cfo').start(request, { wait: 20 });
  const session = sessionOf(await signIn(system, { token: 'token-of-clerk' }));
  const { paths } = await (await call(system, 'GET', '/openapi.json')).json();
  const bodies = {
    message: { text: 'more' },
    answer: { decision: 'approve' },
    dealWith: { action: 'cancel', threads: [id] },
  };
  const operations = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, { security }]) => !security)
      .map(([method, { operationId }]) => ({ path, method, operationId })),
  );
  expect(operations.length).toBeGreaterThan(20);

  for (const { path, method, operationId } of [...operations, { path: '/v1/threads?q=private', method: 'get' }]) {
    const values = { id: path.includes('requests') ? requests[0].id : id, hash: files[0].hash, name: 'refunds' };
    const filled = path.slice(3).replace(/{(\w+)}/g, (_, name) => values[name]);
    expect((await call(system, method.toUpperCase(), filled)).status, path).toBe(401);
    for (const headers of [{ authorization: 'Bearer token-of-clerk' }, { ...session, 'x-requested-with': 'x' }]) {
      const response = await call(system, method.toUpperCase(), filled, headers, bodies[operationId]);
      expect(await response.text(), path).not.toMatch(/private|Refund 90/);
      if (path.includes('{')) expect([403, 404], path).toContain(response.status);
    }
  }
  expect(await system.as('cfo').thread(id)).toMatchObject({ phase: 'waiting', seq });
});
