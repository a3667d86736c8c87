import { createHmac } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, seeded } from '../../../test/support/properties.ts';
import { overHttp } from '../src/slack/transports.ts';

test("Slack's request is taken only with the body, time and signature that belong together", async () => {
  const taken = [];
  const handle = overHttp('secret', async (payload) => void taken.push(payload));
  const [body, time] = [Buffer.from('{"text":"同意"}'), Buffer.from(String(Math.floor(Date.now() / 1000)))];
  const signature = Buffer.from(`v0=${createHmac('sha256', 'secret').update(`v0:${time}:${body}`).digest('hex')}`);
  const send = (sent) =>
    handle({
      body: sent.body,
      headers: { 'x-slack-request-timestamp': sent.time, 'x-slack-signature': sent.signature },
    });
  const whole = { body, time, signature };
  const changes = Object.entries(whole).map(([part, bytes]) => fc.record({ [part]: damaged(bytes) }));
  const property = fc.asyncProperty(fc.oneof(...changes), async (change) => {
    expect(await send({ ...whole, ...change })).toMatchObject({ status: 401 });
  });
  await send(whole);
  await fc.assert(property, seeded());
  expect(taken).toEqual([{ text: '同意' }]);
});
