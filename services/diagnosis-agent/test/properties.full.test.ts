import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { compare } from '../src/logs/compare.ts';
import { Scanner } from '../src/logs/scanner.ts';
import { Clock } from '../src/logs/stamps.ts';
import { Tally } from '../src/logs/tally.ts';
import { statedSince } from '../src/request.ts';
import { momentSchema, timeOf } from '../src/time.ts';
import { findRunbook } from '../src/tools/find-runbook.ts';
import { folderWith } from './support.ts';

const SINCE = Date.parse('2024-03-05T13:00:00Z');
const PERIOD = { from: SINCE - 3_600_000, since: SINCE, until: SINCE + 3_600_000 };

function scan(text, chunkBytes = Number.POSITIVE_INFINITY) {
  const [tally, bytes] = [new Tally(PERIOD), Buffer.from(text)];
  const scanner = new Scanner(tally, new Clock('UTC', PERIOD.until));
  for (let at = 0; at < bytes.length; at += chunkBytes) scanner.write(bytes.subarray(at, at + chunkBytes));
  scanner.end();
  return { ...compare(tally), all: tally.patterns.all() };
}

const shifted = (time, hours) => new Date(time + hours * 3_600_000).toJSON().slice(0, -1);
const STAMPS = [
  (time) => new Date(time).toJSON(),
  (time) => `${shifted(time, 5.5)}+05:30`,
  (time) => `${shifted(time, 12)}+1200`,
  (time) => `${shifted(time, -8).replace('T', ' ')} PST`,
  (time) => new Date(time).toUTCString(),
  (time) => new Date(time).toLocaleString('en-US', { timeZone: 'UTC' }),
  (time) => new Date(time).toLocaleString('de-DE', { timeZone: 'UTC' }),
  (time) => new Date(time).toLocaleString('zh-CN', { timeZone: 'UTC' }),
];
const LINES = [
  (time, level, message) => `${time} ${level.toUpperCase()} ${message}`,
  (time, level, message) => `[${time}] [${level}] ${message}\r`,
  (time, level, message) => `time="${time}" level=${level} msg=${JSON.stringify(message)}`,
  (time, level, msg) => JSON.stringify({ level, time, msg }),
];

test('a log in any format gives its exact counts, wherever its chunks are cut', () => {
  const entry = fc.record({
    second: fc.integer({ min: -3_599, max: 3_599 }),
    level: oneOf('info', 'warn', 'error'),
    message: oneOf('served', 'café 订单 42', 'retry failed', 'expired at 2020-01-01 00:00:00'),
    stack: oneOf('', '\n    at get (pool.js:1)'),
  });
  const log = fc.array(entry, { minLength: 1 }).map((entries) => entries.sort((a, b) => a.second - b.second));
  const property = fc.property(
    log,
    oneOf(...STAMPS),
    oneOf(...LINES),
    fc.integer({ min: 1, max: 200 }),
    (entries, stamp, line, chunk) => {
      const text = entries.map(
        ({ second, level, message, stack }) => line(stamp(SINCE + second * 1000), level, message) + stack,
      );
      const counts = (some) => ({ entries: some.length, errors: some.filter(({ level }) => level === 'error').length });
      expect(scan(text.join('\n'), chunk)).toMatchObject({
        before: counts(entries.filter(({ second }) => second < 0)),
        during: counts(entries.filter(({ second }) => second >= 0)),
      });
    },
  );
  fc.assert(property, seeded(150));
});

test('no text makes the scanner throw, count more entries than lines, or depend on its chunks', () => {
  const texts = jumbleOf(
    '\n',
    '\n',
    ' ',
    '2024-03-05T13:04:05Z',
    '2024-19-45 99:00:00',
    'ERROR',
    '{"',
    '"}',
    '{"log":"',
    'msg":',
    'null}',
    'took 1',
    'ms',
    '\r',
  );
  const property = fc.property(texts, fc.integer({ min: 1, max: 20 }), (text, chunk) => {
    const { all: _, ...whole } = scan(text);
    expect(whole.before.entries + whole.during.entries).toBeLessThanOrEqual(text.split('\n').length);
    expect(scan(text, chunk)).toMatchObject(whole);
  });
  fc.assert(property, seeded());
});

/** As Go prints a duration: 250µs, 1.5ms, 1m30.5s, 2h0m1s. */
function asGo(ms) {
  if (ms < 1_000) return ms < 1 ? `${Math.round(ms * 1_000)}µs` : `${ms}ms`;
  const [hours, minutes] = [Math.floor(ms / 3_600_000), Math.floor(ms / 60_000) % 60];
  return `${hours ? `${hours}h` : ''}${hours || minutes ? `${minutes}m` : ''}${((ms % 60_000) / 1_000).toFixed(6)}s`;
}

test('durations add up to what was logged, however they are spelt', () => {
  const spelling = oneOf(
    (ms) => `took ${ms} ms`,
    (ms) => `latency=${asGo(ms)}`,
    (ms) => `duration_ms=${ms.toExponential().toUpperCase()}`,
    (ms) => `request_time=${(ms / 1_000).toExponential()}`,
    (ms) => `took ${ms.toLocaleString('en-US')} ms`,
  );
  const duration = fc
    .tuple(fc.integer({ min: 1, max: 9_999 }), oneOf(1_000, 10, 0.1, 0.001))
    .map(([digits, per]) => Number((digits / per).toFixed(3)));
  const property = fc.property(fc.array(duration, { minLength: 1 }), spelling, (durations, spell) => {
    const { all } = scan(durations.map((ms) => `2024-03-05T13:04:05Z INFO served ${spell(ms)}`).join('\n'));
    expect(all).toHaveLength(1);
    expect(all[0].took.during).toMatchObject({
      count: durations.length,
      sum: expect.closeTo(durations.reduce((a, b) => a + b)),
    });
  });
  fc.assert(property, seeded(150));
});

test('the period that a request states is the one that is read', () => {
  const units = oneOf(
    ['minutes', 1],
    ['min', 1],
    ['m', 1],
    ['hours', 60],
    ['h', 60],
    ['days', 1_440],
    ['分钟', 1],
    ['个小时', 60],
  );
  const forms = oneOf('errors in the last §', 'why did it fail § ago?', '最近§的报错');
  const property = fc.property(
    forms,
    fc.integer({ min: 1, max: 9_999 }),
    oneOf(1, 10),
    oneOf('', ' '),
    units,
    (form, digits, per, gap, [unit, minutes]) => {
      const since = momentSchema.parse(statedSince(form.replace('§', `${digits / per}${gap}${unit}`)));
      expect(timeOf(since, 0)).toBeCloseTo((-digits / per) * minutes * 60_000);
    },
  );
  fc.assert(property, seeded());
});

test("a runbook's section is found whole, however its file is written", async () => {
  const file = join(folderWith({}), 'book.md');
  const style = fc.record({
    heading: oneOf('# §', '## § ', '##\u00a0§', ' ## §', '§\n=====', '§\n-----'),
    fence: oneOf('```', '~~~', '  ```', '````'),
    eol: oneOf('\n', '\r\n', '\r'),
    start: oneOf('', '\ufeff', '---\ntitle: Book\n---\n\n'),
    order: fc.shuffledSubarray([0, 1, 2], { minLength: 3 }),
  });
  const property = fc.asyncProperty(style, async ({ heading, fence, eol, start, order }) => {
    const text = `Restart it.\n\n${fence}sh\n# as root\nrestart\n${fence}\n\n### Then\n\nWait.`;
    const sections = [
      ['Pool exhausted', text],
      ['Disk full', 'Free some.'],
      ['Slow', 'Add an index.'],
    ];
    const page = order.map((at) => `${heading.replace('§', sections[at][0])}\n\n${sections[at][1]}\n`).join('\n');
    writeFileSync(file, (start + page).replaceAll('\n', eol));
    const found = await findRunbook({ runbooks: [file] }).run({ text: 'pool exhausted' });
    expect(found).toEqual([{ file: 'book.md', heading: 'Pool exhausted', text }]);
  });
  await fc.assert(property, seeded(60));
});
