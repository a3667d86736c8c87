import { notifier } from '@outerloop/notifier';
import { router } from '@outerloop/router';
import { expect, test, vi } from 'vitest';
import { email, startMail } from './support/mail.ts';
import { people as staff } from './support/refunds.ts';
import { LARGE, startRouter } from './support/router.ts';
import { useRedis } from './support/system.ts';

const redis = useRedis();
const LEAD = 'lead@example.com';

/** An approver and an admin who have only mail, and a requester who has a pager. */
async function setUp(config = {}) {
  const [mail, paged] = [await startMail(), []];
  const pager = { name: 'pager', open: () => ({ send: async (_, message) => void paged.push(message) }) };
  const people = {
    lead: { ...staff.lead, email: LEAD },
    admin: { ...staff.admin, email: 'admin@example.com' },
    clerk: { ...staff.clerk, channels: { pager: '1' } },
  };
  const options = { services: [router, notifier], env: mail.env };
  const system = await startRouter(redis, { people, email, channels: [pager], ...config }, options);
  const { as, host, logs, runtime, url } = system;
  const clock = vi.spyOn(host.store, 'now').mockImplementation(() => Date.now() - 600_000);
  return {
    ...system,
    mail,
    paged,
    ask: () => as('clerk').start(LARGE, { wait: 20 }),
    items: async () => (await as('admin').attention()).items,
    failed: (times) => expect.poll(() => logs.join().split('is tried again').length).toBeGreaterThan(times),
    tenMinutesPass: () => clock.mockRestore(),
    lookAgain: ({ id, requests }) =>
      runtime.threads.update(id, () => [{ type: 'request_reminded', requestId: requests[0].id }]),
    metrics: async () => (await fetch(`${url}/metrics`)).text(),
  };
}

test('a request that a dead mail server keeps from everyone is reported in every way, until it arrives', async () => {
  const { mail, paged, logs, ask, items, failed, tenMinutesPass, lookAgain, metrics } = await setUp();
  await mail.down();
  const thread = await ask();
  await failed(1);
  expect(await items()).toEqual([]);

  tenMinutesPass();
  const detail = expect.stringMatching(/still being tried.*ECONNREFUSED/);
  await expect.poll(items).toMatchObject([{ kind: 'undelivered', threadId: thread.id, to: 'lead', detail }]);
  await expect.poll(() => paged).toMatchObject([{ title: expect.stringContaining('A request did not arrive') }]);

  await mail.up();
  await lookAgain(thread);
  await mail.find({ to: LEAD, kind: 'request' });
  await expect.poll(items).toEqual([]);
  expect(await metrics()).toContain('outerloop_messages_undelivered_total{agent="refunds"} 1\n');
  expect(logs.map((line) => JSON.parse(line)).filter(({ level }) => level === 50)).toMatchObject([
    { threadId: thread.id, to: 'lead', msg: detail },
  ]);
});

test('so is one that waits in a digest', async () => {
  const notifications = { digest: { after: 1, everyMs: 100 } };
  const { mail, ask, items, tenMinutesPass } = await setUp({ notifications });
  await ask();
  await mail.find({ to: LEAD });
  await mail.down();
  const { id } = await ask();
  tenMinutesPass();
  await expect.poll(items).toMatchObject([{ kind: 'undelivered', threadId: id, to: 'lead' }]);
  await mail.up();
  await mail.find({ to: LEAD, kind: 'digest' });
  await expect.poll(items).toEqual([]);
});

test('a late arrival does not take another failure off the list', async () => {
  const { as, mail, runtime, ask, items, failed, tenMinutesPass, lookAgain } = await setUp();
  await mail.down();
  const thread = await ask();
  await failed(1);
  tenMinutesPass();
  await expect.poll(items).toHaveLength(1);
  const bounce = { type: 'notification_failed', key: 'other', channel: 'email', to: 'cfo', reason: 'No such mailbox' };
  await runtime.threads.update(thread.id, () => [bounce]);
  await mail.up();
  await lookAgain(thread);
  await mail.find({ to: LEAD, kind: 'request' });
  await runtime.threads.lanes.idle();
  expect((await as('admin').attention()).items).toMatchObject([{ to: 'cfo' }]);
});
