import type { Say } from '@outerloop/integrations';
import { formatMoney } from '../money.ts';
import type { Finding, Line } from '../reading/claim.ts';
import { fold } from '../reading/text.ts';
import type { Entry } from './ledger.ts';
import type { Terms } from './rules.ts';

export type Item = Entry & { line?: Line };

export const isHeld = ({ findings }: Line): boolean => findings.some(({ level }) => level === 'hold');
const nameOf = ({ row, paidIn }: Entry) => `row ${row}${paidIn ? ` of ${paidIn}` : ''}`;
const chineseNameOf = ({ row, paidIn }: Entry) => `第 ${row} 行${paidIn ? `（${paidIn}）` : ''}`;
const find = ({ line }: Item, level: Finding['level'], rule: string, text: string) =>
  line?.findings.push({ level, rule, text });

/** The groups of two or more that share a key and have a line of this claim in them, in their first order. */
function groups(items: readonly Item[], keyOf: (item: Item) => string | number | undefined): Item[][] {
  const byKey = new Map<string | number | undefined, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!byKey.get(key)?.push(item)) byKey.set(key, [item]);
  }
  byKey.delete(undefined);
  return [...byKey.values()].filter((group) => group.length > 1 && group.at(-1)?.line);
}

/**
 * Finds duplicates, receipts that are used twice, and split payments. `items` has the lines that were paid earlier
 * first, so the first of a kind is the one that stands.
 */
export function checkRepeats(items: readonly Item[], termsOf: (line: Line) => Terms, say: Say): void {
  const copies = new Set<Item>();
  const duplicate = (item: Item, text: string) => copies.add(item) && find(item, 'hold', 'duplicate', text);
  const spots = groups(items, ({ spot }) => spot);

  for (const same of spots.flatMap((spot) => groups(spot, ({ minor }) => minor))) {
    const firsts = new Map<string, Item>();
    for (const item of standingFirst(same)) {
      const own = firsts.get(item.who);
      const [first] = firsts.values();
      if (own && !toldApart(own, item))
        duplicate(item, say(`it repeats ${nameOf(own)}`, `与${chineseNameOf(own)}重复`));
      else if (first)
        find(
          item,
          'check',
          'similar',
          say(
            `it has the day, merchant and amount of ${nameOf(own ?? first)}`,
            `日期、商户和金额与${chineseNameOf(own ?? first)}相同`,
          ),
        );
      if (!own) firsts.set(item.who, item);
    }
  }

  for (const sharing of groups(items, ({ receipt }) => receipt)) {
    const amounts = new Map<number, Item>();
    for (const item of standingFirst(sharing).filter((each) => !copies.has(each))) {
      const same = amounts.get(item.minor);
      const [first] = amounts.values();
      if (same)
        duplicate(
          item,
          say(`it has the receipt and amount of ${nameOf(same)}`, `票据和金额与${chineseNameOf(same)}相同`),
        );
      else if (first)
        find(
          item,
          'check',
          'shared_receipt',
          say(`it has the receipt of ${nameOf(first)}`, `票据与${chineseNameOf(first)}相同`),
        );
      if (!same) amounts.set(item.minor, item);
    }
  }

  for (const spot of spots) {
    const distinct = spot.filter((item) => !copies.has(item) && item.minor > 0);
    for (const parts of groups(distinct, ({ who }) => who)) checkSplit(parts, termsOf, say);
  }
}

/** Of two copies, one that is held for another reason is not the one to keep. */
const standingFirst = (items: readonly Item[]) =>
  items.toSorted((a, b) => Number(!!a.line && isHeld(a.line)) - Number(!!b.line && isHeld(b.line)));

/** Two fares on one day are two expenses, if their receipts or, with none, their descriptions say so. */
function toldApart(first: Item, second: Item): boolean {
  if (!first.line || !second.line) return false;
  if (first.receipt && second.receipt) return first.receipt !== second.receipt;
  return fold(first.line.description) !== fold(second.line.description);
}

/** Payments to one merchant on one day, each within a limit that their sum breaks. */
function checkSplit(parts: readonly Item[], termsOf: (line: Line) => Terms, say: Say): void {
  const total = parts.reduce((sum, { minor }) => sum + minor, 0);
  const bare = parts.reduce((sum, { minor, receipt }) => sum + (receipt ? 0 : minor), 0);
  // A hotel's room and its dinner have caps of their own, so only lines under the same cap add up against it.
  const underCap = new Map<number | undefined, number>();
  for (const { line, minor } of parts) {
    if (line) underCap.set(termsOf(line).cap, (underCap.get(termsOf(line).cap) ?? 0) + minor);
  }
  const paidBefore = total - [...underCap.values()].reduce((sum, minor) => sum + minor, 0);

  for (const part of parts) {
    // With no merchant named, lunch and dinner would pass for one payment.
    if (!part.line?.money || !part.line.merchant) continue;
    const { currency } = part.line.money;
    const { cap, receiptAbove } = termsOf(part.line);
    const money = (minor: number) => formatMoney({ minor, currency });
    const others = parts.slice(0, 4).filter((other) => other !== part);
    const together = say(
      `with ${others.map(nameOf).join(', ')}${parts.length > 4 ? ' and more' : ''} (same merchant and day)`,
      `与同日同商户的${others.map(chineseNameOf).join('、')}${parts.length > 4 ? '等' : ''}`,
    );
    const sum = (underCap.get(cap) ?? 0) + paidBefore;
    if (cap !== undefined && part.minor <= cap && sum > cap) {
      // The ledger keeps no categories, so an earlier claim's share may have been under another cap.
      find(
        part,
        sum - paidBefore > cap ? 'hold' : 'check',
        'split',
        say(
          `${together} it makes ${money(sum)}, over the cap of ${money(cap)}`,
          `${together}合计 ${money(sum)}，超出上限 ${money(cap)}`,
        ),
      );
    } else if (!part.receipt && part.minor <= receiptAbove && bare > receiptAbove) {
      find(
        part,
        'check',
        'split',
        say(
          `${together} it makes ${money(bare)}, which would need a receipt`,
          `${together}合计 ${money(bare)}，须附票据`,
        ),
      );
    }
  }
}
