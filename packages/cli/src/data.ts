import { ArchivedStore, archiveEnded, erase, exportTo, importFrom, type Progress } from '@outerloop/archive';
import { Refusal } from '@outerloop/core';
import { isThreadId, unavailable } from '@outerloop/event-store';
import { type Host, openHost, requireDurableRedis } from '@outerloop/service';
import { readableLog } from './dev/logs.ts';
import { envOrDevs } from './dev/state.ts';
import { count } from './output.ts';
import { loadConfig } from './project.ts';

const logTo = { write: (line: string) => void process.stderr.write(readableLog(line)) };

async function withHost(use: (host: Host) => Promise<string>): Promise<void> {
  const host = openHost({ config: await loadConfig(), env: envOrDevs(), logTo });
  try {
    await host.connect(AbortSignal.timeout(10_000));
    console.log(await use(host));
  } catch (error) {
    if (error instanceof Refusal || host.redis.status === 'ready') throw error;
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
    const done = await exportTo(file, store, { force, onProgress: progress() });
    return `Exported ${counted(done)} to ${file}.`;
  });

export const importAll = (file: string) =>
  withHost(async (host) => {
    await requireDurableRedis(host);
    const done = await importFrom(file, host.store, progress());
    return `Imported ${counted(done)}.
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
    const { threads, mentions, live, actors } = await erase(store, config, subject, { dryRun: !yes });
    const memories = (await runtime.memories.all()).filter(
      ({ requester = '', source }) => actors.includes(requester) || threads.includes(source.threadId),
    );
    const what = `${count(threads.length, 'thread')}, ${count(memories.length, 'memory', 'memories')}, and the person's name and words in ${count(mentions.length, 'other thread')}`;
    if (yes) for (const memory of memories) await runtime.memories.delete(memory);
    const next = live.length > 0 ? `First cancel those that have not ended: ${live.join(' ')}` : 'Add --yes to do it.';
    return yes ? `Erased ${what}.` : [`This would erase ${what}.`, ...threads, next].join('\n');
  });
