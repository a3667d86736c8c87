import { z } from '@outerloop/sdk';
import { openRequest, openSandbox } from '@outerloop/testing';
import { expect, onTestFinished, test, vi } from 'vitest';
import { pdfOf } from '../../demo/infra/expenses.mjs';
import { scanLoki } from '../../services/diagnosis-agent/src/logs/loki.ts';
import { Tally } from '../../services/diagnosis-agent/src/logs/tally.ts';
import { renderSections } from '../../services/docs-agent/src/notes/render.ts';
import { publishingTool } from '../../services/docs-agent/src/publishing/publish.ts';
import { financeAgent } from '../../services/finance-agent/src/index.ts';
import { PdfReader } from '../../services/finance-agent/src/reading/pdf.ts';
import { makeHistory } from '../support/history.ts';
import { startStripe } from '../support/stripe.ts';

const range = (count) => Array.from({ length: count }, (_, n) => n);

/** Counts what a Loki has, `perInstant` lines at each time. Every hundredth line is an error. */
async function readLoki(count, perInstant) {
  const lines = range(count).map((n) => [(1_000 + Math.floor(n / perInstant)) * 1e6, n % 100 ? 'INFO ok' : 'ERROR no']);
  async function get(_, { query: { query, end, limit, direction } }) {
    const found = lines.filter(([nanos, line]) => nanos < Number(end) && (!query.includes('|~') || line[0] === 'E'));
    const values = (direction === 'forward' ? found : found.reverse()).slice(0, limit);
    return { data: { resultType: 'streams', result: [{ stream: {}, values }] } };
  }
  const tally = new Tally({ from: 0, since: 1, until: 100_000 });
  await scanLoki({ get }, '{app="api"}', tally);
  return [tally.patterns.all().reduce((sum, { during }) => sum + during, 0), tally.notes.join()];
}

test.each([1, 2_500])('Loki is read whole up to 30,000 lines, %i to an instant', async (perInstant) => {
  expect(await readLoki(30_000, perInstant)).toEqual([30_000, '']);
  expect(await readLoki(30_001, perInstant)).toEqual([301, expect.stringContaining('look like trouble')]);
});

test("more of Loki's lines in one instant than a page holds are not passed over in silence", async () => {
  expect(await readLoki(4_999, 6_000)).toEqual([4_999, '']);
  expect(await readLoki(6_000, 6_000)).toEqual([5_000, expect.stringContaining('one instant')]);
});

test('a receipt gets 20 s, and one that takes longer does not harm the next', async () => {
  const reader = new PdfReader();
  onTestFinished(() => reader.close());
  const timeout = vi.spyOn(AbortSignal, 'timeout').mockReturnValueOnce(AbortSignal.abort());
  onTestFinished(() => timeout.mockRestore());
  expect(await reader.read(pdfOf(['Total 11.00']), 'slow')).toEqual({
    problem: 'reading it took too much time or memory',
  });
  expect((await reader.read(pdfOf(['Total 22.00']), 'next')).text).toContain('22.00');
  expect((await reader.read(pdfOf(['Total 11.00']), 'slow')).text).toContain('11.00');
  expect(timeout.mock.calls).toEqual(Array(3).fill([20_000]));
});

test.each([
  [1_000, /^Refund 1.00 USD of ch_999\b/],
  [1_001, /latest 1,?000/],
])('an order that is the %ith latest charge', async (place, said) => {
  const stripe = await startStripe(range(place).map((n) => ({ amount: 100, description: `Order ${n + 1}` })));
  const box = await openSandbox({
    agents: [financeAgent({ stripe: stripe.settings })],
    people: { me: {}, lead: { roles: ['finance'] } },
  });
  onTestFinished(() => box.close());
  const thread = await box.send(`refund order ${place}`);
  expect(openRequest(thread)?.title ?? thread.end.result.summary).toMatch(said);
});

test('notes are shown until they reach their room, breaking changes first', () => {
  const change = (section) => ({ sha: 'a'.repeat(40), section, text: 'x'.repeat(88) });
  const shown = (fixes) => renderSections([...Array(fixes).fill(change('fix')), change('breaking')], undefined, 5_000);
  expect([shown(49).omitted, shown(50).omitted]).toEqual([0, 1]);
  expect(shown(50).text).toMatch(/^### Breaking changes\n\n- X/);
});

test.each([
  [18_000, 10, false],
  [18_001, 10, true],
  [18_000, 9_000, false],
  [18_001, 9_000, true],
])('a diff of %i characters, after %i about it, is cut and says so: %s', async (length, aboutLength, isCut) => {
  const { dir } = makeHistory(['Start']);
  const HEAD = '--- /dev/null\n+++ b/a.md\n@@ -0,0 +1,1 @@\n+';
  const text = `${'THE END'.padStart(length - HEAD.length - 1, 'x')}\n`;
  const plan = async () => ({ path: 'a.md', title: 'A page', about: 'a'.repeat(aboutLength), edit: () => text });
  const options = { projects: { site: { repository: dir } }, approver: 'admin', author: 'Docs <docs@example.com>' };
  const tool = publishingTool(options, {
    name: 'publish',
    description: 'Publishes.',
    input: z.object({ as: z.string() }),
    plan,
  });
  const playbook = () => ({ intent: 'publish', input: { as: 'commit' } });
  const agent = { name: 'docs', description: 'Writes.', prompt: '.', tools: [tool], playbook };
  const box = await openSandbox({ agents: [agent], people: { me: {}, lead: { roles: ['admin'] } } });
  onTestFinished(() => box.close());
  const { evidence } = openRequest(await box.send('Publish.'));
  expect([evidence.includes('THE END\n'), evidence.includes(`the start of ${length} characters`)]).toEqual([
    !isCut,
    isCut,
  ]);
});
