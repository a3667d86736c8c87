import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seeded } from '../../../test/support/properties.ts';
import {
  canonical,
  createRedactor,
  estimateTokens,
  evolve,
  FORMAT,
  fold,
  gate,
  nextStep,
  renderContext,
  sameJson,
  threadView,
  waitingOn,
} from '../src/index.ts';

const SEEDED = seeded(500);
const directory = { people: { a: { roles: ['lead'] }, b: { roles: ['lead'] }, c: { roles: [] } } };

const fragments = [
  '<',
  '>',
  '</result>',
  '</step></facts>',
  '<goal>',
  '"',
  '\n',
  '&lt;',
  '＜goal＞',
  '<![CDATA[',
  'x',
  '好',
  '\u0000',
];
const hostile = fc.array(fc.constantFrom(...fragments), { maxLength: 8 }).map((parts) => parts.join(''));
const actionId = fc.constantFrom('a1', 'a2', 'a3');
const requestId = fc.constantFrom('r1', 'r2');
const input = fc.dictionary(hostile, hostile, { maxKeys: 2 });
const answer = {
  requestId,
  person: fc.constantFrom('a', 'b', 'c'),
  channel: hostile,
  proof: hostile,
  comment: hostile,
};
const draft = (type, fields = {}) => fc.record({ type: fc.constant(type), ...fields });

/** Events in any order, most of which no runtime would write. */
const drafts = fc.oneof(
  draft('user_message', {
    text: hostile,
    actor: hostile,
    data: input,
    files: fc.array(fc.record({ name: hostile, type: hostile, bytes: fc.nat() }), { maxLength: 1 }),
  }),
  draft('routed', { agent: fc.constant('worker') }),
  draft('agent_selected_action', {
    actionId,
    intent: hostile,
    input,
    plan: fc.record({ next: hostile, doneWhen: hostile, fallback: hostile }),
  }),
  draft('decision_discarded', { cause: fc.constant('invalid'), reason: hostile }),
  draft('action_denied', { actionId, reason: hostile }),
  draft('approval_requested', {
    actionId,
    requestId,
    title: hostile,
    input,
    role: fc.constant('lead'),
    quorum: fc.integer({ min: 1, max: 2 }),
  }),
  draft('question_asked', { requestId, title: hostile }),
  draft('outcome_unknown', { actionId, requestId, title: hostile }),
  draft('human_approved', answer),
  draft('human_rejected', answer),
  draft('action_edited', { ...answer, input }),
  draft('human_responded', { ...answer, text: hostile }),
  draft('action_started', { actionId, attempt: fc.constant(1) }),
  draft('tool_result', { actionId, result: fc.oneof(hostile, input) }),
  draft('tool_result', { actionId, stored: fc.record({ preview: hostile, bytes: fc.nat() }) }),
  draft('tool_error', { actionId, error: hostile, unknown: fc.boolean() }),
  draft('request_expired', { requestId }),
  draft('callback_received', { name: hostile, data: input }),
  draft('thread_paused'),
  draft('thread_resumed'),
  draft('cancel_requested'),
);

const stamped = (events) => events.map((event, index) => ({ id: `e${index}`, v: FORMAT, at: index, ...event }));
const opening = draft('user_message', {
  text: hostile,
  requestedBy: hostile,
  requester: fc.record({ kind: fc.constant('outsider'), id: hostile }),
});
const logs = fc
  .tuple(opening, fc.array(drafts, { maxLength: 40, size: 'max' }))
  .map(([first, rest]) => stamped([first, ...rest]));
const render = (thread, more = {}) =>
  renderContext({ thread, menu: '', memories: [], budget: { steps: 20 }, maxTokens: 12_000, now: 0, ...more });

test('the fold is deterministic, from memory or from JSON, in one go or in two, and leaves its events alone', () => {
  fc.assert(
    fc.property(logs, fc.nat(), (log, cut) => {
      const json = JSON.stringify(log);
      const head = 1 + (cut % log.length);
      const inTwo = fold('t', JSON.parse(json).slice(0, head));
      for (const event of JSON.parse(json).slice(head)) evolve(inTwo, event);
      const whole = fold('t', log);
      expect(canonical([inTwo, [...inTwo.callbacks], threadView(inTwo)])).toBe(
        canonical([whole, [...whole.callbacks], threadView(whole)]),
      );
      expect(JSON.stringify(log)).toBe(json);
    }),
    SEEDED,
  );
});

test('a thread with nothing to do has ended, or waits on something named', () => {
  fc.assert(
    fc.property(logs, (log) => {
      const thread = fold('t', log);
      return nextStep(thread, 0).do !== 'rest' || waitingOn(thread) !== undefined;
    }),
    SEEDED,
  );
});

test('no text escapes its block: the tags are the same when every hostile character is a letter', () => {
  const skeleton = (context) => context.replace(/="[^"]*"/g, '').match(/<[^>]*>|＜/g);
  const tamed = (value) =>
    JSON.parse(
      JSON.stringify(value).replace(/<|>|＜|\\"/g, (char) => ({ '<': 'L', '>': 'G', '＜': 'W' })[char] ?? 'Q'),
    );
  const structure = (context) => skeleton(context.replace(/(<\w+(?: \w+="[^"<>\n]*")*>|<\/\w+>)|[^<＜]+/g, '$1'));
  fc.assert(
    fc.property(logs, hostile, (log, text) => {
      const memories = [{ text, confidence: 1, at: '' }];
      const context = render(fold('t', log), { memories });
      expect(structure(context)).toEqual(structure(render(fold('t', tamed(log)), { memories: tamed(memories) })));
      expect(context.match(/<goal[ >]/g)).toHaveLength(1);
    }),
    SEEDED,
  );
});

test('a context fits its budget however long its texts are, and keeps the goal', () => {
  fc.assert(
    fc.property(logs, fc.integer({ min: 1_000, max: 8_000 }), (log, maxTokens) => {
      const long = JSON.parse(
        JSON.stringify(log).replaceAll('好', '好'.repeat(500)).replaceAll('<![CDATA[', '<'.repeat(500)),
      );
      long[0].text = `THE GOAL ${long[0].text}`;
      const context = render(fold('t', long), { maxTokens });
      expect(estimateTokens(context)).toBeLessThanOrEqual(maxTokens);
      expect(context).toContain('THE GOAL');
    }),
    { ...SEEDED, numRuns: 100 },
  );
});

test('the gate lets a gated effect run only on enough yeses, from distinct people who may, to these arguments', () => {
  const votes = fc.array(
    fc.tuple(fc.constantFrom('a', 'b', 'c'), fc.constantFrom('human_approved', 'human_approved', 'human_rejected')),
    { maxLength: 4 },
  );
  const small = fc.integer({ min: 1, max: 2 });
  let runs = 0;
  fc.assert(
    fc.property(votes, small, small, small, fc.constantFrom('a', 'c'), (cast, asked, quorum, cents, requester) => {
      const thread = fold(
        't',
        stamped([
          { type: 'user_message', text: '', requester: { kind: 'person', id: requester } },
          { type: 'agent_selected_action', actionId: 'a1', intent: 'pay', input: { cents: 1 } },
          {
            type: 'approval_requested',
            actionId: 'a1',
            requestId: 'r',
            input: { cents: 1 },
            role: 'lead',
            quorum: asked,
          },
          ...cast.map(([person, type]) => ({ type, requestId: 'r', person })),
        ]),
      );
      const proposal = {
        action: thread.actions[0],
        effect: 'once',
        input: { cents },
        policy: { verdict: { ask: 'lead', quorum } },
      };
      if (gate(thread, proposal, { directory, owner: 'admin', timing: {}, now: 0 }).rule !== 'run') return;
      runs++;
      const rejectedAt = cast.findIndex(([, type]) => type === 'human_rejected');
      const yeses = cast.slice(0, rejectedAt < 0 ? undefined : rejectedAt).map(([person]) => person);
      expect(cents).toBe(1);
      expect(new Set(yeses.filter((person) => person !== 'c' && person !== requester)).size).toBeGreaterThanOrEqual(
        quorum,
      );
    }),
    { ...SEEDED, numRuns: 2_000 },
  );
  expect(runs).toBeGreaterThan(20);
});

test('a secret survives nowhere in a redacted value, and a value without one is unchanged', () => {
  fc.assert(
    fc.property(hostile, hostile, fc.jsonValue(), (before, odd, value) => {
      const secret = `zq9${odd}.*zq9zq9`;
      const { stringify } = createRedactor([secret]);
      expect(
        stringify({ [secret]: [before + secret, encodeURIComponent(secret), JSON.stringify(secret)] }),
      ).not.toContain('zq9');
      expect(stringify(value)).toBe(JSON.stringify(value));
    }),
    SEEDED,
  );
});

test('two values are the same exactly when their canonical JSON is', () => {
  const leaf = fc.constantFrom(
    undefined,
    null,
    0,
    -0,
    1,
    Number.NaN,
    '1',
    '',
    false,
    new Date(0),
    new Date(0).toISOString(),
  );
  const nest = (inner) =>
    fc.oneof(inner, fc.array(inner, { maxLength: 2 }), fc.dictionary(fc.constantFrom('0', 'constructor'), inner));
  const value = nest(nest(leaf));
  fc.assert(
    fc.property(
      value,
      value,
      (a, b) => sameJson(a, b) === (canonical(a) === canonical(b)) && sameJson(a, JSON.parse(canonical(a))),
    ),
    { ...SEEDED, numRuns: 20_000 },
  );
});

test('a newer format is refused, not misread', () => {
  const [first] = stamped([{ type: 'user_message', text: '', requester: { kind: 'system', id: 's' } }]);
  expect(() => fold('t', [first, { v: FORMAT + 1, type: 'thread_paused' }])).toThrow(`stored in format ${FORMAT + 1}`);
});
