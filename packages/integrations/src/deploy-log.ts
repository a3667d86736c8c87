import { readFile } from 'node:fs/promises';
import { z } from '@outerloop/sdk';

/** Seconds or milliseconds since 1970, or a date that starts with its year or spells its month: 04/01 is no date. */
const moment = z.coerce
  .string()
  .regex(/^(?:\d{10}(?:\d{3}|\.\d+)?$|\d{4}-\d\d-\d\d|(?:\d\d? )?[a-z]{3}.* \d{4}\b)/i)
  .transform((text) => (Number(text) ? Number(text) * (Number(text) < 1e11 ? 1_000 : 1) : text))
  .pipe(z.coerce.date());

const isSame = (one: string, other: string) => one.trim().toLowerCase() === other.toLowerCase();

const lineSchema = z.object({
  at: moment,
  service: z.string(),
  environment: z.string().default('production'),
  version: z.string(),
  previous: z.string().nullish(),
  action: z.string().default('deploy'),
});

/** One service's entries, in the file's order, from a JSON-lines file of deploys. `notes` say what could not be read. */
export async function readDeployLog(path: string, service: string, environment: string) {
  const notes: string[] = [];
  const text = await readFile(path, 'utf8').catch((error) => void notes.push(`The deploys file: ${error.code}.`));
  const entries = (text ?? '').split('\n').flatMap((line, index) => {
    try {
      return line.trim() ? [lineSchema.parse(JSON.parse(line.trim()))] : [];
    } catch {
      notes.push(
        `Line ${index + 1} of the deploys file is not JSON with at (an ISO or Unix time), service and version.`,
      );
      return [];
    }
  });
  return {
    entries: entries.filter((entry) => isSame(entry.service, service) && isSame(entry.environment, environment)),
    notes: notes.slice(0, 3),
  };
}
