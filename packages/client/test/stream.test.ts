import fc from 'fast-check';
import { expect, test } from 'vitest';
import { jumbleOf, seeded } from '../../../test/support/properties.ts';
import { follow } from '../src/stream.ts';

test('each event comes once, wherever its bytes are split and its connection breaks', async () => {
  const texts = fc.array(jumbleOf('\n', 'data: ', '退款', '\u2028'), { minLength: 1, maxLength: 4 });
  const property = fc.asyncProperty(texts, fc.integer({ min: 1, max: 40 }), fc.nat(60), async (texts, size, more) => {
    const events = texts.map((text, at) => ({ seq: at + 1, text }));
    const send = async (_method, _path, { query: { after } }) => {
      const frames = events.slice(after).map((event) => `id: ${event.seq}\ndata: ${JSON.stringify(event)}\n\n:\n\n`);
      if (frames.length === 0) return new Response(null, { status: 204 });
      const bytes = Buffer.from(frames.join('')).subarray(0, Buffer.byteLength(frames[0]) + more);
      const chunks = Array.from({ length: Math.ceil(bytes.length / size) }, (_, n) =>
        bytes.subarray(n * size, (n + 1) * size),
      );
      return new Response(ReadableStream.from(chunks));
    };
    const seen = [];
    for await (const event of follow(send, '/')) seen.push(event);
    expect(seen).toEqual(events);
  });
  await fc.assert(property, seeded(50));
});
