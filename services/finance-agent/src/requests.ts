import { asksQuestion, declines, orders } from '@outerloop/integrations';
import { decimalsOf } from './money.ts';
import { isAmbiguous, readAmount } from './reading/amounts.ts';
import { pickCurrency } from './reading/currencies.ts';

// Reads plain commands, for when no model is set.

export type Task = 'claim' | 'link' | 'refund' | 'payments';

const FILE = String.raw`\.(?:csv|tsv|xls[xm]?)(?![a-z])`;
const QUOTED_FILE = new RegExp(`(?<![a-z])["“'‘「『《\`]([^"”'’」』》\`\\n]{1,200}?${FILE})`, 'i');
const BARE_FILE = new RegExp(String.raw`[^\s"'“”，。：:、（）《》「」]{1,200}${FILE}`, 'gi');
const STRIPE_ID = /(?<!\w)(?:ch|py|pi|cus)_\w+/g;
const EMAIL = /[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+/g;
const ORDER = /(?:\b(?:order|invoice)|订单号?|单号) ?(?:number|no\.?)? ?#?([a-z]{0,5}-?\d[\w-]*)/gi;
const SIGN = String.raw`(?:\b(?:US|HK|NT|NZ|CA|AU|[ACRS]))?\p{Sc}`;
const WORD = String.raw`[a-z]{3}\b|dollars?\b|euros?\b|pounds?\b|bucks\b|yuan\b|[美欧日港加澳韩]?元|美金|英镑|港币|块钱?|人民币|円`;
const FIGURE = new RegExp(
  String.raw`(?<![\w.,])(?<lead>-?${SIGN}|-|\b[a-z]{3})? ?(?<digits>-?\d+(?:[.,']\d+| \d{3}\b)*)(?<scale> ?(?:[km%万千百]|thousand|million|percent|cents?|分|折)(?![a-z]))?(?: ?(?<after>${WORD}|\p{Sc}))?(?![\w])`,
  'giu',
);

const TASKS: [Task, RegExp][] = [
  [
    'link',
    /\b(?:pay(?:ment)?|checkout|stripe|donation)[- ]?(?:link|url|page)|\blink\b.*\bpay|(?:付款|支付|收款|缴费)的?(?:链接|连接)/i,
  ],
  ['claim', new RegExp(FILE, 'i')],
  [
    'payments',
    /^(?:how much|what|which|was|has|did|is|show|list|find|look ?up)\b.*\b(?:payments?|charges?|paid|refund\w*|(?:ch|pi)_\w+)|(?:查|多少).*(?:付款|支付|收款|退款|可退)|退款.*(?:了吗|状态)/i,
  ],
  ['refund', /\brefund|\bmoney back|退款|退钱|退还|退回|退给|退 ?[\d¥$]/i],
  ['claim', /expens|claim|reimburs|receipts?\b|报销|费用|发票/i],
  ['payments', /\b(?:payments?|charges?)\b|(?:付款|支付|收款)记录/i],
];

export const taskOf = (text: string): Task | undefined => TASKS.find(([, words]) => words.test(text))?.[0];

/** True of "do not refund", which is no request for a refund. */
export const isCalledOff = (text: string): boolean =>
  declines(text, /\b(?:refund|link)\b|退|链接/i) ||
  /\b(?:cancel|stop|deactivate|delete)\b(?: \w+){0,3} (?:refund|link)|(?:取消|删除).{0,12}(?:退|链接)/i.test(text);

const SUBMIT = /\b(?:submit|approv|send|process|pay|reimburs)|提交|批准|送审|审批|报销(?![单.])/i;
const ANY_ORDER =
  /\b(?:submit|approve|send|process|reimburse|review|create|make|generate|need|refund|give)\b|提交|批准|送审|审核|创建|生成|退/i;

/** True of "should we refund it?", and not of "can you refund it?" or "is it due? If so, refund it". */
export const onlyAsks = (text: string): boolean => asksQuestion(text) && !orders(text, ANY_ORDER);

export const wantsOnlyCheck = (text: string): boolean =>
  onlyAsks(text) ||
  declines(text, SUBMIT) ||
  /\b(?:only|just) (?:check|review|look|show|tell|want to know)|\b(?:check|review) only|dry[- ]run|^(?:please )?(?:show|list|summari[sz]e)\b|只(?:检查|核对|看)|看看就/i.test(
    text,
  );

export const fileIn = (text: string): string | undefined => QUOTED_FILE.exec(text)?.[1] ?? text.match(BARE_FILE)?.[0];

export const claimantIn = (text: string): string | undefined =>
  text.match(EMAIL)?.[0] ??
  (/(\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?)['’]s (?:\w+ )?(?:expense|claim)/u.exec(
    text.replace(/^\S+(?<!['’]s) /, ''),
  )?.[1] ||
    /\bon behalf of (\p{Lu}\p{Ll}+(?: \p{Lu}\p{Ll}+)?)/u.exec(text)?.[1]);

/** Each payment that the text names: by its ids, else its orders, else its addresses. */
export function paymentsIn(text: string): string[] {
  const named = [text.match(STRIPE_ID), [...text.matchAll(ORDER)].map(([, order = '']) => order), text.match(EMAIL)];
  return [...new Set(named.find((some) => some?.length))];
}

export interface Sum {
  amount: string;
  currency: string | undefined;
  /** Its words in the text. */
  text: string;
}

/** The one sum in a text. `unclear` where there are several, or one that cannot be taken as it stands. */
export function sumIn(text: string, home: string): Sum | 'unclear' | undefined {
  const plain = text.replace(/[\p{Zs}０-９．]/gu, (char) => char.normalize('NFKC')).replace(/(?<=\d)’(?=\d)/g, "'");
  const rest = plain.replace(STRIPE_ID, ' ').replace(EMAIL, ' ').replace(ORDER, ' ');
  const figures = [...rest.matchAll(FIGURE)].map(({ groups: { lead = '', digits = '', scale, after = '' } = {} }) => {
    const isSign = (word: string) =>
      /^(?!usd|eur|gbp|cny|rmb|jpy|cad|aud|chf|yen)[A-Z]?[a-z]{2,3}$/.test(word) || !readAmount(`${word}1`) ? '' : word;
    const [before, behind] = [isSign(lead), isSign(after)];
    return { before, digits, behind, scale, read: readAmount(`${before}${digits} ${behind}`) };
  });
  const signed = figures.filter(({ before, behind }) => (before && before !== '-') || behind);
  const [figure, another] = signed.length > 0 ? signed : figures;
  if (!figure)
    return /\b(?:half|part\w*|some|third|quarter|dollars?|euros?|hundred|shipping)\b|一半|部分|[元块]|运费/i.test(rest)
      ? 'unclear'
      : undefined;
  const { read, scale, before, digits, behind } = figure;
  const dated = signed.length === 0 && /^(?:19|20)\d\d$/.test(digits);
  if (another || !read || scale || dated || /\bhalf\b|%|一半|\d，\d{3}/i.test(rest)) return 'unclear';
  const currency = read.currencies && pickCurrency(read.currencies, home);
  if (read.currencies && !currency) return 'unclear';
  // "$1,500" is fifteen hundred to everyone who writes dollars or yuan that way. Euros are written both ways.
  const grouped = digits.includes(',') && /^(?:USD|GBP|CNY|JPY|CAD|AUD|HKD|SGD|INR)$/.test(currency ?? home);
  if (isAmbiguous(read) && !grouped) return 'unclear';
  const amount = (read.point ?? read.comma) as string;
  const tooFine = (amount.split('.')[1]?.length ?? 0) > Math.max(2, decimalsOf(currency ?? home));
  if (amount.startsWith('-') || tooFine) return 'unclear';
  const words = new RegExp(
    [before, digits, behind].map((part) => part.replace(/[$.]/g, '\\$&').replace(/[ ']/g, '.')).join('\\s?'),
  );
  return { amount, currency, text: words.exec(text)?.[0].trim() ?? digits };
}

/** What a payment link is for. */
export function purposeIn(text: string, sum: Sum | undefined): string | undefined {
  const rest = text.replace(sum?.text ?? /^/, '§').replace(/\b(?:for|of|worth) §|[,，]? ?(?:金额)? ?§ ?的?/g, ' ');
  const found =
    /["“「]([^"”」]+)["”」]/.exec(rest) ??
    /\b(?:for|to cover|towards?)\b:? +(.+)/i.exec(rest) ??
    /(?:用于|用来|用途[是为:：]?)(.+)/.exec(rest) ??
    /[为给](.+?)(?:创建|生成|建|做|开|发)/.exec(rest) ??
    /(?:link|链接) *[:：,，-] *(.+)/i.exec(rest);
  const purpose = found?.[1]
    ?.replace(/\s+/g, ' ')
    .replace(/(?:[,，]? ?please|[.!?。！？,， ])+$/i, '')
    .trim();
  return purpose ? `${purpose.charAt(0).toUpperCase()}${purpose.slice(1, 250)}` : undefined;
}
