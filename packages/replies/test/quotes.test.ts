import { expect, test } from 'vitest';
import { readMail } from '../src/index.ts';
import { CLIENTS, divs, mail, marked, SENT, TITLE, WROTE } from './clients.ts';
import { cases } from './said.ts';

// Model-written and model-labelled.

const kindOf = (parts) => readMail(mail(parts), { title: TITLE, sent: [SENT] }).kind;
const inline = (text) => kindOf({ text: `${WROTE}\n${text}` });

test.each([
  '> If nobody answers within 4 hours, the request expires and nothing runs.\n\nFine',
  '> 如果无人答复: 请求将于 21:14 过期，不会执行任何操作。\n\n好的',
  '> Evidence: 412 tests passed\n\nGood.\n\n> This request expires in 4 hours.\n\nOK',
  `> ${TITLE}\n>\n> Evidence: 412 tests passed\n\nLooks good\n\n> The model says: the migration only adds a column\n\nOK`,
])('a bare yes answers only what it stands under in %j', (text) => {
  expect(inline(text)).toBe('unclear');
  expect(inline(`${text}\n\nApproved`)).toBe('approve');
});

test('a bare yes approves under how to answer, even if that was wrapped', () => {
  const ask = '> To answer, reply with "approve" or "reject". Nothing runs until\n> you do.';
  expect(inline(`${ask}\n\nYes\n\n> If nobody answers within 4 hours`)).toBe('approve');
  expect(inline('> Reply "yes" to go ahead.\n\nOK')).toBe('approve');
  expect(inline('> 请回复“同意”或“拒绝”。\n\n好的')).toBe('approve');
});

const SAM = 'On Tue, Dec 15, 2026 at 9:30 AM Sam <sam@example.com> wrote:';
const overRequest = (said) => `${said}\n\n${WROTE}\n${marked(SENT.text)}`;
const repliesTo = (quote, answer) => [
  { text: `${answer}\n\n${SAM}\n${marked(quote)}` },
  { text: `${SAM}\n${marked(quote)}\n\n${answer}` },
  { html: `${divs(answer)}<blockquote>${divs(`----------\n${SAM}\n${quote}`)}</blockquote>` },
];

test.each(cases`
  Shall we reject this one? ¦ Best not to approve this. ¦ Recommend rejecting. ¦ Too risky for a Friday. ¦ January suits us better.
  Too risky for production ¦ Looks good.⏎January suits us better. ¦ Shall I cancel it? ¦ 建议拒绝 ¦ 建议延期
`)('to agree with a colleague who wrote %j is not to approve', (said) => {
  const replies = [said, overRequest(said), `Agreed\n\n${SAM}\n${marked(overRequest(said))}`].flatMap((quote) =>
    ['Agreed', '+1', '同意', 'I agree with this', 'Go ahead', '同意该方案'].flatMap((answer) =>
      repliesTo(quote, answer),
    ),
  );
  expect(replies.filter((parts) => kindOf(parts) === 'approve')).toEqual([]);
  const named = ['Approved', 'Go ahead and deploy', '同意发布'].flatMap((answer) =>
    repliesTo(overRequest(said), answer),
  );
  expect(named.filter((parts) => kindOf(parts) !== 'approve')).toEqual([]);
});

test("to agree with a colleague's yes is to approve", () => {
  expect(repliesTo(overRequest('Hi Dana,\n\nLooks good to me.\n\nSam'), '+1').map(kindOf)).toEqual([
    'approve',
    'approve',
    'approve',
  ]);
});

test.each(['Please approve or reject this deployment.', `Approval needed: ${TITLE}.`])(
  'a request that we cannot compare is known by %j',
  (ask) => {
    expect(kindOf(CLIENTS.outlook('Yes', ask))).toBe('approve');
  },
);

test('a remark in a request that we cannot compare is found wherever a clause starts', () => {
  const typed = (remark) =>
    kindOf(CLIENTS.outlook('Approved', `Risk: high\nChecks: 1 migration${remark}\n\nReply "approve" or "reject".`));
  const remarks = [
    ...[' - skip this', ' (skip the migration)', ' -> not this one', ' [skip]'],
    ...cases`SAM: skip it ¦ Dana: the small accounts go last ¦ DR: Europe stays ¦ leave it out ¦ EU region only ¦ Which table? ¦ 这个不要执行`.map(
      (line) => `\n${line}`,
    ),
  ];
  expect(typed('')).toBe('approve');
  expect(remarks.filter((remark) => typed(remark) === 'approve')).toEqual([]);
});
