import { randomUUID } from 'node:crypto';
import { mkdir, readdir, readlink, rm, stat, symlink } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { DAY_MS } from '@outerloop/integrations';
import { DidNotRun, type Json, messageOf } from '@outerloop/sdk';

const KEEP_MS = 30 * DAY_MS;

export type JobState =
  | { state: 'running'; ref?: Json }
  | { state: 'succeeded'; link?: string }
  /** `untouched`: it never began, so there is nothing to put back. */
  | { state: 'failed'; detail: string; untouched?: boolean }
  /** It was started, and how it ended is not known. */
  | { state: 'lost'; detail: string }
  /** There is no trace of it from here. */
  | { state: 'unseen' };

/** One run of a deploy command or workflow. It goes on without the worker that started it. */
export interface Job {
  /** How often it is worth a look. */
  pollMs: number;
  /** Call it only with the job's claim. Returns what `look` needs to find it, if anything. */
  start(): Promise<Json>;
  look(ref: Json): Promise<JobState>;
}

const unlessExists = (error: NodeJS.ErrnoException) => {
  if (error.code !== 'EEXIST') throw error;
  return false;
};

/** The folder in which the workers of one machine keep track of jobs. */
export function jobFolder(stateDirectory: string) {
  const root = resolve(stateDirectory);
  return {
    pathOf: (id: string) => join(root, id),

    /** A name that these workers share, and that changes if the folder is lost. */
    async home(): Promise<string> {
      try {
        await mkdir(root, { recursive: true, mode: 0o700 });
        // A link is made with its content in one step, so two workers cannot both name the folder.
        await symlink(randomUUID(), join(root, 'home')).catch(unlessExists);
        return await readlink(join(root, 'home'));
      } catch (error) {
        throw new DidNotRun(`stateDirectory: ${messageOf(error)}`, { retry: false });
      }
    },

    /** True for exactly one caller, ever: the one that may start the job. */
    claim: (id: string): Promise<boolean> => mkdir(join(root, id)).then(() => true, unlessExists),

    /** Removes old jobs. It is only tidying, so it never fails. */
    async prune(): Promise<void> {
      const entries = await readdir(root, { withFileTypes: true }).catch(() => []);
      const jobs = entries.filter((entry) => entry.isDirectory() && /^job-[0-9a-f]{20}(?:-back)?$/.test(entry.name));
      await Promise.allSettled(
        jobs.map(async ({ name }) => {
          if ((await stat(join(root, name))).mtimeMs < Date.now() - KEEP_MS)
            await rm(join(root, name), { recursive: true });
        }),
      );
    },
  };
}
