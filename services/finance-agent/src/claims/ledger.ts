import type { ToolContext } from '@outerloop/sdk';
import type { Line } from '../reading/claim.ts';
import { fold, memoize } from '../reading/text.ts';
import { hashOf } from './files.ts';

/** A line, reduced to what tells whether another line is the same expense. */
export interface Entry {
  /** Its day, currency and merchant. */
  spot: string;
  minor: number;
  who: string;
  receipt: string | undefined;
  row: number;
  /** The approved claim that paid it. Absent for a line of the claim under review. */
  paidIn?: string;
}

/** A claim with more spots than this is indexed by month, so that what is pinned stays small. */
const MOST_SPOTS = 100;
const MOST_EARLIER_CLAIMS = 100_000;
const short = (text: string) => hashOf(text).slice(0, 10);

export function entryMaker(): (line: Line) => Entry | undefined {
  const shorten = memoize((text: string) => short(fold(text)));
  return ({ date, money, merchant, description, category, claimant, email, receiptHash, row }) =>
    date && money
      ? {
          spot: `${date}${money.currency}${shorten(merchant || description || category)}`,
          minor: money.minor,
          who: shorten(email || claimant),
          receipt: receiptHash?.slice(0, 12),
          row,
        }
      : undefined;
}

/** An approved claim's lines, as its result keeps them for later claims to be compared with. */
export const writeLedger = (entries: readonly Entry[]): string =>
  entries.map(({ spot, minor, who, row, receipt = '' }) => `${spot} ${minor} ${who} ${row} ${receipt}`).join(';');

function readLedger(ledger: string, paidIn: string): Entry[] {
  return ledger.split(';').map((text) => {
    const [spot = '', minor, who = '', row, receipt] = text.split(' ');
    return { spot, minor: Number(minor), who, row: Number(row), receipt: receipt || undefined, paidIn };
  });
}

function keysOf(entries: readonly Entry[]) {
  const [spots, receipts, months] = [new Set<string>(), new Set<string>(), new Set<string>()];
  for (const { spot, receipt } of entries) {
    spots.add(spot);
    months.add(spot.slice(0, 7));
    if (receipt) receipts.add(receipt);
  }
  return { spots: [...spots], receipts: [...receipts], months: [...months] };
}

/** The keys under which later claims find this one. */
export function indexKeys(entries: readonly Entry[]): string[] {
  const { spots, receipts, months } = keysOf(entries);
  return [...(spots.length > MOST_SPOTS ? months : spots), ...receipts];
}

/** The lines of every approved claim that could share an expense or a receipt with these. */
export async function paidEarlier(entries: readonly Entry[], history: ToolContext['history']): Promise<Entry[]> {
  const { spots, receipts, months } = keysOf(entries);
  const keys = spots.concat(receipts, months);
  const claims = keys.length > 0 ? await history({ tool: 'approve_claim', keys, limit: MOST_EARLIER_CLAIMS }) : [];
  return claims
    .filter(({ outcome, result }) => outcome === 'succeeded' && result?.ledger)
    .flatMap(({ result, threadId, at }) =>
      readLedger(result.ledger, `${result.file}, approved on ${at.toISOString().slice(0, 10)} in thread ${threadId}`),
    );
}
