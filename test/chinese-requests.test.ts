import { openRequest, openSandbox } from '@outerloop/testing';
import { expect, onTestFinished, test } from 'vitest';
import { docsAgent } from '../services/docs-agent/src/index.ts';
import { financeAgent } from '../services/finance-agent/src/index.ts';
import { makeHistory } from './support/history.ts';
import { startStripe } from './support/stripe.ts';

async function open(agent) {
  const people = { me: {}, lead: { roles: ['finance'] } };
  const box = await openSandbox({ agents: [agent], people, now: '2027-01-04T12:00:00Z' });
  onTestFinished(() => box.close());
  return box;
}

test('a claim is answered in Chinese, and its approver still gets English', async () => {
  const box = await open(financeAgent({}));
  const content = '日期,商户,金额\n2026-12-20,书店,10.00\n2026-12-20,书店,10.00\n2027-06-01,车站,5.00\n';
  const asked = await box.send({ text: '请审核这份报销单', requester: 'me', files: [{ name: 'a.csv', content }] });
  expect(openRequest(asked).evidence).toContain('it repeats row 2');
  const { summary } = (await box.answer(asked, 'lead', 'approve')).end.result;
  expect(summary.split('\n')).toEqual([
    '已批准，批准人：lead。a.csv，报销人 me：共 3 行，25.00 USD。',
    '可支付：10.00 USD（1 行）。',
    '暂缓，不予支付：15.00 USD（2 行）。',
    '暂缓，第 3 行 (2026-12-20, 书店, 10.00 USD): 与第 2 行重复',
    '暂缓，第 4 行 (2027-06-01, 车站, 5.00 USD): 日期在未来',
    '文件：a.report.csv, a.accountant.csv, a.accountant.xlsx',
  ]);
});

test.each([
  ['审核报销单', [], /^报销单是哪个文件/],
  ['创建付款链接', ['20 美元', '年会'], /^已创建 20.00 USD 的付款链接（年会）/],
  ['退款', ['ch_0'], /^已为 ch_0 退款 100.00 USD/],
  ['查询付款', [], /^ch_0: 100.00 USD/],
])("the finance agent's choice %s leads on", async (choice, answers, said) => {
  const stripe = await startStripe([{ amount: 10_000 }]);
  const box = await open(financeAgent({ stripe: stripe.settings }));
  let thread = await box.send({ text: '帮个忙', requester: 'me' });
  expect(openRequest(thread).choices.map(({ label }) => label)).toContain(choice);
  for (const text of [choice, ...answers]) {
    expect(openRequest(thread).title).toMatch(/^\p{sc=Han}/u);
    thread = await box.answer(thread, 'me', { text });
  }
  if (openRequest(thread)?.kind === 'approval') thread = await box.answer(thread, 'lead', 'approve');
  expect(openRequest(thread)?.title ?? thread.end.result.summary).toMatch(said);
});

test.each([
  ['最新版本', 'backend 的发布说明：从 v1.0.0 到 v1.1.0，共 1 项变更。'],
  ['未发布的变更', '共 2 项变更。建议版本号：v1.1.1'],
])("the docs agent's choice %s leads on", async (text, said) => {
  const commits = [{ message: 'Start', tag: 'v1.0.0' }, { message: 'Add a basket', tag: 'v1.1.0' }, 'Fix a', 'Fix b'];
  const box = await open(docsAgent({ projects: { backend: { repository: makeHistory(commits).dir } } }));
  const asked = await box.send({ text: '帮个忙', requester: 'me' });
  expect(openRequest(asked).choices.map(({ label }) => label)).toContain(text);
  expect((await box.answer(asked, 'me', { text })).end.result.summary).toContain(said);
});
