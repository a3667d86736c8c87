import { randomUUID } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { rm, stat } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import {
  ArchivedStore,
  archiveEnded,
  erase,
  exportTo,
  importFrom,
  type Progress,
  writeWhole,
} from '@outerloop/archive';
import { Refusal } from '@outerloop/core';
import { isReply, isThreadId, unavailable } from '@outerloop/event-store';
import { type Host, openHost, requireDurableRedis } from '@outerloop/service';
import { readableLog } from './dev/logs.ts';
import { envOrDevs } from './dev/state.ts';
import { count } from './output.ts';
import { loadConfig } from './project.ts';

const logTo = { write: (line: string) => void process.stderr.write(readableLog(line)) };

async function withHost(use: (host: Host) => Promise<string | undefined>): Promise<void> {
  const host = openHost({ config: await loadConfig(), env: envOrDevs(), logTo });
  try {
    await host.connect(AbortSignal.timeout(10_000));
    const outcome = await use(host);
    if (outcome) console.log(outcome);
  } catch (error) {
    if (error instanceof Refusal || (host.redis.status === 'ready' && !isReply(error))) throw error;
    unavailable(error);
  } finally {
    await host.close();
  }
}

const counted = ({ threads, keys, archived }: Progress) =>
  `${count(threads, 'thread')}, ${count(keys, 'other key')} and ${count(archived, 'archived file')}`;

/** Prints at most a line a second. */
function progress(): (done: Progress) => void {
  let printedAt = Date.now();
  return (done) => {
    if (Date.now() - printedAt < 1_000) return;
    printedAt = Date.now();
    console.error(`${counted(done)} so far`);
  };
}

export const exportAll = (file: string, { force }: { force?: boolean }) =>
  withHost(async ({ store }) => {
    const { stdout } = process;
    if (file === '-' && stdout.isTTY)
      throw new Refusal('invalid', 'An export is gzipped. Send it to a pipe, or name a file.');
    const done = await exportTo(file === '-' ? stdout : file, store, { force, onProgress: progress() }).catch(
      (error) => {
        throw error.syscall ? new Refusal('invalid', `Standard output cannot be written: ${error.message}`) : error;
      },
    );
    if (file !== '-') return `Exported ${counted(done)} to ${file}.`;
    console.error(`Exported ${counted(done)}.`);
  });

/** An import reads its file twice, so what comes through a pipe is kept in a temporary one. */
async function asFile<T>(source: string, use: (file: string) => Promise<T>): Promise<T> {
  const isPipe = source === '-' || (await stat(source).catch(() => undefined))?.isFIFO();
  if (!isPipe) return use(source);
  const file = join(tmpdir(), `outerloop-import-${randomUUID()}`);
  try {
    await writeWhole(file, (out) => pipeline(source === '-' ? process.stdin : createReadStream(source), out), {
      mode: 0o600,
    });
    return await use(file);
  } finally {
    await rm(file, { force: true });
  }
}

export const importAll = (source: string) =>
  withHost(async (host) => {
    await requireDurableRedis(host);
    const options = { name: source === '-' ? 'Standard input' : source, onProgress: progress() };
    const done = await asFile(source, (file) => importFrom(file, host.store, options));
    const overtaken =
      done.overtaken > 0 ? ` The archive knew how ${count(done.overtaken, 'thread')} went on, and keeps that.` : '';
    return `Imported ${counted(done)}.${overtaken}
The stop switch is on, so no effect starts. The export is from ${done.takenAt}, and does not know what ran since.
Review the ${count(done.live, 'thread')} that had not ended ("outerloop list"), cancel those whose work was done, then run "outerloop agents resume --all".`;
  });

export const archiveNow = () =>
  withHost(async ({ store, config, runtime }) => {
    if (!config.archive || !(store instanceof ArchivedStore))
      throw new Refusal('invalid', 'archive: the config names none.');
    const agents = (await runtime.agents.list()).map(({ name }) => name);
    return `Archived ${count(await archiveEnded(store, { agents, afterMs: config.archive.afterMs }), 'thread')}.`;
  });

export const eraseSubject = ({ thread, person, yes }: { thread?: string; person?: string; yes?: boolean }) =>
  withHost(async ({ store, config, runtime }) => {
    if (thread && !isThreadId(thread))
      throw new Refusal('invalid', '--thread: give the whole id, of 24 characters. "outerloop list" shows it.');
    const subject =
      thread && !person ? { thread: (await runtime.threads.get(thread)).id } : !thread && person && { person };
    if (!subject) throw new Refusal('invalid', 'Give either --thread or --person.');
    const { threads, mentions, live, memories } = await erase(store, config, subject, { dryRun: !yes });
    const what = `${count(threads.length, 'thread')}, ${count(memories, 'memory', 'memories')}, and the person's name and words in ${count(mentions.length, 'other thread')}`;
    const next = live.length > 0 ? `First let these end, or cancel them: ${live.join(' ')}` : 'Add --yes to do it.';
    return yes ? `Erased ${what}.` : [`This would erase ${what}.`, ...threads, next].join('\n');
  });
