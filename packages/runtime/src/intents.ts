import {
  type Action,
  budgetLeft,
  budgetOf,
  copy,
  type Draft,
  describeIssues,
  effectsOf,
  holdersOf,
  type Json,
  type Thread,
  unprovenClaim,
} from '@outerloop/core';
import { z } from '@outerloop/sdk';
import { inTime, stateBefore } from './agent-state.ts';
import { ask } from './ask.ts';
import { reportOf } from './hand-offs.ts';
import { childIdFor } from './ids.ts';
import { stamp } from './journal.ts';
import type { AgentInfo } from './registry.ts';
import type { Run } from './run.ts';
import { causeOf } from './tool-call.ts';
import { deny, type Worker } from './worker.ts';

const DEEPEST_HAND_OFF = 3;
const LONGEST_WAIT_S = 90 * 86_400;

interface Intent<Input = Json> {
  description: string;
  input: z.ZodType<Input>;
  perform(input: Input, worker: Worker, run: Run, action: Action): undefined | Promise<undefined>;
}

const intent = <Input>(definition: Intent<Input>): Intent => definition;

const done = intent({
  description:
    'End the task. Say only what the steps show. "effects" lists the ids of the steps that changed something.',
  input: z.looseObject({ summary: z.string().min(1), effects: z.array(z.string()).optional() }),
  async perform({ effects, ...proposed }, worker, run, action) {
    const { agent } = worker;
    const { summary, ...fields } = proposed;
    // A playbook's summary is written by code, from the results.
    const effectTools =
      action.by === 'playbook' ? [] : [...worker.tools.values()].filter((tool) => tool.effect !== 'read');
    let problem = unprovenClaim(run.thread, { summary, effects }, effectTools);
    let result = proposed;
    try {
      const parsed = await inTime(
        run,
        agent.result?.safeParseAsync(copy('summary' in agent.result.shape ? proposed : fields)),
      );
      if (parsed?.error) return deny(run, action, 'invalid_input', describeIssues(parsed.error));
      if (parsed) result = { summary, ...worker.setup.redact.value(parsed.data) };
      problem ??= await inTime(run, agent.check?.(copy(result), stateBefore(worker, run.thread)));
    } catch (error) {
      problem = `The agent's check failed: ${causeOf(worker, error)}`;
    }
    if (problem) return deny(run, action, 'check', worker.setup.redact.text(String(problem)));
    run.record({ type: 'thread_completed', result });
  },
});

const refuse = intent({
  description: 'End without doing the task, because it is not yours to do or should not be done.',
  input: z.object({ reason: z.string().min(1) }),
  perform: ({ reason }, _, run) =>
    void run.record({ type: 'thread_completed', result: { summary: reason, refused: true } }),
});

const requestHumanInput = intent({
  description: 'Ask a person, when the goal is unclear or a fact is missing. Never guess. An answer approves nothing.',
  input: z.object({
    question: z.string().min(1),
    choices: z.array(z.string().min(1)).max(20).optional(),
    role: z.string().min(1).optional().describe('Leave it out to ask the requester'),
    urgent: z.boolean().optional(),
  }),
  perform({ question, choices, role, urgent }, { setup, owner }, run, action) {
    // A role that a model made up would leave the question with nobody.
    if (role && action.by !== 'playbook' && holdersOf(setup.config, role).length === 0) {
      const roles = new Set(Object.values(setup.config.people).flatMap((person) => person.roles));
      return deny(run, action, 'invalid_input', `role: nobody is "${role}". The roles are: ${[...roles].join(', ')}.`);
    }
    const offered = choices?.length ? choices.map((value) => ({ value, label: value })) : undefined;
    ask(setup, run, owner, { cause: 'agent', actionId: action.id, title: question, choices: offered, role, urgent });
  },
});

const wait = intent({
  description:
    'Wait for some seconds or until a time. With "callback", wait at most that long for the callback that a tool named.',
  input: z
    .object({
      seconds: z.number().positive().max(LONGEST_WAIT_S).optional(),
      until: z.iso.datetime({ offset: true }).optional(),
      callback: z.string().min(1).max(100).optional(),
    })
    .refine(
      ({ seconds, until, callback }) => (seconds && until ? false : (seconds ?? until ?? callback)),
      'give "seconds" or "until"',
    ),
  perform({ seconds = 86_400, until, callback }, { setup }, run, action) {
    const now = setup.store.now();
    const end = until ? Date.parse(until) : now + Math.ceil(seconds * 1000);
    if (end > now + LONGEST_WAIT_S * 1000)
      return deny(run, action, 'invalid_input', 'until: a wait lasts 90 days at most.');
    run.record({ type: 'wait_started', actionId: action.id, until: end, callback });
  },
});

const handOff = intent({
  description:
    'Give a task to another agent, and wait for its result. It sees only "text", "data" and the "files" named.',
  input: z.object({
    agent: z.string(),
    text: z.string().min(1),
    data: z.record(z.string(), z.unknown()).optional(),
    files: z.array(z.string()).optional(),
  }),
  async perform({ agent, text, data, files }, worker, run, action) {
    const { thread } = run;
    const { store } = worker.setup;
    const { agents, threads } = worker.commands;
    const child = childIdFor(thread.id, action.id);
    const isRetired = await agents.isRetired(agent);
    const allowed = (await colleagues(worker, thread)).map(({ name }) => name);
    // A child that was made before a crash is followed up, also if its agent has been retired since.
    if (!allowed.includes(agent) && !(isRetired && (await threads.find(child)))) {
      const why = isRetired ? ', which is retired' : '';
      return deny(
        run,
        action,
        'policy',
        `This thread may not hand off to "${agent}"${why}. It may to: ${allowed.join(', ') || 'none'}.`,
      );
    }
    const stray = files?.find((name) => !thread.files.some((file) => file.name === name));
    if (stray !== undefined) return deny(run, action, 'invalid_input', `files: this thread has no file "${stray}".`);
    if ((await run.save()) !== 'saved') return;
    const opening = {
      text,
      data,
      files: files && thread.files.filter(({ name }) => files.includes(name)),
      requester: thread.requester,
      requestedBy: thread.requestedBy,
      barred: thread.barred,
      source: { kind: 'hand_off', name: worker.agent.name, owner: thread.source.owner },
      traceId: thread.traceId,
      unsampled: thread.fork ? undefined : (thread.events[0] as Draft<'user_message'>).unsampled,
      agents: thread.agents,
      budget: budgetLeft(thread, budgetOf(thread, worker.agent.budget)),
      parent: { threadId: thread.id, actionId: action.id, depth: (thread.parent?.depth ?? 0) + 1 },
      ranBefore: effectsOf(thread),
    };
    const actor = `agent:${worker.agent.name}`;
    // After a crash this finds the child already there.
    const created = await threads.create(child, [
      stamp({ type: 'user_message', actor, ...opening }, store.now()),
      stamp({ type: 'routed', actor, agent, by: 'caller' }, store.now()),
    ]);
    run.record({ type: 'hand_off_started', actionId: action.id, child, agent });
    // After a restore, the child may have ended and reported to an earlier copy of this thread. It will not do so again.
    const report = created ? undefined : reportOf(await threads.get(child));
    if (report) run.record(report);
  },
});

/** What every agent can do besides calling its tools. */
export const INTENTS = new Map<string, Intent>(
  Object.entries({ done, refuse, request_human_input: requestHumanInput, wait, hand_off: handOff }),
);

export function perform(
  { input, perform }: Intent,
  worker: Worker,
  run: Run,
  action: Action,
): undefined | Promise<undefined> {
  const parsed = input.safeParse(action.input);
  return parsed.success
    ? perform(parsed.data, worker, run, action)
    : deny(run, action, 'invalid_input', describeIssues(parsed.error));
}

/** The agents that a thread may hand off to: those that its agent names and its requester may use. */
export async function colleagues({ agent, commands }: Worker, thread: Thread): Promise<AgentInfo[]> {
  if ((thread.parent?.depth ?? 0) >= DEEPEST_HAND_OFF) return [];
  const allows = (names: string[] | undefined, name: string) => names?.includes(name) ?? true;
  const all = await commands.agents.inService();
  return all.filter(({ name }) => name !== agent.name && allows(agent.handOffTo, name) && allows(thread.agents, name));
}
