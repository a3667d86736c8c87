import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { compare } from '../src/logs/compare.ts';
import { scanFiles } from '../src/logs/files.ts';
import { Tally } from '../src/logs/tally.ts';
import { folderWith } from './support.ts';

const SINCE = Date.parse('2024-03-05T13:00:00Z');
const PERIOD = { from: SINCE - 3_600_000, since: SINCE, until: SINCE + 3_600_000 };
const at = (seconds) => new Date(SINCE + seconds * 1000).toISOString();
const times = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join('\n');
const word = (n) => n.toString(26).replace(/\d/g, (digit) => 'qrstuvwxyz'[digit]);

async function analyze(files, { path = 'app.log', timeZone = 'UTC', contains } = {}) {
  const named = typeof files === 'string' ? { 'app.log': files } : files;
  const folder = folderWith(named);
  for (const name of Object.keys(named)) utimesSync(join(folder, name), new Date(PERIOD.until), new Date(PERIOD.until));
  const tally = new Tally(PERIOD, contains);
  await scanFiles([join(folder, path)], tally, { timeZone });
  return compare(tally);
}

test.for([
  '2024-03-05T13:04:05Z ERROR disk full',
  '2024-03-05T21:04:05.123456789+08:00 ERROR disk full',
  '2024-03-05 08:04:05,120 -0500 [main] ERROR app.Store - disk full',
  '2024-03-05 05:04:05 PST [91] ERROR:  disk full',
  '2024/03/05 13:04:05 [error] 7#7: *1 disk full',
  '[2024-03-05 13:04:05] production.ERROR: disk full',
  '2024年3月5日 13:04:05 [错误] disk full',
  '10.0.0.1 - - [05/Mar/2024:14:04:05 +0100] "GET /disk/full HTTP/1.1" 507 12 "-" "curl/8"',
  '[Tue Mar 05 13:04:05.123456 2024] [core:error] [pid 35708] disk full',
  'Mar  5 13:04:05 web1 app[311]: write failed: disk full',
  'Mar 05, 2024 1:04:05 PM app.Store SEVERE: disk full',
  '05-Mar-2024 13:04:05.120 SEVERE [main] disk full',
  '05/03/2024 13:04:05 ERROR disk full',
  '3/5/2024 1:04:05 PM ERROR disk full',
  'E0305 13:04:05.120000       1 store.go:12] disk full',
  'level=error msg="disk full since 2020-01-01 00:00:00" ts=2024-03-05T13:04:05Z',
  '\x1b[90m2024-03-05T13:04:05Z\x1b[0m \x1b[31mERROR\x1b[0m disk full',
  '\ufeff2024-03-05T13:04:05Z ERROR disk full\r',
  '1709643845.120 ERROR disk full',
  '{"time":"2024-03-05T13:04:05Z","level":"ERROR ","msg":"disk full"}',
  '{"log":"\\u001b[31mERROR\\u001b[0m disk full\\n","time":"2024-03-05T13:04:05Z"}',
  '{"level":50,"time":1709643845120,"msg":"disk full"}',
  '{"level":"error","ts":1709643845.12,"msg":"write failed","error":"disk full"}',
  '{"message": "disk full", "log": {"level": "ERROR"}, "@timestamp": "2024-03-05T13:04:05.120Z"}',
  '{"log":"ERROR disk full\\n","stream":"stderr","time":"2024-03-05T13:04:05.1Z"}',
  '2024-03-05T13:04:05.1Z stdout F {"level":"error","msg":"disk full"}',
])('reads the time and the level of %s', async (line) => {
  const { patterns } = await analyze(`${line}\n${line}\n`);
  expect(patterns).toMatchObject([
    { level: 'error', during: 2, last: '2024-03-05T13:04:05Z', sample: expect.stringMatching(/disk.full/) },
  ]);
});

test.for([
  '2024-03-05T13:04:05Z INFO retry after error succeeded',
  '2024-03-05T13:04:05Z finished with 0 failed, error=nil',
  '2024-03-05T13:04:05Z INFO GET /orders took 503 ms',
  '10.0.0.1 - - [05/Mar/2024:13:04:05 +0000] "GET /error HTTP/1.1" 200 512',
  '{"level":30,"time":1709643845120,"msg":"error budget fine"}',
])('sees no error in %s', async (line) => {
  expect((await analyze(line)).during).toMatchObject({ entries: 1, errors: 0 });
});

test('a time with no zone is in the configured one', async () => {
  const { patterns } = await analyze('2024-03-05 21:04:05 ERROR disk full', { timeZone: 'Asia/Shanghai' });
  expect(patterns[0].last).toBe('2024-03-05T13:04:05Z');
});

test('lines that differ only in a status or a numeric level are told apart', async () => {
  const access = (status, bytes) => `1.2.3.4 - - [05/Mar/2024:13:04:05 +0000] "GET /a HTTP/1.1" ${status} ${bytes}`;
  const pino = (level) => `{"level":${level},"time":1709643845120,"msg":"job ended"}`;
  const lines = [access(200, 502), access(502, 200), access(200, 17), pino(30), pino(50), pino(30)];
  expect((await analyze(lines.join('\n'))).during).toMatchObject({ entries: 6, errors: 2 });
});

test('tells new, rising, steady and stopped patterns apart, across rotated and gzipped files', async () => {
  const half = (offset) => [
    times(600, (n) => `${at(offset + n * 6)} INFO GET /orders/${n} by ${word(n)} ok`),
    times(100, (n) => `${at(offset + n * 36)} ERROR cache miss for key 7f${n}`),
    times(10, (n) => `${at(offset + n * 360)} ERROR lock wait of ${n} ms`),
  ];
  const before = [...half(-3_600), times(50, (n) => `${at(-3_600 + n * 70)} ERROR old bug ${n}`)];
  const during = [
    ...half(0),
    times(200, (n) => `${at(1_800 + n * 9)} ERROR lock wait of ${n} ms`),
    times(20, (n) => `${at(600 + n * 100)} ERROR pool exhausted at 10.0.0.${n}:5432`),
  ];
  const result = await analyze({
    'app.log.2.gz': gzipSync(before.slice(0, 2).join('\n')),
    'app.log.1': before.slice(2).join('\r\n'),
    'app.log': during.join('\n'),
    'other.log': `${at(5)} ERROR not ours`,
  });
  expect(result.before).toMatchObject({ entries: 760, errors: 160 });
  expect(result.during).toMatchObject({ entries: 930, errors: 330 });
  expect(result.patterns).toMatchObject([
    { trend: 'rising', before: 10, during: 210, began: '2024-03-05T13:30:00Z' },
    { trend: 'new', before: 0, during: 20, began: '2024-03-05T13:10:00Z', pattern: 'ERROR pool exhausted at <*>' },
    { trend: 'steady', before: 100, during: 100 },
    { trend: 'stopped', before: 50, during: 0 },
    { level: 'info', trend: 'steady', before: 600, during: 600 },
  ]);
});

test('a stack is part of its entry, and its exception tells entries apart', async () => {
  const { patterns, during } = await analyze(
    [
      `${at(1)} ERROR Request failed\njava.lang.NullPointerException: cart\n\tat shop.Cart.total(Cart.java:12)`,
      `${at(2)} ERROR Request failed\njava.lang.NullPointerException: cart\n\tat shop.Cart.total(Cart.java:12)`,
      `${at(3)} ERROR Request failed\nTraceback (most recent call last):\n  File "a.py", line 3, in f\n    x[0]\nKeyError: 0`,
      `${at(4)} INFO listening\nTypeError: x is not a function\n    at main (app.js:1:2)`,
    ].join('\n'),
  );
  expect(during).toMatchObject({ entries: 5, errors: 4 });
  expect(patterns.slice(0, 3).map(({ during, sample, stack }) => [during, sample, stack[0]])).toEqual([
    [2, 'ERROR Request failed', 'java.lang.NullPointerException: cart'],
    [1, 'ERROR Request failed', 'KeyError: 0'],
    [1, 'TypeError: x is not a function', 'at main (app.js:1:2)'],
  ]);
});

test('very long lines and endless kinds of line give a small result, with the error still in it', async () => {
  const noise = times(
    6_000,
    (n) => `${at(1)} INFO ${times(2 + (n % 30), (m) => word(n * 31 + m)).replaceAll('\n', ' ')}`,
  );
  const result = await analyze(`${noise}\n${at(2)} ERROR huge ${'x'.repeat(2_000_000)}\n${at(3)} ERROR 磁盘已满\n`);
  expect(result.during).toMatchObject({ entries: 6_002, errors: 2 });
  expect(result.patterns.slice(0, 2).map(({ sample }) => sample.slice(0, 10))).toEqual([
    'ERROR huge',
    'ERROR 磁盘已满',
  ]);
  expect(JSON.stringify(result).length).toBeLessThan(7_000);
});

test('thousands of names make one pattern, and hide no error that differs by one word', async () => {
  const { patterns } = await analyze(
    [
      times(3_000, (n) => `${at(1)} INFO login ${word(n)}`),
      times(3_000, (n) => `${at(1)} job ${word(n)} today`),
      `${at(2)} ERROR login expired\n${at(2)} ERROR login refused\n${at(2)} job failed today`,
    ].join('\n'),
  );
  expect(patterns.map(({ pattern, sample, during }) => [pattern ?? sample, during]).sort()).toEqual([
    ['ERROR login expired', 1],
    ['ERROR login refused', 1],
    ['INFO login <*>', 3_000],
    ['job <*> today', 3_000],
    ['job failed today', 1],
  ]);
});

test('"contains" is plain text in any letter case, and may be in the stack', async () => {
  const log = `${at(1)} ERROR a\n  at Cart.total(x)\n${at(2)} ERROR b CartXtotal(\n${at(3)} INFO cart.TOTAL(订单)`;
  expect((await analyze(log, { contains: 'cart.total(' })).during.entries).toBe(2);
  expect((await analyze(log, { contains: '订单' })).during.entries).toBe(1);
});

test.for([
  ['a missing file', { 'other.log': 'x' }, 'No log file matches app.log'],
  [
    'a broken archive',
    { 'app.log.1.gz': gzipSync(`${at(1)} ERROR x\n`.repeat(99)).subarray(0, 30) },
    'could not be read to its end',
  ],
  ['UTF-16', { 'app.log': Buffer.from(`\ufeff${at(1)} ERROR x`, 'utf16le') }, 'not UTF-8'],
  ['a JSON array', { 'app.log': JSON.stringify([{ time: at(1), level: 'error' }], null, 2) }, 'one entry to a line'],
  ['indented JSON', { 'app.log': JSON.stringify({ time: at(1), level: 'error' }, null, 2) }, 'one entry to a line'],
  ['CR alone', { 'app.log': `${at(1)} INFO x\r${at(2)} ERROR y` }, 'CR alone'],
  ['lines with no date', { 'app.log': '13:04:05 ERROR x\n13:04:06 INFO y' }, '2 entries have no date'],
  ['an old log', { 'app.log': '2020-01-01T00:00:00Z ERROR x' }, 'Nothing was logged in this period'],
])('says what is wrong with %s', async ([, files, note]) => {
  expect((await analyze(files)).notes.join()).toContain(note);
});

test.for([
  (time, ms) => `{"time":"${time}","level":"info","msg":"GET /cart ok","ms":${ms}}`,
  (time, ms) => `{"time":"${time}","level":30,"msg":"request completed","responseTime":${ms}}`,
  (time, ms) => `${time} INFO GET /cart took ${ms} ms`,
  (time, ms) => `ts=${time} level=info path=/cart duration=${ms < 100 ? `${ms}ms` : `${ms / 1000}s`}`,
  (time, ms) => `${time} "GET /cart HTTP/1.1" 200 request_time=${ms / 1000}`,
])('sees slowness without errors, in format %#', async (line) => {
  const { patterns } = await analyze(times(120, (n) => line(at(n * 60 - 3_600), n < 60 ? 12 : 1_000 + 400 * (n % 2))));
  expect(patterns).toMatchObject([
    { trend: 'slower', ms: { before: { mean: 12 }, during: { mean: 1_200, max: 1_400 } } },
  ]);
});

test('gives the share of errors, and does not make much of more traffic, few entries or a short time before', async () => {
  const result = await analyze(
    [
      times(20, (n) => `${at(-600 + n * 30)} INFO GET /cart ok`),
      times(2_700, (n) => `${at(n * 1.2)} INFO GET /cart ok`),
      times(297, (n) => `${at(n * 10)} ERROR disk full`),
      [-500, 5, 900, 3_000].map((seconds) => `${at(seconds)} INFO server started`).join('\n'),
    ].join('\n'),
  );
  expect(result).toMatchObject({
    before: { to: '2024-03-05T13:00:00Z', minutes: 10 },
    during: { errorPercent: 9.9 },
    caution: expect.stringContaining('far shorter'),
    patterns: [{ trend: 'new' }, { trend: 'rare', before: 1, during: 3 }, { trend: 'steady', before: 20 }],
  });
});
