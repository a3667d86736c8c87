import {
  budgetLeft,
  budgetOf,
  clip,
  DAY_MS,
  describeIssues,
  estimateTokens,
  failure,
  renderContext,
  type Thread,
} from '@outerloop/core';
import type { Model, ModelReply } from '@outerloop/sdk';
import { colleagues } from './intents.ts';
import { decisionSchema, menuOf } from './menu.ts';
import type { Run } from './run.ts';
import type { Setup } from './setup.ts';
import { tellOnce } from './tell-once.ts';
import { msSince } from './time.ts';
import { causeOf } from './tool-call.ts';
import { hold, noPrice, type Prompt, propose, type StepEnd, type Worker } from './worker.ts';

const CONTEXT_TOKENS = 12_000;
const MOST_MEMORIES = 30;

/** Asks the model for the next step, and records what it saw, what it said and what that cost. */
export async function consult(worker: Worker, run: Run, model: Model): Promise<StepEnd> {
  const { agent, setup, commands } = worker;
  const { store, redact } = setup;
  const { thread } = run;
  const today = Math.floor(store.now() / DAY_MS);
  const costKey = `cost:${agent.name}:${today}`;
  if (agent.dailyCost && Number(await store.records.get(costKey)) >= agent.dailyCost * 1e6) {
    const reason = `"${agent.name}" has spent its ${agent.dailyCost} US dollars for today. Its threads go on at midnight UTC.`;
    await tellOnce(
      setup,
      `daily-cost:${agent.name}:${today}`,
      worker.owner,
      'An agent has reached its daily cost cap',
      reason,
    );
    // The cap may be raised before then.
    return hold(run, 'daily_cost', reason, Math.min((today + 1) * DAY_MS, store.now() + 300_000));
  }

  const [prompt, others, memories] = await Promise.all([
    promptFor(worker, thread),
    colleagues(worker, thread),
    commands.memories.visibleTo(agent.name, thread.requester),
  ]);
  const menu = menuOf(worker, others);
  const budget = budgetOf(thread, agent.budget);
  if (model.unpriced && (budget.cost !== undefined || agent.dailyCost)) {
    return awaitModel(setup, run, worker.owner, {
      status: 'unavailable',
      reason: noPrice(agent, model.unpriced),
      needsPerson: true,
    });
  }
  const maxTokens = agent.contextTokens ?? CONTEXT_TOKENS;
  const input = {
    thread,
    menu: menu.text,
    memories: memories.slice(-MOST_MEMORIES),
    budget,
    maxTokens,
    now: store.now(),
  };
  let context: string;
  try {
    context = redact.text((agent.renderContext ?? renderContext)(input));
  } catch (error) {
    return void run.record(
      failure(thread, `The context could not be rendered: ${causeOf(worker, error)}`, 'perception'),
    );
  }
  const tokens = estimateTokens(context);
  if (tokens > maxTokens) {
    return void run.record(
      failure(thread, `The context needs ${tokens} tokens, and contextTokens allows ${maxTokens}.`, 'perception'),
    );
  }
  const tooDear = nextCallTooDear(thread, budgetLeft(thread, budget), tokens);
  if (tooDear)
    return void run.record(failure(thread, `The thread's budget of ${tooDear} has no room for another decision.`));

  if (!(await run.stands())) return;
  const began = performance.now();
  const reply = await run.during(
    model.ask({ instructions: prompt.text, context, schema: menu.schema, signal: run.abandoned }),
  );
  if (run.abandoned.aborted) return;
  if (reply.status === 'unavailable') return awaitModel(setup, run, worker.owner, reply);
  const ms = msSince(began);
  if (reply.notice) await run.persist(() => tellOfModel(setup, worker.owner, causeOf(worker, reply.notice)));
  const call = {
    ...reply.usage,
    prompt: prompt.hash,
    context: await run.persist(() => store.records.putBlob(context)),
  };
  if (agent.dailyCost && call.cost > 0)
    await run.persist(() => store.records.add(costKey, Math.ceil(call.cost * 1e6), 2 * DAY_MS));

  const discard = (cause: 'invalid' | 'refused' | 'cut_off', reason: string) =>
    void run.record({ type: 'decision_discarded', cause, reason: causeOf(worker, reason), model: call, ms });
  if (reply.status !== 'answered') return discard(reply.status, reply.reason);
  const value = redact.value(reply.value);
  // A server that enforces no schema often lets the action's fields stand at the top.
  const decision = decisionSchema.safeParse(typeof value?.intent === 'string' ? { ...value, action: value } : value);
  if (decision.error)
    return discard('invalid', `The answer does not have the form asked for. ${describeIssues(decision.error)}`);
  const { action, reason, plan } = decision.data;
  propose(worker, run, action, {
    by: model.scripted ? 'script' : 'model',
    reason: reason ? clip(reason, 500) : undefined,
    plan: plan
      ? { next: clip(plan.next, 300), doneWhen: clip(plan.doneWhen, 300), fallback: clip(plan.fallback, 300) }
      : undefined,
    model: call,
    ms,
  });
}

/** A model that is away fails no thread: each waits, and asks less often the longer it has waited. */
export async function awaitModel(
  setup: Setup,
  run: Run,
  owner: string,
  reply: Extract<ModelReply, { status: 'unavailable' }>,
): Promise<StepEnd> {
  const now = setup.store.now();
  const reason = causeOf({ setup }, reply.reason);
  if (reply.needsPerson) await tellOfModel(setup, owner, `${reason}\nThreads wait, and go on once it answers again.`);
  const waited = run.thread.hold?.on === 'model' ? now - run.thread.hold.at : 0;
  return hold(
    run,
    'model',
    reason,
    now + Math.round(reply.retryAfterMs ?? Math.min(Math.max(waited / 4, 1_000), 30_000)),
  );
}

const tellOfModel = (setup: Setup, owner: string, text: string) =>
  tellOnce(setup, `model:${owner}`, owner, 'The model needs your attention', text);

/** A call costs at least what the last one did, since contexts grow. */
function nextCallTooDear(
  thread: Thread,
  left: { tokens?: number | undefined; cost?: number | undefined },
  tokens: number,
): string | undefined {
  if (left.tokens === undefined && left.cost === undefined) return;
  const event = thread.events.findLast(
    (each) => each.type === 'agent_selected_action' || each.type === 'decision_discarded',
  );
  const last = event?.model ?? { inputTokens: 0, outputTokens: 0, cost: 0 };
  if (left.tokens !== undefined && Math.max(tokens, last.inputTokens + last.outputTokens) > left.tokens)
    return 'tokens';
  if (left.cost !== undefined && last.cost > left.cost + 1e-9) return 'cost';
}

/** A thread's id is random, so its last digits give each thread a fixed place for or against the trial. */
async function promptFor({ prompt, trial, setup }: Worker, { id, fork, prompt: used }: Thread): Promise<Prompt> {
  if (fork?.prompt) return { hash: fork.prompt, text: (await setup.store.records.blob(fork.prompt))?.toString() ?? '' };
  if (!trial || used === prompt.hash) return prompt;
  return used === trial.hash || Number.parseInt(id.slice(-6), 16) / 16 ** 6 < trial.share ? trial : prompt;
}
