import { plainText } from '@outerloop/sdk';
import { expect, test } from 'vitest';
import { cardOf } from '../../packages/channels/src/wecom/messages.ts';
import { startBridge } from '../../packages/channels/test/stand-ins/bridge.ts';
import { startSlack } from '../../packages/channels/test/stand-ins/slack.ts';
import { startTwilio } from '../../packages/channels/test/stand-ins/twilio.ts';
import { startWeCom } from '../../packages/channels/test/stand-ins/wecom.ts';
import { startChat } from '../../packages/channels/test/world.ts';
import { useRedis } from '../support/system.ts';

const redis = useRedis();
const bytesOf = (message) => Buffer.byteLength(plainText(message));

/** Keeps each message that the vendor has taken. */
const watched = (start, sent, more) => async () => {
  const vendor = await start();
  const { open } = vendor.channel;
  const watch = async (host) => {
    const connection = await open(host);
    const send = async (to, message) => {
      const result = await connection.send(to, message);
      if (to.address === vendor.addressOf('lead')) sent.push(message);
      return result;
    };
    return { ...connection, send };
  };
  return Object.assign(vendor, { channel: { ...vendor.channel, ...more, open: watch } });
};

test.each([
  ['Slack', 10_000, startSlack],
  ['WeCom', 6_000, startWeCom],
  ['SMS', 1_600, startTwilio],
  ['a webhook', 900, startBridge, { maxBytes: 900 }],
])('%s shows a request whole up to %i bytes, and past that takes no answer to a part', async (_, most, start, more) => {
  const sent = [];
  const { ask } = await startChat(redis, watched(start, sent, more), { agent: { tool: { title: () => 'Refund' } } });
  const requestWith = async (bytes) => {
    const order = `${'退'.repeat(Math.floor(bytes / 3))}${'x'.repeat(bytes % 3)}END`;
    const count = sent.length;
    await ask({ order });
    await expect.poll(() => sent.length, { interval: 5 }).toBe(count + 1);
    const message = sent.at(-1);
    expect(bytesOf(message)).toBeLessThanOrEqual(most);
    const answerable = !/too long/i.test(message.instructions);
    if (answerable) expect(plainText(message)).toContain(order);
    else expect(message.buttons).toBeUndefined();
    return { answerable, bytes: bytesOf(message) };
  };

  let [fits, past] = [most - 800, most];
  while (past - fits > 1) {
    const middle = (fits + past) >> 1;
    if ((await requestWith(middle)).answerable) fits = middle;
    else past = middle;
  }
  expect(await requestWith(fits)).toEqual({ answerable: true, bytes: most });
  expect((await requestWith(fits + 1)).answerable).toBe(false);
});

test('a WeCom card has up to six buttons, and more choices are typed', () => {
  const card = (count) =>
    cardOf({ key: 'k', title: 'Which?', buttons: Array(count).fill({ label: 'A', value: 'a' }) }, 'a');
  expect([card(6).button_list.length, card(7)]).toEqual([6, undefined]);
});
