import { renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tags, threadView } from '@outerloop/core';
import { expect, test, vi } from 'vitest';
import { people } from '../../../test/support/refunds.ts';
import { useRedis } from '../../../test/support/system.ts';
import { erase, exportTo, requireArchive } from '../src/index.ts';
import { archiveStory, everything, folder, refundsSystem } from './stories.ts';

const redis = useRedis();

test('archived threads leave Redis, and are still read, listed, searched and known as duplicates', () =>
  archiveStory(redis, { to: folder() }));

test('an archive that cannot be written loses no thread', async () => {
  const to = folder();
  const { refund, archive, store } = await refundsSystem(redis, { archive: { to } });
  const { id } = await refund('1', 10);
  writeFileSync(join(to, 'index'), 'A file stands where the folder should.');
  await expect(archive()).rejects.toThrow('The archive is not available');
  expect(await store.holds(id)).toBe(true);
});

test('a folder that is not mounted does not pass for an empty archive', async () => {
  const to = join(folder(), 'mount');
  const { refund, archive, store, runtime, config, ran } = await refundsSystem(redis, { archive: { to } });
  const { id } = await refund('1', 10);
  await archive();
  const later = await refund('2', 10);
  const waiting = await refund('3', 9_000);
  renameSync(to, `${to}.away`);
  for (const any of [[tags.open({ role: 'finance' })], [tags.status('refunds', 'waiting')]])
    expect(await store.list({ any, limit: 9 })).toMatchObject([{ id: waiting.id }]);
  const uses = [
    () => refund('1', 10),
    () => runtime.threads.get(id),
    () => store.list(everything),
    () => exportTo(`${to}.gz`, store),
    () => erase(store, config, { person: 'lead' }),
    archive,
  ];
  for (const use of uses) await expect(use()).rejects.toThrow(`The archive is not available: ${to} has no`);
  renameSync(`${to}.away`, to);
  expect([(await refund('1', 10)).id, ran.length, await store.holds(later.id)]).toEqual([id, 2, true]);
});

test('a config that has lost its archive is refused', async () => {
  const { refund, archive, config } = await refundsSystem(redis, { archive: { to: folder() } });
  const { store } = await refundsSystem(redis, { prefix: config.prefix });
  await refund('1', 10);
  await requireArchive(store);
  await archive();
  const uses = [
    requireArchive,
    () => exportTo(join(folder(), 'a.gz'), store),
    () => erase(store, config, { person: 'x' }),
  ];
  for (const use of uses) await expect(use(store)).rejects.toThrow('the config names none');
});

test('a repeat does not run when its thread is archived just as it arrives', async () => {
  const { refund, archive, store, ran } = await refundsSystem(redis, { archive: { to: folder() } });
  const { id } = await refund('1', 10);
  let archiving = null;
  for (const look of ['exists', 'lrange']) {
    const real = store.client[look].bind(store.client);
    vi.spyOn(store.client, look).mockImplementation(async (...args) => {
      const seen = await real(...args);
      if (archiving) return seen;
      archiving = archive();
      await archiving;
      return seen;
    });
  }
  expect([(await refund('1', 10)).id, await archiving, ran.length]).toEqual([id, 1, 1]);
});

test('archiving that is under way does not undo an erasure', async () => {
  const { refund, approve, archive, store, config } = await refundsSystem(redis, { archive: { to: folder() } });
  const { id } = await approve(await refund('1', 9_000), 'My own words');
  const { shelf } = store.archive;
  const [together, swap] = [shelf.together, store.records.swap];
  let erasing = null;
  vi.spyOn(shelf, 'together').mockImplementationOnce((work) =>
    together((batch) => {
      // The copy is written once the erasure has ended, or has been made to wait.
      const put = async (...file) => {
        await new Promise((go) => {
          vi.spyOn(store.records, 'swap').mockImplementation(async (...args) => (await swap(...args)) || go());
          erasing = erase(store, config, { person: 'lead' }).finally(go);
        });
        await batch.put(...file);
      };
      return work({ ...batch, put });
    }),
  );
  await archive();
  await erasing;
  expect(JSON.stringify([await store.read(id), await store.archive.thread(id)])).not.toMatch(/lead|own words/);
});

test("erasing a person empties their threads and forks, and hides them in others'", async () => {
  const withAddress = { ...people, lead: { ...people.lead, email: 'lead@example.com' } };
  const { refund, approve, runtime, store, config, ran } = await refundsSystem(redis, { people: withAddress });
  const files = [
    { name: 'private.txt', content: 'Private.' },
    { name: 'shared.txt', content: 'Shared.' },
  ];
  const theirs = await refund('theirs', 10, { requester: { kind: 'person', id: 'lead' }, files });
  const fork = await runtime.fork(theirs.id, { kind: 'person', id: 'admin' }, { at: 2 }, { waitMs: 10_000 });
  const other = await approve(await refund('other', 9_000, { files: files.slice(1) }), 'My own words');
  const subject = { person: 'Lead@example.com' };
  await expect(erase(store, config, subject)).rejects.toThrow(`Cancel them first: ${fork.id}`);
  await runtime.cancel(fork.id, fork.requester);
  expect(await erase(store, config, subject)).toMatchObject({ threads: [theirs.id, fork.id], mentions: [other.id] });

  const logs = await Promise.all([theirs, fork, other].map(({ id }) => store.read(id)));
  expect(JSON.stringify([logs, await store.client.keys(`{${config.prefix}:*`)])).not.toMatch(/lead|theirs|own words/);
  expect(await Promise.all(theirs.files.map(async ({ hash }) => Boolean(await store.records.blob(hash))))).toEqual([
    false,
    true,
  ]);
  expect(threadView(await runtime.threads.get(other.id))).toMatchObject({
    phase: 'done',
    effects: [{ outcome: 'succeeded' }],
  });
  await expect(refund('theirs', 10, { requester: theirs.requester })).rejects.toMatchObject({ code: 'key_reused' });
  expect(ran).toHaveLength(2);
});
