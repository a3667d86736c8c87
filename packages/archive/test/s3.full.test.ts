import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { freePort } from '../../../test/support/ports.ts';
import { isListening } from '../../../test/support/processes.ts';
import { useRedis } from '../../../test/support/system.ts';
import { until } from '../../../test/support/topologies.ts';
import { openShelf } from '../src/index.ts';
import { archiveStory } from './stories.ts';

const redis = useRedis();
const dir = mkdtempSync(join(tmpdir(), 'outerloop-s3-'));
const settings = { to: 's3://bucket/threads/2027', accessKeyId: 'archive', secretAccessKey: 'key-of-the-archive' };
let server = null;

beforeAll(async () => {
  const port = await freePort();
  settings.endpoint = `http://127.0.0.1:${port}`;
  mkdirSync(join(dir, 'bucket/many/index'), { recursive: true });
  for (let n = 1_000; n < 2_100; n++) writeFileSync(join(dir, `bucket/many/index/${n}`), '');
  const login = `${settings.accessKeyId},${settings.secretAccessKey}`;
  server = spawn('rclone', ['serve', 's3', dir, '--addr', `127.0.0.1:${port}`, '--auth-key', login], {
    stdio: 'ignore',
  });
  await once(server, 'spawn');
  await until('rclone listens', () => isListening(port));
});

afterAll(async () => {
  if (server.kill('SIGKILL')) await once(server, 'exit');
  rmSync(dir, { recursive: true, force: true });
});

test('an archive works on an S3 server', () => archiveStory(redis, settings));

test('a listing goes past its first page', async () => {
  const names = [];
  for await (const name of openShelf({ ...settings, to: 's3://bucket/many' }, {}).list('index')) names.push(name);
  expect([names.length, new Set(names).size, names.sort().at(-1)]).toEqual([1_100, 1_100, 'index/2099']);
});

test.each([
  [{ to: 's3://no-bucket' }, '404 NoSuchBucket'],
  [{ secretAccessKey: 'wrong' }, '403'],
  [{ endpoint: `http://127.0.0.1:${await freePort()}` }, 'ECONNREFUSED'],
])('%j is an error, and not a missing thread', async (wrong, cause) => {
  await expect(openShelf({ ...settings, ...wrong }, {}).get('threads/none')).rejects.toThrow(cause);
});
