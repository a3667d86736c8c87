import { answerTo, ask, done, inLanguageOf, refuse, resultOf, type Say } from '@outerloop/integrations';
import type { ActionState, AgentState, Intent, Json } from '@outerloop/sdk';
import { attachedClaims } from './claims/files.ts';
import {
  claimantIn,
  fileIn,
  isCalledOff,
  onlyAsks,
  paymentsIn,
  purposeIn,
  sumIn,
  type Task,
  taskOf,
  wantsOnlyCheck,
} from './requests.ts';
import { chargeText } from './stripe/refunds.ts';

const questionsIn = (say: Say) => ({
  task: say(
    'What should I do: review an expense claim, create a payment link, refund a payment or find payments?',
    '需要我做什么：审核报销单、创建付款链接、退款，还是查询付款？',
  ),
  file: say('Which file is the claim? Attach it, or give its path.', '报销单是哪个文件？请附上文件，或给出路径。'),
  amount: say('What is the amount, exactly? For example: 750.00 USD.', '确切金额是多少？例如：750.00 USD。'),
  part: say(
    'How much should be refunded? Give an amount such as 20.00, or say "all".',
    '要退多少？请给出金额（如 20.00），或回复“全部”。',
  ),
  purpose: say('What is the payment for? The payer will see this.', '这笔款项的用途是什么？付款人会看到。'),
  payment: say(
    'Which payment? Give one Stripe id (ch_… or pi_…), order number or email address.',
    '是哪一笔付款？请给出一个 Stripe ID（ch_… 或 pi_…）、订单号或邮箱。',
  ),
  charge: say('Which of these charges should be refunded?', '要退的是其中哪一笔？'),
});

/** Takes structured input to its end. With no model it reads plain commands too, and asks for what it cannot find. */
export function playbook(state: AgentState, currency: string): Intent | undefined {
  const { data, hasModel, actions } = state;
  const given = structuredTask(data);
  if (hasModel && (!given || state.messages.length > 0)) return;
  const last = actions.at(-1);
  if (last?.tool === 'done') return;
  const ending = last && endingAfter(last, state);
  if (ending) return ending;

  const text = state.goal.slice(0, 2_000);
  const say = inLanguageOf(state.goal);
  const ASK = questionsIn(say);
  const attached = attachedClaims(state).length > 0 ? 'claim' : undefined;
  const task = given ?? taskOf(answerTo(state, ASK.task) ?? text) ?? attached;
  if (!given && isCalledOff(text))
    return refuse(
      say(
        'Nothing was done. I can make refunds and payment links, but not undo them.',
        '未做任何操作。我可以退款和创建付款链接，但不能撤销。',
      ),
    );
  if (task === 'claim') return claimStep(state, text);
  const isQuestion = !given && !answerTo(state, ASK.task) && onlyAsks(text);
  if (task === 'link' && isQuestion)
    return done(
      say(
        'No link was made. To get one, say for example "create a $750 payment link for the workshop".',
        '未创建链接。如有需要，可以说“为年会创建 750 美元的付款链接”。',
      ),
    );
  if (task === 'link') return linkStep(state, text, currency);
  if (task) return paymentStep(state, text, currency, isQuestion ? 'payments' : task);
  return ask(ASK.task, [
    say('Review an expense claim', '审核报销单'),
    say('Create a payment link', '创建付款链接'),
    say('Refund a payment', '退款'),
    say('Find payments', '查询付款'),
  ]);
}

function structuredTask(data: Json): Task | undefined {
  if (data?.file) return 'claim';
  if (data?.charge ?? data?.payment) return 'refund';
  return data?.amount && data.description ? 'link' : undefined;
}

const EFFECTS: Record<string, [english: string, chinese: string]> = {
  approve_claim: ['The claim was not approved.', '报销单未获批准。'],
  create_payment_link: ['No payment link was created.', '未创建付款链接。'],
  refund_payment: ['Nothing was refunded.', '未退款。'],
};

function endingAfter({ tool, outcome, result, error }: ActionState, state: AgentState): Intent | undefined {
  const say = inLanguageOf(state.goal);
  const notDone = EFFECTS[tool] && say(...EFFECTS[tool]);
  if (outcome === 'succeeded') {
    if (!EFFECTS[tool]) return;
    const {
      summary = say(`${result.confirmedBy} confirmed that it happened.`, `${result.confirmedBy} 已确认此事已完成。`),
      ledger: _,
      ...rest
    } = result;
    const report = tool === 'approve_claim' && [resultOf(state, 'review_claim')?.report, ...(rest.files ?? [])];
    return done(report ? `${summary}\n${say('Files: ', '文件：')}${[...new Set(report)].join(', ')}` : summary, rest);
  }
  if (outcome === 'unknown')
    return done(say(`It is not known whether this happened. ${error}`, `无法确定是否已执行。${error}`));
  const review = tool === 'approve_claim' && outcome === 'rejected' && resultOf(state, 'review_claim')?.summary;
  if (outcome === 'rejected')
    return done(
      [`${notDone ?? say('Nothing was done.', '未做任何操作。')} ${error}`, review].filter(Boolean).join('\n'),
    );
  return { intent: 'refuse', input: { reason: `${notDone ?? ''} ${error}`.trim() } };
}

function claimStep(state: AgentState, text: string): Intent {
  const say = inLanguageOf(state.goal);
  const ASK = questionsIn(say);
  const { data, actions } = state;
  const last = actions.at(-1);
  if (last?.tool === 'review_claim') {
    const { question, choices, summary, canApprove, report } = last.result;
    if (question) return ask(question, choices && Object.keys(choices));
    if (canApprove && !data?.checkOnly && !wantsOnlyCheck(text)) return { intent: 'approve_claim', input: last.input };
    return done(
      `${canApprove ? say('Only checked: this request sent nothing for approval.', '仅做了检查，未提交审批。') : say('Nothing can be paid.', '没有可支付的项目。')} ${summary}\n${say('Files: ', '文件：')}${report}`,
    );
  }
  const review = (file: string) => ({ intent: 'review_claim', input: { file, claimant: claimantIn(text) } });
  const answer = answerTo(state, ASK.file);
  const attached = attachedClaims(state);
  const known = data?.file ?? actions.findLast(({ tool }) => tool === 'review_claim')?.input.file;
  if (known) return review(known);

  // A name with spaces, or inside a Chinese sentence, has no edges: only the list of files tells where it starts.
  const listed = resultOf(state, 'list_claims')?.files as string[] | undefined;
  const said = answer ?? text;
  const named = fileIn(said);
  const longest = (files: string[]) =>
    files.filter((file) => said.includes(file)).sort((a, b) => b.length - a.length)[0];
  const whole = (file: string | undefined) =>
    file && (!named || !/^[ -~]+$/.test(named) || file.endsWith(named)) ? file : undefined;
  const sent = whole(longest(attached)) ?? (!named && attached.length === 1 ? attached[0] : undefined);
  if (sent) return review(sent);
  if (!listed) return { intent: 'list_claims', input: {} };
  const sameName = listed.filter((file) => file.toLowerCase().split('/').at(-1) === named?.toLowerCase());
  const only = attached.length === 0 && listed.length === 1 && !claimantIn(text) ? listed[0] : undefined;
  const file = whole(longest(listed)) ?? (sameName.length === 1 ? sameName[0] : named) ?? only;
  return file ? review(file) : ask(ASK.file, attached.length > 0 ? attached : listed);
}

function linkStep(state: AgentState, text: string, home: string): Intent {
  const ASK = questionsIn(inLanguageOf(state.goal));
  const { amount, currency, description, reusable } = state.data ?? {};
  if (amount && description)
    return { intent: 'create_payment_link', input: { amount, currency, description, reusable } };
  const answer = answerTo(state, ASK.amount);
  const sum = sumIn(answer ?? text, home);
  if (typeof sum !== 'object') return ask(ASK.amount);
  const purpose = answerTo(state, ASK.purpose) ?? purposeIn(text, answer ? undefined : sum);
  if (!purpose) return ask(ASK.purpose);
  const many = /\b(?:reusable|multi-use|each|per person|tickets)\b|多次|多人|每人|重复使用/i.test(text);
  return {
    intent: 'create_payment_link',
    input: { amount: sum.amount, currency: sum.currency, description: purpose, reusable: many },
  };
}

function paymentStep(state: AgentState, text: string, home: string, task: Task): Intent {
  const say = inLanguageOf(state.goal);
  const ASK = questionsIn(say);
  const { data } = state;
  const given = data?.charge ?? data?.payment;
  const [query, another] = given ? [given] : paymentsIn(answerTo(state, ASK.payment) ?? text);
  if (another || (!query && task === 'refund')) return ask(ASK.payment);
  const found = resultOf(state, 'find_payments');
  if (!found) return { intent: 'find_payments', input: { query } };
  const lines: string[] = found.charges.map(chargeText);
  if (lines.length === 0)
    return done(
      say(
        `Stripe has no payment${query ? ` for ${query}` : 's'}. ${found.note ?? ''}`,
        `Stripe 中没有${query ? `与 ${query} 相关的` : ''}付款。${found.note ?? ''}`,
      ).trim(),
    );
  if (task === 'payments') return done(lines.join('\n'));

  const picked = paymentsIn(answerTo(state, ASK.charge) ?? '')[0];
  const paid = found.charges.filter(({ status }: Json) => status !== 'failed');
  const { charge } = (paid.length === 1 ? paid[0] : found.charges.find(({ charge }: Json) => charge === picked)) ?? {};
  if (!charge) return ask(ASK.charge, lines);
  if (given)
    return {
      intent: 'refund_payment',
      input: { charge, amount: data.amount, currency: data.currency, reason: data.reason },
    };
  const answer = answerTo(state, ASK.part);
  const sum = sumIn(answer ?? text, lines[0]?.match(/ ([A-Z]{3}) on /)?.[1] ?? home);
  if (sum === 'unclear' || (answer && !sum && !/\b(?:all|full|everything)\b|全/i.test(answer))) return ask(ASK.part);
  return { intent: 'refund_payment', input: { charge, amount: sum?.amount, currency: sum?.currency } };
}
