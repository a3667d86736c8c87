import type { Say } from '@outerloop/integrations';
import { DAY_MS } from '@outerloop/integrations';
import { formatMoney } from '../money.ts';
import { limitIn, type Options } from '../options.ts';
import type { Finding, Line } from '../reading/claim.ts';
import { quote } from '../reading/figures.ts';
import { byName, fold, memoize } from '../reading/text.ts';

/** So that a rule for "meals" also holds for a line filed under 餐饮. */
const USUAL_NAMES = byName({
  meals: 'meals|meal|food|dining|餐饮|餐费|餐饮费|伙食费',
  travel: 'travel|transport|transportation|交通|交通费|差旅|差旅费',
  lodging: 'lodging|hotel|hotels|accommodation|住宿|住宿费|酒店',
  supplies: 'supplies|office supplies|office|办公|办公用品|办公费',
  software: 'software|软件|软件费',
  equipment: 'equipment|hardware|设备',
  training: 'training|培训|培训费',
  entertainment: 'entertainment|招待|招待费|业务招待费',
  alcohol: 'alcohol|liquor|酒水|酒|烟酒',
  tobacco: 'tobacco|cigarettes|烟草|香烟',
  gambling: 'gambling|casino|赌博',
  fines: 'fines|fine|penalty|罚款',
  personal: 'personal|个人|个人消费',
});
const usual = (name: string) => USUAL_NAMES.get(fold(name)) ?? fold(name);

/** The rules for a category in a currency, in minor units. */
export interface Terms {
  /** Why the category is not paid, if it is not. */
  barred: string | undefined;
  cap: number | undefined;
  receiptAbove: number;
}

export function termsReader({ rules, currency: home }: Options): (line: Line) => Terms {
  const listed = Object.entries(rules.categories ?? {});
  const byCategory = memoize((name: string) => {
    const [, own] =
      listed.find(([key, { aliases }]) => [key, ...aliases].map(fold).includes(fold(name))) ??
      listed.find(([key]) => usual(key) === usual(name)) ??
      [];
    const forbidden = !own && rules.forbidden.map(usual).includes(usual(name));
    const unlisted = `${name ? `the category ${quote(name)} is not` : 'it has no category'} among ${listed.map(([key]) => key).join(', ')}`;
    const barred = forbidden
      ? `the category ${quote(name)} is not paid`
      : rules.categories && !own
        ? unlisted
        : undefined;
    return memoize((currency: string): Terms => {
      const limit = (key: 'cap' | 'receiptAbove') =>
        limitIn(own?.[key] ?? rules[key], currency, home) ??
        (key === 'cap' ? undefined : limitIn(rules[key], currency, home));
      return { barred, cap: limit('cap'), receiptAbove: limit('receiptAbove') ?? 0 };
    });
  });
  return ({ category, money }) => byCategory(category)(money?.currency ?? home);
}

/** The checks that need only the line itself: its category, cap, receipt and age. */
export function checkLines(lines: readonly Line[], options: Options, today: string, say: Say): void {
  const termsOf = termsReader(options);
  const ageOf = memoize((date: string) => (Date.parse(today) - Date.parse(date)) / DAY_MS);
  const { maxAgeDays, cap: generalCap } = options.rules;
  for (const line of lines) {
    const find = (level: Finding['level'], rule: string, text: string) => line.findings.push({ level, rule, text });
    const { barred, cap, receiptAbove } = termsOf(line);
    if (barred)
      find('hold', 'category', say(barred, line.category ? `类别 ${quote(line.category)} 不予报销` : '未填写类别'));
    const age = line.date ? ageOf(line.date) : 0;
    if (age > maxAgeDays)
      find(
        'hold',
        'too_old',
        say(`it is ${age} days old, and the limit is ${maxAgeDays}`, `已过 ${age} 天，期限为 ${maxAgeDays} 天`),
      );
    // East of Greenwich it is already tomorrow.
    if (age < -1) find('hold', 'future_date', say('its date is in the future', '日期在未来'));

    if (!line.money) continue;
    const { minor, currency } = line.money;
    const money = (limit: number) => formatMoney({ minor: limit, currency });
    if (minor < 0)
      find('check', 'credit', say('it is negative, and is taken off the total', '金额为负，已从总额中扣除'));
    const limit = cap ?? limitIn(generalCap, currency, options.currency);
    if (limit !== undefined && minor > limit) {
      find(
        'hold',
        'over_cap',
        say(
          `it is ${money(minor - limit)} over the cap of ${money(limit)}`,
          `超出上限 ${money(limit)} 共 ${money(minor - limit)}`,
        ),
      );
    } else if (cap === undefined)
      find('check', 'no_cap', say(`its cap is not set in ${currency}`, `未设置 ${currency} 的上限`));
    if (!line.receiptHash && minor > receiptAbove) {
      const missing = line.receipt
        ? say(`no receipt ${quote(line.receipt)} was found`, `未找到票据 ${quote(line.receipt)}`)
        : say('it has no receipt', '没有票据');
      find(
        'hold',
        'missing_receipt',
        say(
          `${missing}, and one is needed above ${money(receiptAbove)}`,
          `${missing}，超过 ${money(receiptAbove)} 须附票据`,
        ),
      );
    }
  }
}
