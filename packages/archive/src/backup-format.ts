import { createReadStream } from 'node:fs';
import { createInterface } from 'node:readline';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type Event, FORMAT, messageOf, Refusal } from '@outerloop/core';

/** The version of an export's lines. The events in them have their own. */
export const EXPORT_FORMAT = 1;
/** Each piece of a compressed stream goes to another thread and back, so the pieces are large. */
export const STREAM_BYTES = 1 << 18;

/**
 * An export is gzipped JSON lines: a header, the threads, Redis's other keys, the archive's files, and an end that
 * counts them all. In a key's name the prefix is written as `*`. A large key takes several lines.
 */
export type Line =
  | { outerloopExport: number; eventFormat: number; takenAt: string }
  | { thread: string; events: Event[] }
  | { key: string; type: 'string' | 'list' | 'set' | 'hash' | 'zset'; values: string[]; expiresAt?: number }
  | { archived: string; base64: string }
  | { end: number };

/** The lines of an export. It throws where the file is not one, is of a newer format, or is not whole. */
export async function* readLines(file: string, { skipThreads = false } = {}): AsyncGenerator<Line> {
  const refuse = (cause: string) => new Refusal('invalid', `${file} ${cause}.`);
  let count = 0;
  let isWhole = false;
  try {
    // This reads on past the last line, since gzip's checksum comes after it.
    const input = pipeline(createReadStream(file), createGunzip({ chunkSize: STREAM_BYTES }), () => {});
    for await (const text of createInterface({ input })) {
      if (skipThreads && count > 0 && text.startsWith('{"thread":')) {
        count++;
        continue;
      }
      const line: Line = JSON.parse(text);
      if (count === 0 && !('outerloopExport' in line)) throw refuse('is not an Outerloop export');
      if ('outerloopExport' in line && (line.outerloopExport > EXPORT_FORMAT || line.eventFormat > FORMAT)) {
        throw refuse('was written by a newer release. Import it with that one');
      }
      isWhole = 'end' in line && line.end === count;
      count++;
      yield line;
    }
  } catch (error) {
    throw error instanceof Refusal ? error : refuse(`cannot be read as an export: ${messageOf(error)}`);
  }
  if (!isWhole) throw refuse('is cut short');
}
