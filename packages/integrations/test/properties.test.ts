import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { readDeployLog } from '../src/deploy-log.ts';
import { adfToText, textToAdf } from '../src/jira.ts';

test('text comes back from an Atlassian document as it went in', () => {
  const line = jumbleOf('*', '@sam', '{code}', ' ', '退款').map((text) => `a${text.replace(/[\r\n]/g, '')}`);
  const paragraph = fc.array(line, { minLength: 1, maxLength: 3 }).map((lines) => lines.join('\n'));
  const property = fc.property(fc.array(paragraph, { maxLength: 3 }), (paragraphs) => {
    expect(adfToText(textToAdf(paragraphs.join('\n\n')))).toBe(paragraphs.join('\n\n'));
  });
  fc.assert(property, seeded(100));
});

test('a line of the deploys file gives its true time, or a note', async () => {
  const folder = mkdtempSync(join(tmpdir(), 'outerloop-deploys-'));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const clear = oneOf(
    (at) => at.toJSON(),
    (at) => at.toUTCString(),
    (at) => at.toUTCString().slice(5),
    (at) => at.getTime(),
    (at) => at.getTime() / 1000,
    (at) => String(at.getTime() / 1000),
  );
  const seconds = fc.integer({ min: 1_600_000_000, max: 2_000_000_000 });
  const unclear = oneOf(null, true, 7, '04/01/2027 10:00', 'v 2', '');
  const property = fc.asyncProperty(
    seconds,
    clear,
    unclear,
    oneOf('api', 'API', ' api '),
    async (seconds, spell, other, service) => {
      const at = new Date(seconds * 1000);
      const lines = [spell(at), other].map((at) =>
        JSON.stringify({ at, service, environment: 'Production', version: 'v1' }),
      );
      writeFileSync(join(folder, 'deploys.jsonl'), lines.join('\r\n'));
      expect(await readDeployLog(join(folder, 'deploys.jsonl'), 'api', 'production')).toMatchObject({
        entries: [{ at, version: 'v1' }],
        notes: [expect.stringMatching(/^Line 2 /)],
      });
    },
  );
  await fc.assert(property, seeded(60));
});
