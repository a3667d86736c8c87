import { tags } from '@outerloop/core';
import { expect, test } from 'vitest';
import { note } from '../../services/notifier/src/in/answers.ts';
import { startWorld } from '../../services/notifier/test/world.ts';
import { startRouter } from '../support/router.ts';
import { useRedis } from '../support/system.ts';

const redis = useRedis();
const range = (count) => Array.from({ length: count }, (_, n) => n);

test("dev's mailbox keeps 500 mails, and then drops the oldest", async () => {
  const env = { SMTP_URL: '', SMTP_LISTEN: '' };
  const { url, runtime } = await startWorld(redis, { dev: true, env, config: { email: undefined } });
  const send = (n) => runtime.setup.notify({ to: { person: 'lead' }, title: `Number ${n}`, text: 'Hello.' });
  const kept = async () => {
    const response = await fetch(`${url}/v1/dev/mailbox`, { headers: { authorization: 'Bearer token-of-lead' } });
    const ids = (await response.json()).map(({ id }) => id);
    return [ids.length, ids[0], ids.at(-1)];
  };
  await Promise.all(range(500).map(send));
  await expect.poll(kept, { interval: 500, timeout: 50_000 }).toEqual([500, 1, 500]);
  await send(500);
  await expect.poll(kept).toEqual([500, 2, 501]);
});

test('ten replies an hour that decide nothing are noted, and a yes still counts after more', async () => {
  const world = await startWorld(redis);
  const request = await world.ask();
  const noted = [];
  for (const n of range(11)) {
    await note(world.host, { key: `k${n}`, requestId: request.id, person: 'lead', channel: 'email', cause: 'unclear' });
    noted.push((await request.events('reply_noted')).length);
  }
  expect(noted.slice(-3)).toEqual([9, 10, 10]);
  await world.mail.reply(await request.mailTo(), 'approve');
  await expect.poll(() => world.ran).toHaveLength(1);
});

test.each([
  [1_000, 1_000],
  [1_001, 1_000],
])('%i unknown outcomes are reported as %i', async (count, reported) => {
  const { url, host } = await startRouter(redis);
  const tag = [tags.unknownOutcome, tags.status('refunds', 'waiting')].map((name) => ({ name, score: 1 }));
  const write = { length: 0, lastId: '', events: [], atRest: true, tag };
  await Promise.all(range(count).map((n) => host.store.append(n.toString(16).padEnd(12, 'x').padEnd(24, '0'), write)));
  expect(await (await fetch(`${url}/metrics`)).text()).toContain(
    `outerloop_unknown_outcomes{agent="refunds"} ${reported}\n`,
  );
});
