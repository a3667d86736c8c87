import { inLanguageOf, type Say } from '@outerloop/integrations';
import { type AgentState, describeIssues, type ToolContext, ToolFailed, z } from '@outerloop/sdk';
import { type Money, totalsOf } from '../money.ts';
import { currencySchema, type Options } from '../options.ts';
import { type Line, readClaim } from '../reading/claim.ts';
import { isoDay } from '../reading/dates.ts';
import { Doubt, type Question, type Readings, readingsOf } from '../reading/doubts.ts';
import { fold, tidy } from '../reading/text.ts';
import { type ClaimFiles, hashOf, openClaim } from './files.ts';
import { type Entry, entryMaker, paidEarlier } from './ledger.ts';
import { matchReceipts } from './receipts.ts';
import { checkRepeats, type Item, isHeld } from './repeats.ts';
import { checkLines, termsReader } from './rules.ts';

export const claimInput = z.object({
  file: z.string().min(1).describe('The CSV or XLSX file: its name on the thread, or its path in the claims folder'),
  claimant: z.string().min(1).max(200).optional().describe('Only if the request says whose claim it is, in its words'),
});
export type ClaimInput = z.infer<typeof claimInput>;

export interface Review {
  file: string;
  hash: string;
  /** The day against which ages were measured. */
  asOf: string;
  lines: Line[];
  notes: string[];
  /** Every name and address that a claimant goes by here. */
  claimants: string[];
  payable: Line[];
  totals: Record<'claimed' | 'payable' | 'held', Money[]>;
  /** The payable lines, for later claims to be compared with. */
  entries: Entry[];
  /** The language of its findings. */
  say: Say;
}

export type Unsettled = Question & Pick<Review, 'file' | 'hash'>;
type Context = Pick<ToolContext, 'thread' | 'files' | 'history' | 'startedAt' | 'signal'>;

/** What the requester may say beforehand, in the request's `data`. */
const givenSchema = z.object({
  dateOrder: z.enum(['day-first', 'month-first']).optional(),
  decimalMark: z.enum(['point', 'comma']).optional(),
  currency: currencySchema.optional(),
  sheet: z.string().optional(),
  claimant: z.string().max(200).optional(),
});

/** Reads a claim and runs every check. Of its arguments, a decider chooses only which file. */
export async function review(
  input: ClaimInput,
  options: Options,
  context: Context,
  say: Say = inLanguageOf(context.thread.goal),
): Promise<Review | Unsettled> {
  const { thread } = context;
  const files = await openClaim(input.file, options.folder, context);
  const hash = hashOf(files.bytes).slice(0, 32);
  // A hand-off's data was written by another agent's model.
  const isStated = thread.source.kind !== 'hand_off' && thread.data?.constructor === Object;
  const given = givenSchema.safeParse(isStated ? thread.data : {});
  if (given.error) throw new ToolFailed(`data: ${describeIssues(given.error)}`);
  const readings = { claimant: namedInRequest(input, thread), ...given.data, ...readingsOf(thread, hash) };
  // A line does not grow too old while its approver is away.
  const first = thread.actions.find(({ tool, result }) => tool === 'review_claim' && result?.asOf);
  const asOf: string = first?.result.asOf ?? isoDay(context.startedAt.getTime());
  try {
    return {
      file: files.name,
      hash,
      asOf,
      say,
      ...(await check(files, { ...options, today: asOf, readings, say }, context)),
    };
  } catch (error) {
    if (error instanceof Doubt) return { file: files.name, hash, ...error.asks };
    throw error;
  }
}

function namedInRequest({ claimant }: ClaimInput, { goal, messages, actions }: AgentState): string | undefined {
  const said = [goal, ...messages.map(({ text }) => text), ...actions.map(({ result }) => result?.answer ?? '')];
  return claimant && fold(claimant) && fold(said.join(' ')).includes(fold(claimant)) ? tidy(claimant) : undefined;
}

async function check(
  files: ClaimFiles,
  settings: Options & { today: string; readings: Readings; say: Say },
  context: Context,
) {
  const { requester, requestedBy } = context.thread;
  const { readings, today, say } = settings;
  const claim = await readClaim(files.name, files.bytes, {
    ...settings,
    currency: readings.currency ?? settings.currency,
  });
  const { lines, notes } = claim;
  const unnamed = lines.filter((line) => !line.claimant);
  if (unnamed.length > 0) {
    const claimant = readings.claimant ?? requestedBy ?? (requester.kind === 'system' ? undefined : requester.id);
    if (!claimant)
      throw new Doubt({
        about: 'claimant',
        question: say(
          `Whose claim is ${files.name}? Give a name or address.`,
          `${files.name} 是谁的报销单？请给出姓名或邮箱。`,
        ),
      });
    for (const line of unnamed) line.claimant = claimant;
  }

  await matchReceipts(claim, files, context.signal);
  checkLines(lines, settings, today, say);
  const entryOf = entryMaker();
  const items: Item[] = [];
  for (const line of lines) {
    const entry: Item | undefined = entryOf(line);
    if (entry) items.push(Object.assign(entry, { line }));
  }
  checkRepeats([...(await paidEarlier(items, context.history)), ...items], termsReader(settings), say);

  const names = new Set(readings.claimant ? [readings.claimant] : []);
  for (const { claimant, email } of lines) names.add(claimant).add(email);
  const payable = lines.filter((line) => !isHeld(line));
  const sum = (some: Line[]) => totalsOf(some.map(({ money }) => money));
  return {
    lines,
    notes: [...new Set(notes)],
    claimants: [...new Set([...names].flatMap(spellingsOf))],
    payable,
    totals: { claimed: sum(lines), payable: sum(payable), held: sum(lines.filter(isHeld)) },
    entries: items.filter(({ line }) => line && !isHeld(line)),
  };
}

/** "Li, Dana <dana@example.com>" is also "Dana Li" and her address. */
function spellingsOf(name: string): string[] {
  const address = /[^\s<>(),;:]{1,64}@[^\s<>(),;]+/.exec(name)?.[0] ?? '';
  const plain = name
    .replace(address, '')
    .replace(/[<(（].*/, '')
    .trim();
  return [name, address, plain, plain.split(/, ?/).reverse().join(' ')].filter(Boolean);
}
