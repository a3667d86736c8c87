// Where everything in this demo is. The config and the scripts beside this file all read it.
import { randomInt } from 'node:crypto';
import { mkdirSync, readlinkSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export const ENVIRONMENTS = ['staging', 'production'];

/** A path in the demo's folder. */
export const at = (...parts) => join(fileURLToPath(new URL('..', import.meta.url)), ...parts);
const data = (...parts) => at('.outerloop', 'demo', ...parts);

export const paths = {
  data,
  repository: data('backend'),
  /** One line of JSON for each run of the deploy command. */
  deploys: data('deploys.jsonl'),
  log: (environment) => data(environment, 'backend.log'),
  /** A link to the release that the environment should run. */
  current: (environment) => data(environment, 'current'),
};

/** The first of this demo's three ports. It is picked once, at random, so that demos can run side by side. `fetch` refuses 10080. */
export function firstPort({ pickAgain = false } = {}) {
  mkdirSync(data(), { recursive: true });
  if (pickAgain) rmSync(data('port'));
  try {
    // A link is made with its content in one step, so processes that start together agree on the number.
    symlinkSync(String(10_100 + 3 * randomInt(7_000)), data('port'));
  } catch (error) {
    if (error.code !== 'EEXIST') throw error;
  }
  return Number(readlinkSync(data('port')));
}

export const urls = {
  get staging() {
    return `http://127.0.0.1:${firstPort() + 1}`;
  },
  get production() {
    return `http://127.0.0.1:${firstPort() + 2}`;
  },
};
