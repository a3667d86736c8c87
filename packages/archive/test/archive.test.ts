import { mkdtempSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { threadView } from '@outerloop/core';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { people } from '../../../test/support/refunds.ts';
import { useRedis } from '../../../test/support/system.ts';
import { erase, exportTo, importFrom, requireArchive } from '../src/index.ts';
import { archiveStory, everything, refundsSystem } from './stories.ts';

const redis = useRedis();

function folder() {
  const dir = mkdtempSync(join(tmpdir(), 'outerloop-archive-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  return dir;
}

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
  renameSync(to, `${to}.away`);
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

describe('an export', () => {
  async function exported() {
    const source = await refundsSystem(redis, { archive: { to: folder() } });
    const old = await source.refund('old', 10, { files: [{ name: 'a.bin', content: Uint8Array.of(0, 255, 128) }] });
    await source.archive();
    const [ended, waiting] = [await source.refund('ended', 10), await source.refund('waiting', 9_000)];
    await source.store.records.set('short-lived', 'x', 600_000);
    const file = join(folder(), 'backup.jsonl.gz');
    await exportTo(file, source.store);
    return { source, file, old, ended, waiting };
  }

  test('replaces a file only by force, and never with less than a whole export', async () => {
    const { source, file } = await exported();
    const good = readFileSync(file);
    await expect(exportTo(file, source.store)).rejects.toThrow('give --force');
    await expect(exportTo(dirname(file), source.store, { force: true })).rejects.toThrow('not a plain file');
    await expect(exportTo(join(file, 'below'), source.store)).rejects.toThrow('cannot be written');
    vi.spyOn(source.store.client, 'lrange').mockRejectedValueOnce(new Error('Connection is closed.'));
    await expect(exportTo(file, source.store, { force: true })).rejects.toThrow('Redis is not available');
    expect([readFileSync(file), readdirSync(dirname(file))]).toEqual([good, ['backup.jsonl.gz']]);

    const raced = join(folder(), 'raced');
    const onProgress = () => writeFileSync(raced, 'Written meanwhile.');
    await expect(exportTo(raced, source.store, { onProgress })).rejects.toThrow('exists');
    expect(readFileSync(raced, 'utf8')).toBe('Written meanwhile.');
  });

  test('gives identical threads, whose effects wait for the stop switch', async () => {
    const { source, file, old, ended, waiting } = await exported();
    const { store, runtime, approve, ran, refund, config } = await refundsSystem(redis, { archive: { to: folder() } });
    expect(await importFrom(file, store)).toMatchObject({ threads: 2, live: 1 });
    for (const { id } of [old, ended, waiting]) expect(await store.read(id)).toEqual(await source.store.read(id));
    expect(await store.list(everything)).toEqual(await source.store.list(everything));
    expect([...(await store.records.blob(old.files[0].hash))]).toEqual([0, 255, 128]);
    expect(await store.client.pttl(`${config.prefix}:short-lived`)).toBeGreaterThan(0);
    expect((await refund('ended', 10)).id).toBe(ended.id);

    expect([threadView(await approve(waiting)).waitingOn.on, ran]).toEqual(['stop_switch', []]);
    await store.setStopped('*', false);
    await expect.poll(async () => threadView(await runtime.threads.get(waiting.id)).phase).toBe('done');
    expect(ran).toEqual([waiting.data]);
  });

  test.each([
    ['cut short', (bytes) => bytes.subarray(0, -40), 'cannot be read'],
    ['without its checksum', (bytes) => bytes.subarray(0, -8), 'cannot be read'],
    ['damaged', (bytes) => Buffer.concat([bytes.subarray(0, -8), Buffer.alloc(8)]), 'cannot be read'],
    ['missing a line', (bytes) => gzipSync(String(gunzipSync(bytes)).replace(/\n.*/, '')), 'is cut short'],
    [
      'of a newer format',
      (bytes) => gzipSync(String(gunzipSync(bytes)).replace('"eventFormat":', '$&9')),
      'newer release',
    ],
    ['something else', () => gzipSync('{"hello":1}\n'), 'not an Outerloop export'],
    ['not compressed', () => 'hello', 'cannot be read'],
  ])('that is %s is refused before anything is written', async (_, spoil, cause) => {
    const { file } = await exported();
    writeFileSync(file, spoil(readFileSync(file)));
    const { store } = await refundsSystem(redis, { archive: { to: folder() } });
    await expect(importFrom(file, store)).rejects.toThrow(cause);
    expect([await store.list(everything), await store.stopped()]).toEqual([[], []]);
  });

  test('is not imported over threads, nor without a place for its archive', async () => {
    const { file, source } = await exported();
    await expect(importFrom(file, source.store)).rejects.toThrow('already holds threads');
    await expect(importFrom(file, (await refundsSystem(redis)).store)).rejects.toThrow('Set "archive"');
  });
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
