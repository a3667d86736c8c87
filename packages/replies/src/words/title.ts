import { EDGE, either, fold, list, literal } from './fold.ts';
import { HEDGE } from './hedges.ts';
import { AMOUNT, MARKS, PLACE, THING, VERB } from './phrases.ts';

const finder = (pattern: string): RegExp => new RegExp(`${EDGE}(?:${pattern})${EDGE}`, 'gu');
const synonyms = (rows: string[]): RegExp[] => rows.map(finder);

const PLACES = synonyms(list`
  (?<!pre-?)(?:production|prod)|生产(?:环境)?|线上(?:环境)?|正式环境
  staging|pre-?prod(?:uction)?|预发布?(?:环境)?
  canary|灰度(?:环境)? | dev|development|开发环境 | sandbox|沙箱 | uat | 测试环境
`);
const SHIPPING = finder(
  '(?<!(?:the|this|that|your) )(?:deploy|release|roll out|launch|promote|push)|发布|上线|部署|发版|上版|发',
);
const UNDOING = /^(?:roll ?back|revert|cancel|stop|abort|block|halt|reject|undo|回滚|取消|停止|撤)/;
const VERBS = synonyms(list`
  refund|退款|退 | pay|付款|支付|打款 | reimburse|报销 | merge|合并 | restart|重启 | publish | send|发送 | create|创建
  delete|删除 | scale|扩容 | apply | roll ?back|roll it back|revert|回滚
`);
const VERSION = /(?<![\w.])v?(\d+\.\d+\.\d+(?:-[a-z0-9]+(?:\.[a-z0-9]+)*)?)(?![\w]|\.\d)/g;
const MONEY =
  /(?<![\w.,])(?:([$€£¥]) ?(\d[\d,]*(?:\.\d+)?)|(\d[\d,]*(?:\.\d+)?) ?(usd|eur|gbp|cny|rmb|dollars|元|美元))/g;
const CURRENCIES: Record<string, string> = {
  $: 'usd',
  dollars: 'usd',
  美元: 'usd',
  '€': 'eur',
  '£': 'gbp',
  '¥': 'cny',
  元: 'cny',
  rmb: 'cny',
};
const PARTS: Record<string, string> = { backend: '后端', frontend: '前端' };

function sum(_all: string, sign?: string, after?: string, before?: string, unit?: string): string {
  const currency = sign ?? unit ?? '';
  return `${Number((after ?? before)?.replaceAll(',', ''))} ${CURRENCIES[currency] ?? currency}`;
}

const has = (text: string, pattern: RegExp): boolean => text.search(pattern) >= 0;
const only = <T>(found: T[]): T | undefined => (new Set(found).size === 1 ? found[0] : undefined);

/** What a reply may repeat. Where the title has two versions, places or sums, naming one could be a choice, so it has none. */
function termsIn(rawTitle: string) {
  const title = fold(rawTitle.slice(0, 300));
  const version = only([...title.matchAll(VERSION)].map((match) => match[1]));
  const named = version && /^\S+ ([a-z][\w-]*) v?\d+\.\d/.exec(title)?.[1];
  const part = named && !HEDGE.test(named) ? named : undefined;
  const record = only(title.match(/(?:order|invoice|claim|ticket|pr|订单) ?#?\d+/g) ?? []);
  const things = [part, part && Object.hasOwn(PARTS, part) && PARTS[part], record].flatMap((name) => name || []);
  const verbs = VERBS.filter((verb) => title.search(verb) === 0).map(
    (verb) => new RegExp(`(?<!(?:the|this) )${verb.source}(?!回)`, 'gu'),
  );
  return {
    rawTitle,
    version,
    amount: only((title.match(MONEY) ?? []).map((money) => money.replace(MONEY, sum))),
    place: only(PLACES.filter((pattern) => has(title, pattern))),
    thing: things.length > 0 ? finder(either(things.map(literal))) : undefined,
    verbs: UNDOING.test(title) ? verbs : [...verbs, SHIPPING],
  };
}

/** Each line of a reply is marked with the same title. */
let latest: ReturnType<typeof termsIn> | undefined;

/** Replaces what a reply repeats from the title with marks that the grammar knows. */
export function markTitle(reply: string, title = ''): string {
  if (latest?.rawTitle !== title) latest = termsIn(title);
  const { version, amount, place, thing, verbs } = latest;
  let text = reply.replace(MARKS, '\ufffd');
  text = text.replace(VERSION, (all, number) => (number === version ? THING : all));
  text = text.replace(MONEY, (all) => (all.replace(MONEY, sum) === amount ? AMOUNT : all));
  if (thing) text = text.replace(thing, THING);
  if (place) text = text.replace(place, PLACE);
  for (const verb of verbs) text = text.replace(verb, VERB);
  return text
    .replace(/(?<=[\p{sc=Han}]) (?=\p{Co})|(?<=\p{Co}) (?=\p{sc=Han})/gu, '')
    .replace(/(?<=\p{sc=Han}\p{Co}{1,3}) (?=\p{Co})/gu, '');
}

/** The longer words of a title. Chinese has no spaces, so each pair of its characters counts as one. */
export function wordsOfTitle(title = ''): string[] {
  const words = fold(title.slice(0, 300)).matchAll(/(?<![a-z])[a-z]{4,}|(?=(\p{sc=Han}{2}))/gu);
  return [...words].map(([word, pair]) => pair ?? word);
}

/** True if marked text still names a version, a place or a sum: one that the title does not. */
export const namesAnother = (marked: string): boolean =>
  [VERSION, MONEY, ...PLACES].some((pattern) => has(marked, pattern));

/** "Cancel" under "Cancel order 12" may be either answer. */
export function echoesTitle(clause: string, title = ''): boolean {
  const verb = UNDOING.exec(fold(title.slice(0, 300)))?.[0];
  return verb !== undefined && verb !== 'reject' && clause.includes(verb);
}
