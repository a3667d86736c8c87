import { expect, test } from 'vitest';
import { isChinese } from '../src/index.ts';

test.each([
  ['给订单 1042 退款', true],
  ['deploy backend v1.8.3 到生产', true],
  ['请检查 link to the old dashboard 是否还能打开', true],
  ['Review the claim from 李丹丹', false],
  ["李丹's expenses, March", false],
  ['refund order 1042', false],
])('"%s" is Chinese: %s', (text, chinese) => expect(isChinese(text)).toBe(chinese));
