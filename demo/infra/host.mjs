// The demo's stand-in for a hosting platform. It runs each environment's current release as a process, restarts it when
// a deploy installs another, and sends it traffic. It ends with the process that started it.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { log } from './log.mjs';
import { at, ENVIRONMENTS, firstPort, paths, urls } from './site.mjs';
import { nthRequest } from './traffic.mjs';

const REQUEST_EVERY_MS = { staging: 1_000, production: 200 };
const RESTART_AFTER_MS = 1_000;

// The port makes this the demo's only host, and tells others whose it is.
await once(createServer((_, response) => response.end(at())).listen(firstPort(), '127.0.0.1'), 'listening');

const services = new Map();

function keepRunning(environment, port) {
  const release = realpathSync(paths.current(environment));
  const service = services.get(environment);
  if (service && !service.endedAt) return service.release === release || service.child.kill();
  if (service?.release === release && Date.now() < service.endedAt + RESTART_AFTER_MS) return;
  const env = { PORT: port, ENVIRONMENT: environment };
  const child = fork(join(release, 'server.mjs'), { cwd: release, env, stdio: ['ignore', 'pipe', 'pipe', 'ipc'] });
  for (const input of [child.stdout, child.stderr])
    createInterface({ input }).on('line', (line) => log(paths.log(environment), line));
  const started = { release, child };
  child.once('exit', () => Object.assign(started, { endedAt: Date.now() }));
  services.set(environment, started);
}

const timers = ENVIRONMENTS.flatMap((environment) => {
  const url = urls[environment];
  const { port } = new URL(url);
  let sent = 0;
  const send = () =>
    fetch(url + nthRequest(sent++))
      .then((response) => response.text())
      .catch(() => {});
  keepRunning(environment, port);
  return [setInterval(keepRunning, 100, environment, port), setInterval(send, REQUEST_EVERY_MS[environment])];
});

async function stop() {
  for (const timer of timers) clearInterval(timer);
  const running = [...services.values()].filter(({ endedAt }) => !endedAt);
  await Promise.all(running.map(({ child }) => child.kill() && once(child, 'exit')));
  process.exit();
}
for (const event of ['disconnect', 'SIGTERM', 'SIGINT']) process.on(event, stop);
if (process.send && !process.connected) await stop();
