import { expect, test } from 'vitest';
import { seal, unseal } from '../src/index.ts';

test('a sealed text opens under its secret, also after a rotation, and under no other', () => {
  const sealed = seal(['old'], '登录 https://example.com/#link');
  expect(Buffer.from(sealed.slice(7), 'base64url').toString()).not.toContain('link');
  expect(unseal(['new', 'old'], sealed)).toBe('登录 https://example.com/#link');
  expect(() => unseal(['new'], sealed)).toThrow('another OUTERLOOP_SECRET');
  expect(() => unseal(['old'], sealed.slice(0, -4))).toThrow('another OUTERLOOP_SECRET');
  expect(unseal(['new'], 'Plain.')).toBe('Plain.');
});
