import { expect, onTestFinished, test } from 'vitest';
import { freePort } from '../../../test/support/ports.ts';
import { openClient, unavailable } from '../src/connection.ts';

test.each(['redis', 'redis+cluster'])(
  "%s: a Redis that is away is reported without its client's options",
  async (scheme) => {
    const client = openClient(`${scheme}://127.0.0.1:${await freePort()}`).on('error', () => {});
    onTestFinished(() => client.disconnect());
    await expect(client.get('key').catch(unavailable)).rejects.toMatchObject({
      message: 'Redis is not available: there is no connection to it.',
      cause: { message: 'there is no connection to it.' },
    });
  },
);
