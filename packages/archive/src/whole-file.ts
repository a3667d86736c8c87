import { randomUUID } from 'node:crypto';
import { createWriteStream, lstatSync } from 'node:fs';
import { rename, rm, writeFile } from 'node:fs/promises';
import type { Writable } from 'node:stream';
import { Refusal } from '@outerloop/core';

/**
 * Writes a file that appears only once it is whole, so a failure leaves what was there. It replaces a file only with
 * `force`, and never a folder, a link or a device.
 */
export async function writeWhole(
  file: string,
  fill: (out: Writable) => Promise<void>,
  { force = false, mode }: { force?: boolean | undefined; mode?: number } = {},
): Promise<void> {
  const taken = new Refusal('conflict', `${file} exists. Name another file, or give --force to replace it.`);
  const partial = `${file}.${randomUUID().slice(0, 8)}.partial`;
  try {
    const present = lstatSync(file, { throwIfNoEntry: false });
    if (present && !present.isFile()) throw new Refusal('conflict', `${file} is not a plain file. Name another.`);
    if (present && !force) throw taken;
    await fill(createWriteStream(partial, { flags: 'wx', mode, flush: true }));
    // A rename replaces whatever has appeared meanwhile, so the name is claimed first.
    if (!force) await writeFile(file, '', { flag: 'wx' });
    await rename(partial, file);
  } catch (error) {
    await rm(partial, { force: true }).catch(() => {});
    const { code, syscall, message } = error as NodeJS.ErrnoException;
    if (code === 'EEXIST') throw taken;
    throw syscall ? new Refusal('invalid', `${file} cannot be written: ${message}`) : error;
  }
}
