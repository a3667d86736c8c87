import { parseConfig } from '@outerloop/sdk';
import { expect, onTestFinished, test } from 'vitest';
import { startRedis } from '../../../test/support/redis.ts';
import { LARGE, SMALL, startRouter } from '../../../test/support/router.ts';
import { useRedis } from '../../../test/support/system.ts';

const redis = useRedis();
const json = JSON.stringify;
const HEADERS = { authorization: 'Bearer token-of-shop', 'content-type': 'application/json' };
const nested = (depth) => `{"text":"x","data":${'['.repeat(depth)}${']'.repeat(depth)}}`;
const withFile = (content) => json({ ...SMALL, files: [{ name: 'a', content }] });

const post = (url, body, headers = {}, path = '/v1/threads') =>
  fetch(url + path, { method: 'POST', headers: { ...HEADERS, ...headers }, body });

test('each bad request is refused with its field and cause, and stores nothing', async () => {
  const { as, url } = await startRouter(redis);
  const cases = [
    [400, /^body: not valid JSON/, '{"text": '],
    [400, /^body: must be a JSON object/, '["text"]'],
    [400, /^text: is required/, ''],
    [400, /^text: is empty/, json({ text: ' \n' })],
    [400, /^text: must be text$/, json({ text: 5 })],
    [400, /^"agnet": no such field. The fields are: text, data, files, agent, /, json({ text: 'x', agnet: 'refunds' })],
    [400, /^agent: there is no agent "nobody".*refunds/, json({ text: 'x', agent: 'nobody' })],
    [400, /^data: nested deeper than the limit of 64/, nested(65)],
    [400, /^data: nested deeper/, nested(200_000)],
    [413, /^body: too many values/, nested(3_000_000)],
    [413, /^text: longer than the limit of 200000/, json({ text: '"\\'.repeat(2_000_000) })],
    [413, /^data: larger than the limit of 1048576/, json({ text: 'x', data: '退'.repeat(400_000) })],
    [400, /^files.0.content: must be base64/, withFile('a,b\n1,2')],
    [400, /^Idempotency-Key: longer/, json(SMALL), { 'idempotency-key': 'k'.repeat(256) }],
    [
      415,
      /^Content-Type: must be application\/json/,
      'text=x',
      { 'content-type': 'application/x-www-form-urlencoded' },
    ],
    [401, /^Authorization: no person or system/, json(SMALL), { authorization: 'Bearer wrong' }],
    [401, /^Authorization: send/, '{', { authorization: '' }],
    [400, /^wait: must be a number of seconds from 0 to 60/, json(SMALL), {}, '/v1/threads?wait=soon'],
    [403, /^callback: this address is not in systems.shop/, json({ ...SMALL, callback: 'http://127.0.0.1:1/' })],
    [404, /no request/, json({}), { authorization: 'Bearer token-of-lead' }, '/v1/requests/nothing/answer'],
  ];
  for (const [status, detail, ...request] of cases) {
    const response = await post(url, ...request);
    expect(response.headers.get('content-type')).toContain('application/problem+json');
    expect(await response.json()).toMatchObject({ status, detail: expect.stringMatching(detail) });
  }
  expect((await as('admin').threads()).threads).toEqual([]);
});

test('a wrong value is told what the field takes', async () => {
  const { url } = await startRouter(redis);
  const headers = { ...HEADERS, authorization: 'Bearer token-of-admin' };
  for (const [path, detail, body] of [
    [
      'threads?phase=open',
      'phase: must be one of planning, acting, observing, waiting, done, failed, cancelled, active',
    ],
    ['threads?limit=all', 'limit: must be a number'],
    ['threads?limit=1.5', 'limit: must be a whole number'],
    ['threads?limit=0', 'limit: must be at least 1'],
    ['threads?limit=201', 'limit: must be at most 200'],
    ['requests?page=2', '"page": no such field. The fields are: limit, cursor.'],
    ['audit?format=xlsx', 'format: must be one of jsonl, csv'],
    ['agents/refunds/metrics?range=1y', 'range: must be one of 24h, 7d, 30d'],
    ['attention', 'action: must be one of retry, cancel, dismiss; threads: is empty', { action: 'x', threads: [] }],
    ['attention', 'threads: must be a list', { action: 'retry', threads: 'a' }],
    ['threads', 'agent: longer than the limit of 64 characters', { text: 'x', agent: 'a'.repeat(65) }],
    ['threads', 'files.0.content: is required', { text: 'x', files: [{ name: 'a' }] }],
  ]) {
    const response = await fetch(`${url}/v1/${path}`, { headers, ...(body && { method: 'POST', body: json(body) }) });
    expect(await response.json()).toMatchObject({ status: 400, detail });
  }
});

test('an unknown decision is told those that this request takes, and only if the request is theirs', async () => {
  const { as, ran } = await startRouter(redis);
  const [{ id }] = (await as('shop').start(LARGE, { wait: 20 })).requests;
  const message = 'decision: this request takes one of approve, reject, edit.';
  for (const decision of ['yes', 'Approve', '', 'happened', undefined])
    await expect(as('lead').answer(id, { decision })).rejects.toMatchObject({ status: 400, message });
  await expect(as('clerk').answer(id, { decision: 'yes' })).rejects.toMatchObject({ status: 403 });
  expect(ran).toEqual([]);
});

test('what users really bring is within the limits', async () => {
  const { as, url } = await startRouter(redis);
  const sheet = { name: 'claims.csv', content: '2027-01-04,"Taxi, airport",42.50,USD\n'.repeat(50_000) };
  const receipts = Array.from({ length: 100 }, (_, n) => ({ name: `${n}.jpg`, content: Buffer.alloc(20_000, n) }));
  expect((await as('shop').start({ ...SMALL, files: [sheet, ...receipts] })).files).toHaveLength(101);
  for (const body of [
    nested(64),
    `\ufeff${json(SMALL)}`,
    json({ text: 'x', agent: null, data: null, callback: null }),
  ]) {
    expect((await post(url, body)).status).toBe(201);
  }
});

test('a traceparent header becomes the trace, and a malformed one is passed over', async () => {
  const { as, url } = await startRouter(redis);
  const traceId = '4bf92f3577b34da6a3ce929d0e0e4736';
  const traceOf = async (traceparent) => {
    const { id } = await (await post(url, json(SMALL), { traceparent })).json();
    return (await as('shop').events(id))[0].traceId;
  };
  expect(await traceOf(`00-${traceId}-00f067aa0ba902b7-01`)).toBe(traceId);
  expect(await traceOf(`00-${'0'.repeat(32)}-00f067aa0ba902b7-01`)).toMatch(/^(?!0+$)[\da-f]{32}$/);
});

test('while Redis is down callers get 503, and afterwards they are served again', async () => {
  const own = await startRedis();
  onTestFinished(own.stop);
  const webhooks = { events: { from: 'cloudevents', secret: 'token-of-events', on: { '*': 'refunds' } } };
  const { url } = await startRouter(own, { webhooks });
  const event = { authorization: 'Bearer token-of-events', 'content-type': 'application/cloudevents+json' };
  const statuses = async () => [
    (await post(url, json(SMALL))).status,
    (await post(url, json({ specversion: '1.0', id: '1', source: 's', type: 't' }), event, '/v1/webhooks/events'))
      .status,
  ];
  await own.kill();
  expect(await statuses()).toEqual([503, 503]);
  await own.restart();
  await expect.poll(statuses).toEqual([201, 200]);
});

test.each([
  [{ webhooks: { a: { from: 'gitlab', on: {} } } }, /webhooks.a.from/],
  [{ webhooks: { a: { from: 'github', on: { push: 7 } } } }, /webhooks.a.on.push: must be an agent's name/],
  [{ webhooks: { a: { from: 'standard', secret: 'not base64!', on: {} } } }, /webhooks.a.secret: must be "whsec_"/],
  [{ webhooks: { a: { from: 'jira', comments: {}, on: {} } } }, /webhooks.a.comments.url/],
  [{ systems: { a: { callbacks: { allow: ['ftp://example.com'] } } } }, /systems.a.callbacks.allow.0/],
])('a mistake in the config is named: %j', (config, message) => {
  expect(() => parseConfig(config)).toThrow(message);
});
