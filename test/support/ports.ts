import { once } from 'node:events';
import { createServer } from 'node:net';

const given = new Set();

/** A free loopback port below the range that outgoing connections use, so that none takes it before the test does. */
export async function freePort() {
  for (;;) {
    // `fetch` refuses port 10080.
    const port = 10_100 + Math.floor(Math.random() * 21_900);
    if (given.has(port)) continue;
    given.add(port);
    const server = createServer().listen(port, '127.0.0.1');
    const free = await once(server, 'listening').catch(() => false);
    if (!free) continue;
    await once(server.close(), 'close');
    return port;
  }
}
