import { z } from 'zod';
import type { Effect, Terms } from './events.ts';
import { type Json, sameJson } from './json.ts';
import { type Directory, whyNot } from './people.ts';
import { SAY } from './sentences.ts';
import { type Action, mayHaveRun, type Thread } from './thread.ts';

const duration = z.number().positive();

/** What happens to a request that nobody answers. Expiry is a no. */
export const timingSchema = z.strictObject({
  remindAfterMs: duration.optional(),
  escalate: z.strictObject({ to: z.string().min(1), afterMs: duration }).optional(),
  expireAfterMs: duration.optional(),
});
export type Timing = z.infer<typeof timingSchema>;

const askSchema = timingSchema.extend({
  /** The role that must approve. */
  ask: z.string().min(1),
  /** How many distinct people must. Default 1. */
  quorum: z.int().positive().optional(),
  /** Whether the requester may be one of them. Default: the role's setting, else no. */
  selfApproval: z.boolean().optional(),
  /** People, by name or address, who may not decide this, such as a claimant. */
  exclude: z.array(z.string()).optional(),
  /** Sends the request on all of each person's channels. */
  urgent: z.boolean().optional(),
  /** Shown to the approver. */
  reason: z.string().optional(),
});

/** `override` names a role that may let the action through anyway, with a recorded reason. */
const denySchema = z.strictObject({ deny: z.string().min(1), override: z.string().min(1).optional() });

type Ask = z.infer<typeof askSchema> & { overrides?: string };
export type Verdict = 'allow' | z.infer<typeof askSchema> | z.infer<typeof denySchema>;

export type Ruling =
  | { rule: 'run' }
  | { rule: 'deny'; cause: 'policy' | 'repeat'; reason: string }
  | { rule: 'ask'; terms: Terms; reason?: string };

export interface Proposal {
  action: Action;
  effect: Effect;
  /** The arguments and pins as they would run now. */
  input: Json;
  pinned: Json;
  /** What the tool's policy returned, unchecked. Absent when the tool has none. */
  policy?: { verdict: unknown };
}

export interface GateSettings {
  directory: Directory;
  owner: string;
  timing: Timing;
  now: number;
}

/**
 * Rules on an action when it is proposed, and again just before each attempt. An approval counts only while the
 * arguments and pins are the ones that were shown, and its people still satisfy today's policy and roles.
 */
export function gate(thread: Thread, proposal: Proposal, settings: GateSettings): Ruling {
  const { action, effect, policy } = proposal;
  const fallback = effect === 'read' ? 'allow' : { ask: settings.owner };
  const verdict = policy ? readVerdict(policy.verdict) : fallback;
  if (verdict === 'allow' && effect === 'read') return { rule: 'run' };

  let ask: Ask | undefined;
  if (verdict !== 'allow' && 'deny' in verdict) {
    if (!verdict.override) return { rule: 'deny', cause: 'policy', reason: verdict.deny };
    ask = { ask: verdict.override, overrides: verdict.deny, urgent: true };
  } else if (verdict !== 'allow') ask = verdict;

  const twins = thread.actions.filter((other) => other !== action && isTwin(other, proposal));
  const refused = twins.findLast((twin) => twin.outcome === 'rejected');
  if (refused && thread.actions.indexOf(refused) >= thread.heardAt && action.stage === 'proposed') {
    return { rule: 'deny', cause: 'repeat', reason: `This was already turned down. ${refused.error}` };
  }
  if (effect !== 'read' && (twins.some(mayHaveRun) || thread.ranBefore.some((ran) => isTwin(ran, proposal)))) {
    ask = { ask: settings.owner, ...ask, reason: SAY.repeats };
  }
  if (!ask) return { rule: 'run' };

  const outdated = action.approval && whyAskAgain(thread, proposal, ask, settings.directory);
  if (action.approval && !outdated) return { rule: 'run' };
  const { ask: role, quorum, selfApproval, exclude, urgent, overrides } = ask;
  const terms = { role, quorum, selfApproval, exclude, urgent, overrides, ...schedule(ask, settings) };
  return { rule: 'ask', terms, reason: [outdated, ask.reason].filter(Boolean).join(' ') || undefined };
}

/** Turns a request's timing, over the config's, into times. */
export function schedule(own: Timing, { timing, now }: Pick<GateSettings, 'timing' | 'now'>): Terms {
  const after = (ms: number | undefined) => (ms === undefined ? undefined : now + ms);
  const escalate = own.escalate ?? timing.escalate;
  return {
    remindAt: after(own.remindAfterMs ?? timing.remindAfterMs),
    escalateAt: after(escalate?.afterMs),
    escalateTo: escalate?.to,
    expiresAt: after(own.expireAfterMs ?? timing.expireAfterMs),
  };
}

const isTwin = (other: { tool: string; input: Json; proposed?: Json }, { action, input }: Proposal): boolean =>
  other.tool === action.tool &&
  (sameJson(other.input, input) || sameJson(other.proposed ?? other.input, action.proposed));

/** A policy that returns nonsense denies. */
function readVerdict(verdict: unknown): Verdict {
  if (verdict === 'allow') return verdict;
  const denies = typeof verdict === 'object' && verdict !== null && 'deny' in verdict;
  const parsed = (denies ? denySchema : askSchema).safeParse(verdict);
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  const problem = `${issue?.path.join('.') || 'verdict'}: ${issue?.message}`;
  return { deny: `The tool's policy must return 'allow', { ask } or { deny } (${problem}).` };
}

function whyAskAgain(thread: Thread, proposal: Proposal, ask: Ask, directory: Directory): string | undefined {
  const { approval } = proposal.action;
  if (approval?.status !== 'approved') return SAY.notApproved;
  if (!sameJson(approval.input, proposal.input)) return SAY.argumentsChanged;
  if (!sameJson(approval.pinned, proposal.pinned)) return SAY.pinsChanged;
  if (ask.overrides && ask.overrides !== approval.overrides) return SAY.newRule;
  // An override is for one rule; when that rule has lapsed, the ordinary approvers decide.
  const escalatedTo = approval.role === ask.ask ? approval.escalatedTo : [];
  const today = { ...ask, kind: 'approval' as const, role: ask.ask, escalatedTo };
  const standing = new Set(approval.votes.map((vote) => vote.person));
  for (const person of standing) if (whyNot(directory, thread, today, person)) standing.delete(person);
  if (standing.size < (ask.quorum ?? 1)) return SAY.approvalLapsed;
}
