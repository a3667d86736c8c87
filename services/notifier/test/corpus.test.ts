import { expect, test, vi } from 'vitest';
import { email } from '../../../test/support/mail.ts';
import { useRedis } from '../../../test/support/system.ts';
import { casesOf, FILES, misread, setting } from './corpus.ts';
import { FIRST } from './mailers/first.ts';
import { SECOND } from './mailers/second.ts';
import { THIRD } from './mailers/third.ts';
import { expectUndecided, LEAD, startWorld } from './world.ts';

const redis = useRedis();

test.each([
  ['files', 60, FILES],
  ['first table', 120, casesOf(FIRST)],
  ['second table', 120, casesOf(SECOND)],
  ['third table', 120, casesOf(THIRD)],
])('each reply of the %s gives its outcome over SMTP', async (_, count, cases) => {
  const world = await startWorld(redis, { agent: setting.agent, config: { people: setting.people } });
  const deliver = (raw) => world.mail.send({ raw, envelope: { from: LEAD, to: 'approvals@example.com' } });
  expect(cases).toHaveLength(count);
  expect(await misread(world, cases, deliver)).toEqual([]);
  expect(world.ran).toHaveLength(cases.filter(({ outcome }) => outcome === 'approve').length);
});

test('a footer that holds a yes back is reported, and one that is listed is set aside', async () => {
  const footers = ['We welcome correspondence in Welsh.'];
  const world = await startWorld(redis, { config: { email: { ...email, footers } } });
  const warn = vi.spyOn(world.host.log, 'warn');
  const request = await world.ask();
  const mail = await request.mailTo(LEAD);
  await world.mail.reply(mail, 'Approved\n\nWe welcome letters in Breton.');
  await request.mailTo(LEAD, 'receipt');
  await expectUndecided(world, request);
  expect(warn).toHaveBeenCalledWith(
    { requestId: request.id, person: 'lead' },
    expect.stringContaining('email.footers'),
  );
  expect(await request.events('reply_noted')).toMatchObject([{ text: expect.stringContaining('in Breton') }]);
  await world.mail.reply(mail, 'Approved\n\nWE WELCOME\ncorrespondence  in Welsh.');
  await expect.poll(() => world.ran).toHaveLength(1);
});
