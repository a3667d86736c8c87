import { appendFileSync, renameSync, statSync } from 'node:fs';

const LOG_BYTES = 8 * 2 ** 20;

/** Adds a line. A full log replaces the one before it, so there are two at most. */
export function log(path, line) {
  if (statSync(path, { throwIfNoEntry: false })?.size >= LOG_BYTES) renameSync(path, `${path}.1`);
  appendFileSync(path, `${line}\n`);
}
