import { isDeepStrictEqual } from 'node:util';
import { defineTool, type Tool, type ToolContext, ToolFailed, z } from '@outerloop/sdk';
import { askByAmount } from '../approval.ts';
import { formatTotals } from '../money.ts';
import { isWithin, type Options } from '../options.ts';
import { hashOf, listClaims } from './files.ts';
import { indexKeys, writeLedger } from './ledger.ts';
import { linesText, saveForAccountant, saveReport, summarise, whose } from './report.ts';
import { type ClaimInput, claimInput, type Review, review } from './review.ts';

const TIMEOUT_MS = 180_000;
const LINES_FOR_DECIDER = 15;
const LINES_FOR_APPROVER = 50;

/** What an approval is for. If the file, a receipt or the outcome of any check changes, so does this. */
function pin(found: Review) {
  const { file, hash, lines, payable, totals, claimants, notes, entries } = found;
  const outcome = lines.map(({ findings, receiptHash = '' }) => findings.map(({ rule }) => rule).join() + receiptHash);
  return {
    file,
    hash,
    checks: hashOf(`${outcome.join(';')}${writeLedger(entries)}`).slice(0, 16),
    claimant: whose(found),
    claimants,
    payable: totals.payable,
    lines: payable.length,
    held: lines.length - payable.length,
    toCheck: payable.filter(({ findings }) => findings.length > 0).length,
    notes: notes.length,
    keys: indexKeys(entries).join(' '),
  };
}

const paysSomething = ({ totals }: Review) => totals.payable.some(({ minor }) => minor > 0);
const wasReviewed = ({ hash }: Review, { thread }: ToolContext) =>
  thread.actions.some(({ tool, result }) => tool === 'review_claim' && result?.hash === hash && result.report);

export function claimTools(options: Options): Tool[] {
  const list = defineTool({
    name: 'list_claims',
    description: 'List the CSV and XLSX files on this thread and in the claims folder. Use it when no file is named.',
    input: z.object({}),
    effect: 'read',
    async run(_, context) {
      const files = await listClaims(options.folder, context);
      return { files: files.slice(0, 50), more: files.length > 50 ? files.length - 50 : undefined };
    },
  });

  const check = defineTool({
    name: 'review_claim',
    description:
      'Read an expense claim and its receipts, check every line against the rules and earlier claims, and save a report. If the result has "question", put that to the requester word for word with its "choices", then call this again.',
    input: claimInput,
    effect: 'read',
    timeoutMs: TIMEOUT_MS,
    async run(input, context) {
      const found = await review(input, options, context);
      if ('question' in found) return found;
      const { file, hash, asOf } = found;
      const report = await saveReport(found, context.files);
      return {
        file,
        summary: summarise(found, LINES_FOR_DECIDER),
        canApprove: paysSomething(found),
        report,
        asOf,
        hash,
      };
    },
  });

  const approve = defineTool<ClaimInput, ReturnType<typeof pin>>({
    name: 'approve_claim',
    description:
      "Send a reviewed claim's payable lines for approval, and then write the accountant's file. Held lines are left out. It moves no money.",
    input: claimInput,
    // It only writes files and the ledger, and both are kept only with its result.
    effect: 'idempotent',
    timeoutMs: TIMEOUT_MS,
    claim: /\b(?:was|is|been) approved\b|^approved\b|已批准/i,
    async prepare(input, context) {
      // Approvers need not read the requester's language.
      const found = await review(input, options, context, (english) => english);
      if ('question' in found) return { deny: `Call review_claim, and ask its question first: ${found.question}` };
      // After an approval the file may have changed. That is a new request, and no reason to drop the claim.
      const asked = context.thread.actions.find(({ id }) => id === context.actionId)?.pinned;
      if (!asked && !wasReviewed(found, context)) return { deny: 'Call review_claim on this file first.' };
      if (!paysSomething(found)) return { deny: `Nothing is payable. ${summarise(found, 5)}` };
      return { pinned: pin(found), evidence: summarise(found, LINES_FOR_APPROVER, true) };
    },
    title(_, { file, claimant, payable, lines, held, toCheck }) {
      const rest = [held > 0 && `${held} held`, toCheck > 0 && `${toCheck} to check`].filter(Boolean);
      return `Approve ${formatTotals(payable)} of expenses for ${claimant} (${file}: ${[`${linesText(lines)} payable`, ...rest].join(', ')})`;
    },
    policy({ pinned: { payable, held, toCheck, notes, claimants }, requester }) {
      const clean = held + toCheck + notes === 0 && requester.kind !== 'outsider';
      if (clean && isWithin(payable, options.approval.autoUpTo, options.currency)) return 'allow';
      return { ...askByAmount(payable, options), exclude: claimants };
    },
    // Any two claims may hold the same expense, so each is checked again after the one before it is in the ledger.
    exclusive: () => 'finance:claims',
    index: (_, { keys }) => keys.split(' '),
    async run(input, context) {
      const { pinned, approvedBy, threadId, files } = context;
      const found = await review(input, options, context);
      if ('question' in found || !isDeepStrictEqual(pin(found), pinned)) {
        throw new ToolFailed(`${input.file} has changed since it was approved. Review it again.`);
      }
      const by = approvedBy.join(' and ') || 'the rule for small claims';
      const report = wasReviewed(found, context) ? [] : [await saveReport(found, files)];
      return {
        file: found.file,
        summary:
          found.say(`Approved by ${by}. `, `已批准，批准人：${approvedBy.join('、') || '小额报销规则'}。`) +
          summarise(found, LINES_FOR_DECIDER),
        files: [...report, ...(await saveForAccountant(found, [by, threadId], files))],
        payable: found.totals.payable,
        ledger: writeLedger(found.entries),
      };
    },
    reconcile: () => ({ outcome: 'never_ran' }),
  });

  return [list, check, approve];
}
