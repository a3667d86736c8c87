import { inLanguageOf, insidersOnly, urlPath } from '@outerloop/integrations';
import { clip, defineTool, type Json, type Tool, ToolFailed, z } from '@outerloop/sdk';
import { askByAmount } from '../approval.ts';
import { formatMoney, type Money } from '../money.ts';
import { currencySchema, type Options } from '../options.ts';
import { amountSchema, exactMoney } from './amount.ts';
import { fromStripe, type Stripe, stripe, toStripe } from './client.ts';

const MOST_SEARCHED = 1_000;
const MOST_SHOWN = 10;

const leftOf = (charge: Json) =>
  fromStripe(charge.status === 'succeeded' ? charge.amount_captured - charge.amount_refunded : 0, charge.currency);
const payerOf = ({ billing_details: billing, receipt_email }: Json) =>
  [billing?.name, billing?.email ?? receipt_email].filter(Boolean).join(' ');

const describe = (charge: Json) => ({
  charge: charge.id,
  date: new Date(charge.created * 1000).toISOString().slice(0, 10),
  status: charge.disputed ? 'disputed' : charge.status,
  amount: formatMoney(fromStripe(charge.amount, charge.currency)),
  left: formatMoney(leftOf(charge)),
  payer: clip(payerOf(charge), 100) || undefined,
  description: clip(charge.description ?? '', 100) || undefined,
});

export const chargeText = ({ charge, date, status, amount, left, payer, description }: ReturnType<typeof describe>) =>
  `${charge}: ${amount} on ${date}${payer ? ` from ${payer}` : ''}${description ? ` (${description})` : ''}, ${status}, ${left} left to refund`;

/** Stripe's search lags behind its writes, so this reads the lists. */
async function search(api: Stripe, query: string, signal: AbortSignal): Promise<{ found: Json[]; all: boolean }> {
  if (/^(?:ch|py)_\w+$/.test(query)) {
    return { found: [await api.get(urlPath`/charges/${query}`, signal)].filter(Boolean), all: true };
  }
  const filter = /^pi_\w+$/.test(query) ? { payment_intent: query } : /^cus_\w+$/.test(query) && { customer: query };
  const most = query ? MOST_SEARCHED : MOST_SHOWN;
  const charges = await api.list('/charges', filter || {}, most, signal);
  const words = filter ? [] : query.toLowerCase().split(/\s+/);
  const found = charges.filter((charge) => {
    const text = [payerOf(charge), charge.description, ...Object.values(charge.metadata ?? {})].join(' ').toLowerCase();
    // Order 104 is not order 1042, and ann@ is not joann@.
    const own = text.match(/[\w.+-]+@[\w.-]*\w|\d+/g) ?? ([] as string[]);
    return words.every((word) => (/^\d+$|@/.test(word) ? own.includes(word) : text.includes(word)));
  });
  return { found, all: charges.length < most };
}

const input = z.object({
  charge: z.string().regex(/^(?:ch|py)_\w{1,250}$/, 'must be a charge id (ch_…): find_payments gives it'),
  amount: amountSchema.optional().describe('In major units. Leave it out to refund all that is left'),
  currency: currencySchema.optional().describe('Only if the request names one. It must be that of the charge'),
  reason: z.enum(['duplicate', 'fraudulent', 'requested_by_customer']).optional(),
});

function resultOf({ id, status, failure_reason }: Json, charge: string, money: Money, goal: string) {
  const say = inLanguageOf(goal);
  if (status === 'failed' || status === 'canceled') {
    throw new ToolFailed(
      `The refund ${id} ${status === 'failed' ? 'failed' : 'was cancelled'} (${failure_reason ?? 'Stripe gave no reason'}).`,
    );
  }
  const what = `${formatMoney(money)} of ${charge} (${id})`;
  const summary =
    status === 'succeeded'
      ? say(`Refunded ${what}.`, `已为 ${charge} 退款 ${formatMoney(money)}（${id}）。`)
      : say(
          `Stripe took the refund of ${what}. It is not complete: its status is ${status}.`,
          `Stripe 已受理 ${charge} 的 ${formatMoney(money)} 退款（${id}），尚未完成，状态为 ${status}。`,
        );
  return { summary, id, status, ...money };
}

export function refundTools(options: Options): Tool[] {
  const find = defineTool({
    name: 'find_payments',
    description: 'Find Stripe charges, newest first, each with what is left to refund.',
    input: z.object({
      query: z
        .string()
        .trim()
        .max(300)
        .default('')
        .describe('A ch_, pi_ or cus_ id, an email address, a name or an order number. Empty: the latest'),
    }),
    effect: 'read',
    policy: insidersOnly,
    async run({ query }, { signal }) {
      const { found, all } = await search(stripe(options.stripe), query, signal);
      return {
        charges: found.slice(0, MOST_SHOWN).map(describe),
        more: found.length > MOST_SHOWN ? found.length - MOST_SHOWN : undefined,
        note:
          all || !query ? undefined : `Only the latest ${MOST_SEARCHED} charges were searched. An id finds older ones.`,
      };
    },
  });

  const refund = defineTool<z.output<typeof input>, { refund: Money; left: Money }>({
    name: 'refund_payment',
    description: 'Refund all or part of a Stripe charge, never more than is left of it.',
    input,
    effect: 'idempotent',
    async prepare({ charge: id, amount, currency }, { signal, thread }) {
      const charge = await stripe(options.stripe).get(urlPath`/charges/${id}`, signal);
      if (!charge) return { deny: `Stripe has no charge ${id}.` };
      const left = leftOf(charge);
      const facts = chargeText(describe(charge));
      const deny = (why: string) => ({ deny: thread.requester.kind === 'outsider' ? why : `${why} ${facts}.` });
      if (currency && currency !== left.currency) return deny(`The charge is not in ${currency}.`);
      if (charge.disputed) return deny('The charge is disputed, so a refund could pay the customer twice.');
      if (left.minor <= 0) return deny('Nothing is left to refund.');
      const money = amount ? exactMoney(amount, left.currency) : left;
      if (money.minor > left.minor) return deny(`${formatMoney(money)} is more than is left of the charge.`);
      // What is left is pinned too: after another refund of this charge, the approver is asked again.
      return { pinned: { refund: money, left }, evidence: facts };
    },
    title: ({ charge }, { refund, left }) =>
      `Refund ${formatMoney(refund)} of ${charge} (${formatMoney(left)} is left)`,
    policy: ({ pinned }) => askByAmount([pinned.refund], options),
    exclusive: ({ charge }) => `stripe:${charge}`,
    async run({ charge, reason }, context) {
      const { refund } = context.pinned;
      const fields = { charge, amount: toStripe(refund), reason };
      return resultOf(
        await stripe(options.stripe).create('/refunds', fields, context),
        charge,
        refund,
        context.thread.goal,
      );
    },
    async reconcile({ charge }, context) {
      const made = await stripe(options.stripe).findMade('/refunds', { charge }, context);
      if (!made)
        return { outcome: 'unknown', evidence: `Stripe lists no refund of ${charge} from this action so far.` };
      try {
        return { outcome: 'happened', result: resultOf(made, charge, context.pinned.refund, context.thread.goal) };
      } catch (error) {
        return { outcome: 'failed', error: (error as Error).message };
      }
    },
  });

  return [find, refund];
}
