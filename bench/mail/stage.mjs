// What Outerloop and its baselines both stand on. Every server is on loopback, and only addresses are used, no names.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { setTimeout as pause } from 'node:timers/promises';
import { createTransport } from 'nodemailer';
import { SMTPServer } from 'smtp-server';

export const host = '127.0.0.1';
export const CONNECTIONS = 8;

/** With `pool: false`, each mail opens a connection of its own. */
export const clientOf = (port, pool = true) =>
  createTransport({ host, port, pool, ignoreTLS: true, maxConnections: CONNECTIONS, maxMessages: Infinity });

/** An SMTP server that answers once `take` has resolved. */
export async function listen(take) {
  const server = new SMTPServer({
    authOptional: true,
    disableReverseLookup: true,
    disabledCommands: ['STARTTLS'],
    onData(stream, _, done) {
      const chunks = [];
      stream.on('data', (chunk) => chunks.push(chunk));
      stream.on('end', () => Promise.resolve(take(Buffer.concat(chunks))).then(() => done(), done));
    },
  }).on('error', () => {});
  await once(server.listen(0, host), 'listening');
  return server.server.address().port;
}

/** The port of a relay to `port` that holds back each of the server's answers. */
export async function slowed(port, delayMs) {
  if (!delayMs) return port;
  const relay = createServer({ noDelay: true }, (client) => {
    const server = connect({ port, host, noDelay: true });
    for (const socket of [client, server]) socket.on('error', () => {});
    client.pipe(server);
    server.on('data', (chunk) => setTimeout(() => client.write(chunk), delayMs));
    server.on('close', () => setTimeout(() => client.end(), delayMs));
  });
  await once(relay.listen(0, host), 'listening');
  return relay.address().port;
}

/** A count that can be waited for. A wait fails after two minutes. */
export function counter() {
  let [count, waiting] = [0, []];
  return {
    add() {
      count++;
      waiting = waiting.filter(([goal, resolve]) => count < goal || void resolve());
    },
    after: (more) =>
      new Promise((resolve, reject) => {
        const goal = count + more;
        const timer = setTimeout(() => reject(new Error(`${goal - count} of ${more} did not arrive.`)), 120_000);
        waiting.push([goal, () => resolve(clearTimeout(timer))]);
      }),
  };
}

/** The median time from `work` to `reached`, for one item at a time. Each is `finished` before the next. */
export async function alone(items, work, reached, finished = reached, pauseMs = 0) {
  const times = [];
  for (const item of items) {
    if (pauseMs) await pause(pauseMs);
    const began = performance.now();
    const timed = reached.after(1).then(() => times.push(performance.now() - began));
    await Promise.all([timed, finished.after(1), work(item)]);
  }
  return { 'ms alone': +times.sort((a, b) => a - b)[times.length >> 1].toFixed(1) };
}

/** The rate at which `work` gets `count` items `finished`, and this process's processor time for each. */
export async function together(count, work, finished) {
  const [began, used] = [performance.now(), process.cpuUsage()];
  await Promise.all([finished.after(count), work()]);
  const { user, system } = process.cpuUsage(used);
  return {
    'a second': Math.round((count * 1000) / (performance.now() - began)),
    'cpu ms': +((user + system) / 1000 / count).toFixed(2),
  };
}
