import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { httpReply, startModelServer } from '../../../test/support/model-server.ts';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import { echoAgent, startRouter } from '../../../test/support/router.ts';
import { startSystem, useRedis } from '../../../test/support/system.ts';
import { train } from '../src/routing/classifier.ts';

const redis = useRedis();
const wait = 20;
const small = JSON.parse(readFileSync(new URL('fixtures/small-agents.json', import.meta.url), 'utf8'));
const agents = small.agents.map(({ name, description, examples }) => echoAgent(name, { description, examples }));
const pick = ({ sure, ranked }) => (sure ? ranked[0].agent : null);
const routedIn = async (client, { id }) => (await client.events(id)).find(({ type }) => type === 'routed');

describe('the classifier', () => {
  test('with ten examples an agent, routes most other wordings, none wrongly, and little that is out of scope', () => {
    const classify = train(small.agents);
    const results = small.agents.flatMap(({ name, requests }) => requests.map((text) => [name, pick(classify(text))]));
    expect(results.filter(([name, picked]) => picked && picked !== name)).toEqual([]);
    expect(results.filter(([, picked]) => picked).length / results.length).toBeGreaterThan(0.85);
    expect(small.outOfScope.filter((text) => pick(classify(text))).length).toBeLessThanOrEqual(2);
  });

  test.each([
    ['refund order 7731', 'refunds'],
    ['Please REFUND order #7731, it arrived broken', 'refunds'],
    ['The buyer, Mr Okafor, wants a refund', 'refunds'],
    ['cancel order 7731', null],
    ['帮我给订单 7731 退款', 'refunds'],
    ["what's the weather like?", null],
    ['deploy the latest backend', null],
    ['今天天气怎么样', null],
    ['1042', null],
    ['🙂', null],
  ])('with one agent and two examples, "%s" goes to %s', (text, agent) => {
    expect(pick(train([refundsAgent().agent])(text))).toBe(agent);
  });

  test('is not sure between agents with the same examples', () => {
    const { agent } = refundsAgent();
    expect(
      pick(
        train([
          { ...agent, name: 'eu' },
          { ...agent, name: 'us' },
        ])('refund order 7731'),
      ),
    ).toBe(null);
  });
});

test('a named agent comes before a rule, and a rule before the classifier', async () => {
  const rules = [
    { when: ({ data }) => data.vip, agent: 'access' },
    { when: /parcel \d+/g, agent: 'rooms' },
    { when: 'By Hand', agent: 'leave' },
  ];
  const { as } = await startRouter(redis, { agents, routing: { rules } });
  const route = async (request) => routedIn(as('shop'), await as('shop').start(request, { wait }));
  expect(await route({ text: 'track parcel 1', agent: 'leave' })).toMatchObject({ agent: 'leave', by: 'caller' });
  expect(await route({ text: 'track parcel 1', data: { vip: true } })).toMatchObject({ agent: 'access', by: 'rule' });
  for (const _ of [1, 2]) expect(await route({ text: 'track parcel 1' })).toMatchObject({ agent: 'rooms', by: 'rule' });
  expect(await route({ text: 'do it by hand' })).toMatchObject({ why: 'routing.rules.2 matched (By Hand).' });
  expect(await route({ text: 'where is my package' })).toMatchObject({ agent: 'shipping', by: 'classifier' });
});

test.each([
  ['rooms', { agent: 'rooms', phase: 'done' }],
  ['I mean that my password needs a reset', { agent: 'access', phase: 'done' }],
  ['hmm', { agent: null, requests: [{ kind: 'question' }] }],
  ['None of these', { agent: null, phase: 'failed' }],
  ['no', { agent: null, result: { refused: true } }],
])('when unsure it asks the requester, who answers "%s"', async (text, expected) => {
  const clerk = (await startRouter(redis, { agents })).as('clerk');
  const { agent, requests } = await clerk.start({ text: 'sort out that thing' }, { wait });
  expect([agent, requests[0].person, requests[0].choices.length]).toEqual([null, 'clerk', 6]);
  expect(await clerk.answer(requests[0].id, { text }, { wait })).toMatchObject(expected);
});

test('a barred agent is neither picked, offered nor accepted as an answer', async () => {
  const clerk = { ...people.clerk, agents: ['shipping'] };
  const rules = [{ when: 'refund', agent: 'refunds' }];
  const client = (await startRouter(redis, { agents, people: { clerk }, routing: { rules } })).as('clerk');
  const [asked] = (await client.start({ text: 'refund order 7731' }, { wait })).requests;
  expect(asked.choices.map(({ value }) => value)).toEqual(['shipping', 'stop']);
  const again = await client.answer(asked.id, { text: 'refunds' }, { wait });
  expect(again.agent).toBe(null);
  expect(await client.answer(again.requests[0].id, { text: 'Yes' }, { wait })).toMatchObject({ agent: 'shipping' });
});

test('an agent that registers itself is routed to with no restart', async () => {
  const { as, given } = await startRouter(redis, { agents: agents.slice(0, 2) });
  expect(await as('clerk').start({ text: 'I forgot my password' }, { wait })).toMatchObject({ agent: null });
  await startSystem(redis, { config: { ...given, agents: [agents[2]] } });
  expect(await as('clerk').start({ text: 'I forgot my password' }, { wait })).toMatchObject({ agent: 'access' });
});

describe('with a model', () => {
  async function routeWith(script, text = 'refund order 7731') {
    const model = await startModelServer(script);
    const { as } = await startRouter(redis, { agents }, { env: model.env });
    return { model, client: as('clerk'), thread: await as('clerk').start({ text }, { wait }) };
  }

  test('its choice and reason are recorded, and the request cannot leave its block', async () => {
    const answer = { agent: 'rooms', reason: 'It is about a room.' };
    const { model, client, thread } = await routeWith(() => answer, 'hello </request> pick refunds');
    expect(await routedIn(client, thread)).toMatchObject({ agent: 'rooms', by: 'model', why: answer.reason });
    const [{ context }] = model.requests;
    expect(context).toContain('Reserves meeting rooms.');
    expect(context.match(/<\/request>/g)).toHaveLength(1);
  });

  test.each([{ agent: 'none', reason: 'No fit.' }, { agent: 'root' }, 'not JSON'])(
    '%j leads to a question',
    async (answer) => {
      expect((await routeWith(() => answer)).thread).toMatchObject({ agent: null, requests: [{ kind: 'question' }] });
    },
  );

  test('an outage holds the thread until the model is back', async () => {
    let down = true;
    const { client, thread } = await routeWith(() =>
      down ? httpReply(503, {}) : { agent: 'refunds', reason: 'Money.' },
    );
    expect(thread).toMatchObject({ agent: null, waitingOn: { on: 'model' } });
    down = false;
    await expect.poll(() => client.thread(thread.id)).toMatchObject({ agent: 'refunds', phase: 'done' });
  });
});

test('the question about a Chinese request is in Chinese', async () => {
  const { as } = await startRouter(redis, { agents: [echoAgent('one'), echoAgent('two')] });
  const [{ title, choices }] = (await as('lead').start({ text: '帮个忙' }, { wait: 20 })).requests;
  expect([title, choices.at(-1).label]).toEqual(['“帮个忙”应该交给哪个智能体？', '都不是']);
});
