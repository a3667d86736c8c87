import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { tags, threadView } from '@outerloop/core';
import { describe, expect, test, vi } from 'vitest';
import { useRedis } from '../../../test/support/system.ts';
import { exportTo, importFrom } from '../src/index.ts';
import { everything, folder, refundsSystem } from './stories.ts';

const redis = useRedis();
const edited = (edit) => (bytes) => gzipSync(edit(String(gunzipSync(bytes))));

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

  test('keeps any character, and survives an editor that adds a byte order mark and CRLF', async () => {
    const source = await refundsSystem(redis);
    const { id } = await source.refund('1', 10, { text: `a\u2028b\u2029c\r\n${'退'.repeat(99_000)}` });
    const file = join(folder(), 'backup.jsonl.gz');
    await exportTo(file, source.store);
    writeFileSync(file, edited((text) => `\ufeff${text.replaceAll('\n', '\r\n')}`)(readFileSync(file)));
    const { store } = await refundsSystem(redis);
    await importFrom(file, store);
    expect(await store.read(id)).toEqual(await source.store.read(id));
  });

  test('whose import broke off makes no work due, and is imported again over a request that was repeated', async () => {
    const { source, file, ended, waiting } = await exported();
    const { store, refund, ran, config } = await refundsSystem(redis, { archive: { to: folder() } });
    const put = store.archive.shelf.put;
    const full = vi.spyOn(store.archive.shelf, 'put');
    full.mockImplementation((name, bytes) =>
      name.startsWith('blobs') ? Promise.reject(new Error('Full.')) : put(name, bytes),
    );
    await expect(importFrom(file, store)).rejects.toThrow('Full.');
    expect(await store.client.keys(`{${config.prefix}:?}:due:*`)).toEqual([]);
    await expect(exportTo(`${file}.again`, store)).rejects.toThrow('has not finished');
    await expect(refundsSystem(redis, { archive: config.archive, prefix: config.prefix })).rejects.toThrow(
      'has not finished',
    );
    full.mockRestore();
    await store.client.del(store.keys.log(ended.id));
    expect(threadView(await refund('ended', 10)).waitingOn.on).toBe('stop_switch');

    await importFrom(file, store);
    for (const { id } of [ended, waiting]) expect(await store.read(id)).toEqual(await source.store.read(id));
    expect([await store.count(tags.status('refunds', 'waiting')), ran]).toEqual([1, []]);
  });

  test('does not bring back a thread that the surviving archive knows to have gone on', async () => {
    const { source, file, old, waiting } = await exported();
    await source.approve(waiting);
    await source.runtime.message(old.id, old.requester, { text: 'Late news.', evenIfEnded: true });
    await source.archive();
    const { store } = await refundsSystem(redis, { archive: source.config.archive });
    expect(await importFrom(file, store)).toMatchObject({ live: 0, overtaken: 1 });
    for (const { id } of [old, waiting]) expect(await store.read(id)).toEqual(await source.store.read(id));
    const recent = { ...everything, since: waiting.createdAt };
    expect(await store.list(recent)).toContainEqual({ id: waiting.id, score: waiting.createdAt });
  });

  test.each([
    ['cut short', (bytes) => bytes.subarray(0, -40), 'cannot be read'],
    ['without its checksum', (bytes) => bytes.subarray(0, -8), 'cannot be read'],
    ['damaged', (bytes) => Buffer.concat([bytes.subarray(0, -8), Buffer.alloc(8)]), 'cannot be read'],
    ['missing a line', edited((text) => text.replace(/\n.*/, '')), 'is cut short'],
    ['of a newer format', edited((text) => text.replace('"eventFormat":', '$&9')), 'newer release'],
    ['something else', () => gzipSync('{"hello":1}\n'), 'not an Outerloop export'],
    ['unpacked', gunzipSync, 'is not gzipped'],
    ['garbled in a thread', edited((text) => text.replace('"events":[', '$&,')), 'at line 2'],
    ['newer in one thread', edited((text) => text.replace('"v":', '$&9')), 'is stored in format 91'],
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
