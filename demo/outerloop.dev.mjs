// "outerloop dev" calls this before it reads the config, and stops what it started when it ends.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { access, constants } from 'node:fs/promises';
import { createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeExpenses } from './infra/expenses.mjs';
import { setUp } from './infra/set-up.mjs';
import { at, firstPort, paths, urls } from './infra/site.mjs';

const answerOf = (url) =>
  fetch(url, { signal: AbortSignal.timeout(5_000) })
    .then((response) => response.text())
    .catch(() => undefined);
const isHosted = async () => (await answerOf(`http://127.0.0.1:${firstPort()}`)) === at();

async function isFree(port) {
  const server = createServer((socket) => socket.destroy()).listen(port, '127.0.0.1');
  return once(server, 'listening').then(
    () => once(server.close(), 'close'),
    () => false,
  );
}
const portsAreFree = async () =>
  (await Promise.all([0, 1, 2].map((offset) => isFree(firstPort() + offset)))).every(Boolean);

/**
 * Makes the demo's data if it is missing, and runs its service unless that is running. Where another program has taken
 * one of its ports it moves, unless `keepPorts` says that the addresses have been handed out.
 */
export default async function startDemo({ keepPorts = false } = {}) {
  await setUp();
  // In a container only .outerloop is writable.
  await access(at(), constants.W_OK).then(
    () => writeExpenses(at()),
    () => {},
  );
  let host;
  if (!(await isHosted())) {
    while (!keepPorts && !(await portsAreFree()) && !(await isHosted())) firstPort({ pickAgain: true });
    // Detached, so that Ctrl-C does not stop the service under a deploy that is still finishing.
    host = fork(at('infra', 'host.mjs'), {
      detached: true,
      env: {},
      execArgv: [],
      stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
    });
    // The host ends with this process, and does not keep it alive.
    host.unref();
    host.channel.unref();
  }

  const hasEnded = () => !host || host.exitCode !== null || host.signalCode !== null;
  async function stop() {
    if (hasEnded()) return;
    host.ref();
    host.kill();
    await once(host, 'exit');
  }

  // A release that does not start must not keep its own rollback from starting, so this waits only so long.
  const answers = async () =>
    (await answerOf(`${urls.staging}/health`)) && (await answerOf(`${urls.production}/health`));
  for (const giveUpAt = Date.now() + 15_000; !(await answers()) && Date.now() < giveUpAt; ) await sleep(25);
  if (!(await isHosted())) {
    await stop();
    throw new Error(
      `The demo's service could not use port ${firstPort()}. Remove ${paths.data('port')} to pick another.`,
    );
  }
  return { url: `${urls.production}/version`, stop };
}
