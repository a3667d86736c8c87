import { ask } from '@outerloop/integrations';
import { type AgentState, clip, describeIssues, type Intent, isChinese, z } from '@outerloop/sdk';
import { VERSION } from '../targets.ts';
import type { Names } from './names.ts';
import { read } from './read.ts';
import { CHANGES, LOOKS, type Reading } from './reading.ts';
import { NO, YES } from './words.ts';

const ACTIONS = [...CHANGES, ...LOOKS];

const dataSchema = z.object({
  action: z.enum(ACTIONS).nullish(),
  service: z.string().nullish(),
  environment: z.string().nullish(),
  version: z.string().nullish(),
  from: z.string().nullish(),
  reason: z.string().nullish(),
  redeploy: z.boolean().nullish(),
  dryRun: z.boolean().nullish(),
});

const QUESTIONS = {
  action: [
    'What should I do? For example: "deploy the latest version to production".',
    '需要我做什么？例如：“把最新版本部署到生产环境”。',
  ],
  service: ['Which service?', '哪个服务？'],
  environment: ['Which environment?', '哪个环境？'],
  version: ['Which version?', '哪个版本？'],
  confirm: ['I am not sure that I understood. Should I do this now?', '我不确定是否理解正确。现在就执行吗？'],
} as const;
export type Topic = keyof typeof QUESTIONS;

export function question({ goal }: AgentState, topic: Topic, choices: string[], detail = ''): Intent {
  const text = `${QUESTIONS[topic][isChinese(goal) ? 1 : 0]} ${detail}`.trim();
  return ask(text, choices);
}

const topicOf = (text: string) =>
  (Object.keys(QUESTIONS) as Topic[]).find((topic) => QUESTIONS[topic].some((start) => text.startsWith(start)));

/** True of `data` that is meant for this agent, and is not some webhook's payload. */
export const isStructured = ({ data }: AgentState): boolean =>
  ACTIONS.includes(data?.action) || typeof data?.service === 'string' || typeof data?.environment === 'string';

function fromData({ goal, data }: AgentState, names: Names): Reading | { problem: string } {
  const parsed = dataSchema.safeParse(data);
  if (parsed.error) return { problem: `data.${describeIssues(parsed.error, '; data.')}` };
  const { action, service, environment, version, from, reason, redeploy, dryRun } = parsed.data;
  const text: Reading = action ? { action, services: [], environments: [] } : read(goal, names);
  if (dryRun && (text.action === 'lock' || text.action === 'unlock'))
    return { problem: `data.dryRun: ${text.action} has no dry run.` };
  return {
    ...text,
    ...(dryRun &&
      (!text.action || text.action === 'deploy' || text.action === 'rollback') && {
        action: 'dry_run',
        rollback: text.action === 'rollback',
      }),
    services: service ? [names.canonical(service)] : text.services,
    environments: environment ? [names.canonical(environment)] : text.environments,
    version: version ?? text.version,
    from: from ?? text.from,
    reason: reason ? clip(reason, 4_000) : text.reason,
    redeploy: redeploy ?? text.redeploy,
  };
}

/** Lays what a person said later over what is known so far. `topic` is what they were asked, if anything. */
function amend(task: Reading, words: string, topic: Topic | undefined, names: Names): Reading {
  const answer = words.trim();
  if (NO.test(answer)) return { ...task, action: 'nothing' };
  if (YES.test(answer)) return topic === 'confirm' ? { ...task, doubtful: false, hasAsides: false } : task;
  const said = read(answer, names);
  const isOrder = CHANGES.some((action) => action === said.action);
  // The answer to "what should I do?" is a new start, unless it is only the verb that the goal lacked.
  const startsOver = !task.action && said.services.length + said.environments.length > 0;
  if (startsOver && said.action) return said;

  const overrules = isOrder || !task.action || ['nothing', 'bypass', 'dry_run'].includes(said.action ?? '');
  const action = overrules ? said.action : task.action;
  // Any one word may be a tag's name.
  const bare = topic === 'version' && !overrules && said.strays && VERSION.test(answer) ? answer : undefined;
  // "Not production" and "production, but tomorrow" name an environment, and are no plain choice.
  const hedged = isOrder ? said.doubtful : topic === 'confirm' || (!overrules && !bare && Boolean(said.strays));
  const keepsVersion = !task.action || action === task.action || action === 'dry_run';
  return {
    ...task,
    action,
    services: said.services.length > 0 ? said.services : task.services,
    environments: said.environments.length > 0 ? said.environments : task.environments,
    version: said.version ?? bare ?? (keepsVersion ? task.version : undefined),
    hasAsides: said.hasAsides || task.hasAsides,
    from: said.from ?? task.from,
    rollback: said.rollback || task.rollback || task.action === 'rollback',
    strays: (hedged && said.strays) || task.strays,
    doubtful: hedged || task.doubtful || (!task.action && Boolean(task.strays)),
  };
}

/** What the thread is asked to do: its goal or data, and then what people have answered or added. */
export function taskOf(state: AgentState, names: Names): Reading | { problem: string } {
  const first = isStructured(state) ? fromData(state, names) : read(state.goal, names);
  if ('problem' in first) return first;
  let task = first;
  for (const { tool, input, outcome, result } of state.actions) {
    const topic = tool === 'request_human_input' && topicOf(input.question);
    if (topic)
      task = outcome === 'succeeded' ? amend(task, result.answer ?? '', topic, names) : { ...task, action: 'nothing' };
  }
  // Messages carry no order among the answers, so a confirmation settles the doubt that one raises.
  const confirmed = state.actions.some(
    ({ input, result }) => topicOf(input?.question ?? '') === 'confirm' && YES.test(result?.answer?.trim() ?? ''),
  );
  for (const { text } of state.messages) {
    const amended = amend(task, text, undefined, names);
    task = confirmed ? { ...amended, doubtful: task.doubtful, hasAsides: false } : amended;
  }
  return task;
}
