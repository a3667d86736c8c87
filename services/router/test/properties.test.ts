import { createHmac } from 'node:crypto';
import { Refusal } from '@outerloop/core';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { damaged, jumbleOf, oneOf, seeded } from '../../../test/support/properties.ts';
import { parseJson, readMessage, traceOf } from '../src/input.ts';
import { checkCallback } from '../src/results/addresses.ts';
import { hubSignature, sharedToken } from '../src/sources/webhooks/sender.ts';

test("a body's structure is counted exactly, whatever its strings hold", () => {
  const property = fc.property(fc.array(jumbleOf('"', '\\', '\\"', '[', ','), { minLength: 1 }), (strings) => {
    const [body, structure] = [JSON.stringify(strings), JSON.stringify(strings.map(() => '')).length];
    expect(parseJson(body, structure)).toEqual(strings);
    expect(() => parseJson(body, structure - 1)).toThrow('too many values');
  });
  fc.assert(property, seeded());
});

test('a file is stored as it was sent, and base64 with a stray character is refused', () => {
  const decode = (content) => readMessage({ text: 'x', files: [{ name: 'a', content }] }).files[0].content;
  const property = fc.property(fc.uint8Array(), fc.nat(), oneOf(...' ,%.\0é退'), (bytes, at, stray) => {
    const content = Buffer.from(bytes).toString('base64');
    expect(decode(content.replace(/.{8}/g, '$&\r\n'))).toEqual(Buffer.from(bytes));
    expect(() => decode([...content].toSpliced(at % (content.length + 1), 0, stray).join(''))).toThrow(
      'must be base64',
    );
  });
  fc.assert(property, seeded());
});

test('a damaged traceparent gives well-formed ids, or none', () => {
  const header = Buffer.from('00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01');
  const property = fc.property(damaged(header), (bytes) => {
    const trace = traceOf(bytes.toString('latin1'));
    if (trace) expect(`${trace.traceId} ${trace.parentSpanId}`).toMatch(/^[\da-f]{32} [\da-f]{16}$/);
  });
  fc.assert(property, seeded(1_000));
});

test('a callback address that passes lies below the allowed one', () => {
  const config = { systems: { shop: { callbacks: { allow: ['https://shop.example/hooks'], secret: 's' } } } };
  const tails = jumbleOf('/', '/', '..', '%2e', '%2F', '\\', ';', '@', '?', '#', 'a', '.example', '/hooks');
  let passed = 0;
  const property = fc.property(oneOf('https://shop.example', 'https://shop.example/hooks'), tails, (start, tail) => {
    let address = '';
    try {
      address = checkCallback(config, { kind: 'system', id: 'shop' }, start + tail);
    } catch (error) {
      return error instanceof Refusal;
    }
    passed++;
    expect(address).toMatch(/^https:\/\/shop\.example\/hooks(?:[/?#]|$)/);
    expect(new URL(address).pathname.replace(/%2e/gi, '.')).not.toMatch(/\/\.\.(?:[/;]|$)|%2f/i);
  });
  fc.assert(property, seeded(1_000));
  expect(passed).toBeGreaterThan(10);
});

test('a signature fits its own body and secret only', () => {
  const body = Buffer.from('{"action":"opened","title":"退款"}');
  const signature = Buffer.from(`sha256=${createHmac('sha256', 'secret').update(body).digest('hex')}`);
  const verify = (body, given, secret) => () =>
    hubSignature('X-Signature')({ headers: { 'x-signature': given.toString('latin1') }, body }, String(secret));
  expect(verify(body, signature, 'secret')).not.toThrow();
  const property = fc.property(damaged(body), damaged(signature), (otherBody, other) => {
    for (const wrong of [
      verify(otherBody, signature, 'secret'),
      verify(body, other, 'secret'),
      verify(body, signature, other),
    ])
      expect(wrong).toThrow('missing or wrong');
  });
  fc.assert(property, seeded(100));
});

test('a shared token passes whole, in each of its places, and no other does', () => {
  const token = fc.stringMatching(/^[\w:+/=.~-]{1,20}$/);
  const places = oneOf(
    (token) => ({ headers: { authorization: `Bearer ${token}` }, query: {} }),
    (token) => ({ headers: { authorization: `basic ${btoa(`user:${token}`)}` }, query: {} }),
    (token) => ({ headers: {}, query: { access_token: token } }),
  );
  const property = fc.property(token, token, places, (secret, more, put) => {
    sharedToken(put(secret), secret);
    for (const wrong of [secret + more, `${more}:${secret}`, secret.slice(1)])
      expect(() => sharedToken(put(wrong), secret)).toThrow('Authorization');
  });
  fc.assert(property, seeded(100));
});
