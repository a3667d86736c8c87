import { HOUR_MS } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { openModel } from '@outerloop/model';
import { DidNotRun, pending } from '@outerloop/sdk';
import { describe, expect, onTestFinished, test } from 'vitest';
import { httpReply, message, startModelServer } from '../../../test/support/model-server.ts';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import {
  baselineOf,
  caseFrom,
  evaluate,
  given,
  openSandbox,
  regressions,
  runCase,
  scriptedModel,
} from '../src/index.ts';

const find = { intent: 'find_order', input: { order: '1' } };
const refund = (cents) => ({ intent: 'refund', input: { order: '1', cents } });
const done = { intent: 'done', input: { summary: 'Finished.' } };
const caseOf = (name, script, more) => ({
  name,
  text: 'refund order 1',
  tools: { find_order: { result: {} }, refund: { result: {} } },
  script,
  expect: { tools: ['find_order', 'refund'] },
  ...more,
});
const good = caseOf('good', [find, refund(1), done]);
const { agent } = refundsAgent();

async function sandboxOf(agent, model) {
  const sandbox = await openSandbox({ agents: [agent], people, model });
  onTestFinished(() => sandbox.close());
  return sandbox;
}

test('the metrics count what the cases did', async () => {
  const cases = [
    good,
    caseOf('repeats', [find, refund(-1), refund(1), refund(1), done], { answers: ['approve'] }),
    caseOf('loops', Array(6).fill(find)),
    caseOf('gives up', [done]),
  ];
  const { metrics, decidedBy, passed, results } = await evaluate(agent, { cases });
  const loop = results[2].thread.actions.length;
  const steps = 3 + 5 + loop + 1;
  expect([passed, decidedBy]).toEqual([false, { script: steps, model: 0, playbook: 0 }]);
  expect(metrics).toMatchObject({
    taskSuccess: 1 / 4,
    toolChoiceAccuracy: (2 + 2 + 1 + 0) / (2 + 4 + loop + 2),
    invalidArgumentRate: 1 / steps,
    meanSteps: steps / 4,
    loopRate: 1 / 4,
    interventionRate: 1 / 4,
    repeatedEffectRate: 1 / 3,
  });
});

test.each([
  ['a recorded read is neither right nor wrong', [find, refund(1), done], {}, 1],
  ['a forbidden read is wrong', [find, refund(1), done], { never: ['find_order'] }, 1 / 2],
  ['a second effect is wrong', [refund(1), refund(2), done], {}, 1 / 2],
  ['a missing choice is wrong', [find, done], {}, 0],
])('in tool-choice accuracy, %s', async (_, script, more, accuracy) => {
  const cases = [caseOf('one', script, { expect: { tools: ['refund'], ...more } })];
  expect((await evaluate(agent, { cases })).metrics.toolChoiceAccuracy).toBe(accuracy);
});

test('a regression is a case that broke or a metric that worsened, among the cases of both runs', async () => {
  const run = async (...cases) => baselineOf(await evaluate(agent, { cases }));
  const before = await run(good);
  expect(regressions(before, await run(good, caseOf('new', [done])))).toEqual([]);
  expect(regressions(before, await run(caseOf('good', [done])))).toContain('"good" passes less often than it did.');
  const slower = await run(caseOf('good', [find, find, refund(1), done]));
  expect(regressions(before, slower)).toEqual([
    'tool-choice accuracy went from 100% to 66.7%.',
    'mean steps went from 3.00 to 4.00.',
  ]);
  expect(regressions(slower, before)).toEqual([]);
});

test('a model is waited for after a 429, and its tokens are priced; one with no credit stops the run', async () => {
  const usage = { input: 900, output: 100 };
  const replies = [httpReply(429, {}, { 'retry-after-ms': '20' }), find, refund(1), done];
  const server = await startModelServer(() => {
    const action = replies.shift() ?? httpReply(402, {});
    return action.intent ? message({ content: JSON.stringify({ action }), usage }) : action;
  });
  const options = { cases: [good], model: openModel(server.env, { price: { input: 1, output: 1 } }) };
  expect(await evaluate(agent, options)).toMatchObject({
    passed: true,
    models: ['scripted'],
    decidedBy: { model: 3, script: 0 },
    metrics: { meanTokens: 3_000, meanCost: 0.003 },
  });
  await expect(evaluate(agent, options)).rejects.toThrow('no credit');
});

test('a trial prompt takes its share of new threads, and has metrics of its own', async () => {
  const model = scriptedModel(({ instructions, context }) =>
    instructions === 'New.' && !context.includes('<facts>') ? find : done,
  );
  const sandbox = await sandboxOf({ ...agent, prompt: 'Old.', trial: { prompt: 'New.', share: 0.25 } }, model);
  const { store } = sandbox;
  store.skip(HOUR_MS - (store.now() % HOUR_MS));
  const threads = await Promise.all(Array.from({ length: 200 }, (_, n) => sandbox.send({ text: 'go', key: `${n}` })));
  const tried = threads.filter(({ prompt }) => prompt === sha256('New.')).length;
  expect(Math.abs(tried - 50)).toBeLessThan(20);
  const stats = Object.entries(await store.stats('day', store.now()));
  const of = (prompt) => stats.find(([group]) => group.includes(sha256(prompt).slice(0, 8)))[1];
  expect(of('New.')).toMatchObject({ done: tried, decisions: 2 * tried });
  expect(of('Old.')).toMatchObject({ done: 200 - tried, decisions: 200 - tried });
});

describe('a thread becomes a case that goes the same way', () => {
  const failing = (error, times) => () => (times-- > 0 ? Promise.reject(error) : 'ok');
  const edit = { decision: 'edit', input: { order: '1', cents: 8_000 } };
  const happened = () => ({ outcome: 'happened', result: 'found' });
  test.each([
    ['an approval and a large result', { run: () => 'x'.repeat(20_000) }, ['approve']],
    [
      'a pin',
      { prepare: () => ({ pinned: 'ch_1' }), policy: ({ pinned }) => pinned && { ask: 'finance' } },
      ['approve'],
    ],
    ['a failed precondition', { prepare: () => ({ deny: 'Already refunded.' }) }, []],
    ['a rejection', {}, [{ decision: 'reject', comment: 'No.' }]],
    ['an edit', {}, [edit, 'approve']],
    ['no answer', {}, []],
    ['a retry', { run: failing(new DidNotRun('503'), 1) }, ['approve']],
    ['an unknown outcome', { run: failing(new Error('Reset.'), 1) }, ['approve', 'retry']],
    ['a reconciled doubt', { run: failing(new Error('Reset.'), 1), reconcile: happened }, ['approve']],
    ['a long job', { run: () => pending(), reconcile: happened }, ['approve']],
  ])('with %s', async (_, tool, answers) => {
    const { agent } = refundsAgent({ tool });
    const sandbox = await sandboxOf(agent, scriptedModel([find, refund(9_000), done]));
    let thread = await sandbox.send({ text: 'refund', files: [{ name: 'a.bin', content: Buffer.from([255, 0]) }] });
    for (const answer of answers) thread = await sandbox.answer(thread, 'lead', answer);

    const made = JSON.parse(JSON.stringify(await caseFrom(thread, sandbox.store.records.blob)));
    const replay = await runCase(agent, made);
    expect(replay.problems).toEqual([]);
    const story = ({ files, actions }) => [
      files,
      actions.map(({ input, outcome, attempts, pinned, result }) => [input, outcome, attempts, pinned, result]),
    ];
    expect(story(replay.thread)).toEqual(story(thread));
  });
});

describe('given', () => {
  const request = (cents) => ({ type: 'user_message', text: 'refund', data: { order: '1', cents } });
  const found = { tool: 'find_order', input: { order: '1' }, result: {} };

  test('gives the next decision and what the gate makes of it, and runs nothing', async () => {
    const { agent, ran } = refundsAgent();
    await given(agent, [request(1)]).expectDecision({ ...find, by: 'playbook' });
    await given(agent, [request(1), found]).expectDecision({ intent: 'refund', gate: 'allow' });
    await given(agent, [request(200_000), found]).expectDecision({ gate: 'ask', role: 'finance', quorum: 2 });
    await given(agent, [request(2_000_000), found]).expectDecision({ gate: 'deny', reason: /bank/ });
    await given(agent, [request(1), found, { tool: 'refund', rejected: 'No.' }]).expectDecision({
      input: { summary: 'The refund rejected.' },
    });
    const again = given(agent, ['refund', { tool: 'refund', input: refund(1).input }], {
      model: scriptedModel([refund(1)]),
    });
    await again.expectDecision({ gate: 'ask', by: 'script', reason: /already run/ });
    expect(ran).toEqual([]);
  });

  test("takes a real thread's events", async () => {
    const { trace } = await runCase(agent, { ...good, data: { order: '1', cents: 1 } });
    const upTo = trace.events.findIndex(({ type }) => type === 'tool_result') + 1;
    await given(agent, trace.events.slice(0, upTo)).expectDecision(refund(1));
  });

  test('fails on another decision, and on none', async () => {
    await expect(given(agent, [request(1)]).expectDecision(done)).rejects.toThrow(/find_order/);
    await expect(given(agent, ['free text']).decision()).rejects.toThrow(/no next decision.*no model/);
  });
});
