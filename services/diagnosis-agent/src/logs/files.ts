import { createReadStream } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { createGunzip } from 'node:zlib';
import { messageOf } from '@outerloop/sdk';
import { Scanner } from './scanner.ts';
import { Clock } from './stamps.ts';
import type { Tally } from './tally.ts';

const CHUNK_BYTES = 1 << 18;
/** An array of entries, or entries that are spread over lines, as cloud consoles export them. */
const JSON_DOCUMENT = /^\s*(?:\[\s*\{\s*"|\{\r?\n\s*"(?:time|ts|@?timestamp|level|severity|msg|message)")/;

/** The files that paths, folders and globs name, with their rotated copies (app.log.1, app.log-20270104.gz). */
export async function findFiles(paths: string[]): Promise<string[]> {
  const { convertPathToPattern, glob } = await import('tinyglobby');
  const patterns = paths.flatMap((path) => {
    const pattern = /[*?{]/.test(path) ? path : convertPathToPattern(resolve(path));
    return [pattern, `${pattern}.gz`, `${pattern}[._-][0-9]*`];
  });
  return (await glob(patterns, { absolute: true })).sort();
}

/** Counts the entries of log files, oldest file first. A file that cannot be read is noted, and the rest still count. */
export async function scanFiles(
  paths: string[],
  tally: Tally,
  { timeZone, signal }: { timeZone?: string | undefined; signal?: AbortSignal } = {},
): Promise<void> {
  const dated = async (path: string) => ({ path, writtenAt: (await stat(path).catch(() => undefined))?.mtimeMs ?? 0 });
  const files = (await Promise.all((await findFiles(paths)).map(dated))).sort((a, b) => a.writtenAt - b.writtenAt);
  if (files.length === 0) tally.notes.push(`No log file matches ${paths.map((path) => basename(path)).join(', ')}.`);
  // The newest file is read even where it is too old, to say when the logs end.
  const recent = files.filter((file) => file.writtenAt >= tally.period.from || file === files.at(-1));
  for (const { path, writtenAt } of recent) {
    const scanner = new Scanner(tally, new Clock(timeZone, writtenAt));
    try {
      await readInto(scanner, path, signal);
    } catch (error) {
      signal?.throwIfAborted();
      tally.notes.push(`${basename(path)} could not be read to its end: ${messageOf(error)}.`);
    }
    scanner.end();
  }
}

function readInto(scanner: Scanner, path: string, signal: AbortSignal | undefined): Promise<void> {
  const file = createReadStream(path, { highWaterMark: CHUNK_BYTES });
  async function scan(chunks: AsyncIterable<Buffer>) {
    let checked = false;
    for await (const chunk of chunks) {
      // Rotation by truncation leaves zeros at the start of a file; text has none between its letters.
      if (!checked && /[^\0]\0[^\0]/.test(chunk.toString('latin1', 0, 512))) {
        throw new Error('it is not UTF-8 text, nor gzip with a name that ends in .gz');
      }
      if (!checked && !chunk.includes('\n') && /\r./.test(chunk.toString('latin1'))) {
        throw new Error('its lines end in CR alone, not in LF or CRLF');
      }
      if (!checked && JSON_DOCUMENT.test(chunk.toString('utf8', 0, 512))) {
        throw new Error('it is JSON that is not one entry to a line, which "jq -c" or "jq -c .[]" would make it');
      }
      checked = true;
      scanner.write(chunk[0] === 0 ? chunk.subarray(chunk.lastIndexOf(0) + 1) : chunk);
    }
  }
  return path.endsWith('.gz')
    ? pipeline(file, createGunzip({ chunkSize: CHUNK_BYTES }), scan, { signal })
    : pipeline(file, scan, { signal });
}
