import { DAY_MS, inLanguageOf } from '@outerloop/integrations';
import { defineTool, type Json, z } from '@outerloop/sdk';
import { formatMoney, type Money } from '../money.ts';
import { currencySchema, type Options } from '../options.ts';
import { amountSchema, exactMoney } from './amount.ts';
import { stripe, toStripe } from './client.ts';

const input = z.object({
  amount: amountSchema.describe('In major units, as the request gives it: "750" for $750'),
  currency: currencySchema.optional().describe("An ISO code. Leave it out for $ or no sign: the company's is used"),
  description: z.string().trim().min(1).max(250).describe('What the payer sees that they are paying for'),
  reusable: z.boolean().default(false).describe('True only if many people are to pay with it'),
});

const resultOf = ({ id, url }: Json, money: Money, description: string, goal: string) => ({
  summary: inLanguageOf(goal)(
    `Created a payment link for ${formatMoney(money)} (${description}): ${url}`,
    `已创建 ${formatMoney(money)} 的付款链接（${description}）：${url}`,
  ),
  id,
  url,
  ...money,
});

export const paymentLinkTool = (options: Options) =>
  defineTool<z.output<typeof input>, Money>({
    name: 'create_payment_link',
    description: 'Create a Stripe link at which someone pays the company a fixed amount.',
    input,
    effect: 'idempotent',
    async prepare({ amount, currency = options.currency }, { history, startedAt }) {
      stripe(options.stripe);
      const money = exactMoney(amount, currency);
      toStripe(money);
      const since = new Date(startedAt.getTime() - 30 * DAY_MS);
      const earlier = await history({ tool: 'create_payment_link', keys: [formatMoney(money)], since, limit: 5 });
      const alike = earlier.flatMap(({ result, at }) =>
        result?.url ? [`${at.toISOString().slice(0, 10)}: ${result.summary}`] : [],
      );
      return {
        pinned: money,
        evidence: alike.length > 0 ? `Recent links for the same amount:\n${alike.join('\n')}` : undefined,
      };
    },
    title: ({ description, reusable }, money) =>
      `Create a ${reusable ? 'reusable' : 'single-use'} payment link for ${formatMoney(money)}: ${description}`,
    // Money comes in, so one approver is enough at any amount.
    policy: () => ({ ask: options.approval.role }),
    index: (_, money) => [formatMoney(money)],
    async run({ description, reusable }, context) {
      const { pinned } = context;
      const fields = {
        'line_items[0][price_data][currency]': pinned.currency.toLowerCase(),
        'line_items[0][price_data][unit_amount]': toStripe(pinned),
        'line_items[0][price_data][product_data][name]': description,
        'line_items[0][quantity]': 1,
        'restrictions[completed_sessions][limit]': reusable ? undefined : 1,
      };
      return resultOf(
        await stripe(options.stripe).create('/payment_links', fields, context),
        pinned,
        description,
        context.thread.goal,
      );
    },
    async reconcile({ description }, context) {
      const link = await stripe(options.stripe).findMade('/payment_links', {}, context);
      if (link)
        return { outcome: 'happened', result: resultOf(link, context.pinned, description, context.thread.goal) };
      return { outcome: 'unknown', evidence: 'Stripe lists no payment link from this action so far.' };
    },
  });
