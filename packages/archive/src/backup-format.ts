import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { type Event, FORMAT, messageOf, Refusal } from '@outerloop/core';

/** The version of an export's lines. The events in them have their own. */
export const EXPORT_FORMAT = 1;
/** Each piece of a compressed stream goes to another thread and back, so the pieces are large. */
export const STREAM_BYTES = 1 << 18;

/** In a key's name the prefix is written as `*`. A large key takes several lines. */
export interface KeyLine {
  key: string;
  type: 'string' | 'list' | 'set' | 'hash' | 'zset';
  values: string[];
  expiresAt?: number | undefined;
}

/**
 * An export is gzipped JSON lines: a header, the inbox, the threads, Redis's other keys, the archive's files, and an end
 * that counts them all. A thread that comes `again` replaces its earlier lines.
 */
export type Line =
  | { outerloopExport: number; eventFormat: number; takenAt: string }
  | { thread: string; events: Event[]; again?: true }
  | KeyLine
  | { archived: string; base64: string }
  | { end: number };

/** Not `readline`, which in newer releases of Node also ends a line at U+2028. JSON leaves that character as it is. */
async function* splitLines(input: AsyncIterable<Uint8Array>): AsyncGenerator<string[]> {
  const decoder = new TextDecoder();
  let open = '';
  for await (const bytes of input) {
    const lines = decoder.decode(bytes, { stream: true }).split('\n');
    lines[0] = open + lines[0];
    open = lines.pop() ?? '';
    yield lines;
  }
  if (open) yield [open];
}

/** The lines of an export. It throws where the file is not one, is of a newer format, or is not whole. */
export async function* readLines(file: string, name: string): AsyncGenerator<Line> {
  const refuse = (cause: string) => new Refusal('invalid', `${name} ${cause}.`);
  let count = 0;
  let isWhole = false;
  try {
    // This reads on past the last line, since gzip's checksum comes after it.
    const input = pipeline(createReadStream(file), createGunzip({ chunkSize: STREAM_BYTES }), () => {});
    for await (const texts of splitLines(input)) {
      for (const text of texts) {
        const line: Line = JSON.parse(text);
        if (count === 0 && !('outerloopExport' in line)) throw refuse('is not an Outerloop export');
        if ('outerloopExport' in line && (line.outerloopExport > EXPORT_FORMAT || line.eventFormat > FORMAT)) {
          throw refuse('was written by a newer release. Import it with that one');
        }
        isWhole = 'end' in line && line.end === count;
        count++;
        yield line;
      }
    }
  } catch (error) {
    if (error instanceof Refusal) throw error;
    const cause = messageOf(error);
    if (cause === 'incorrect header check') throw refuse('is not gzipped. If it was unpacked, gzip it again');
    throw refuse(
      `cannot be read as an export${error instanceof SyntaxError ? `, at line ${count + 1}` : ''}: ${cause}`,
    );
  }
  if (!isWhole) throw refuse('is cut short');
}
