import type { ActionState, AgentState, Intent, Json } from '@outerloop/sdk';
import { isChinese } from '@outerloop/sdk';
import type { Settings } from '../options.ts';
import { NEEDS_A_PERSON } from '../records.ts';
import { roleOf } from '../targets.ts';
import type { Reading } from './reading.ts';
import { changeSummary, resultSummary } from './summaries.ts';
import { question, type Topic } from './task.ts';

export const done = (summary: string, fields = {}): Intent => ({
  intent: 'done',
  input: { summary, changed: false, ...fields },
});

/** A task, what its thread has done so far, and the intents that every kind of task uses. */
export class Steps {
  readonly chinese: boolean;
  /** The thread's deploys and rollbacks, oldest first. */
  readonly changes: ActionState[];

  constructor(
    readonly settings: Settings,
    readonly state: AgentState,
    readonly task: Reading,
  ) {
    this.chinese = isChinese(state.goal);
    this.changes = state.actions.filter(({ tool }) => tool === 'deploy' || tool === 'rollback');
  }

  say(english: string, chinese: string): string {
    return this.chinese ? chinese : english;
  }

  last(tool: string, input: Record<string, unknown> = {}): ActionState | undefined {
    const fits = (action: ActionState) => Object.entries(input).every(([key, value]) => action.input[key] === value);
    return this.state.actions.findLast((action) => action.tool === tool && fits(action));
  }

  ask(topic: Topic, choices: string[], detail = ''): Intent {
    const { strays, action } = this.task;
    const isUnread = strays && action && this.task.doubtful;
    const unread = isUnread ? this.say(`I do not understand "${strays}".`, `我不明白“${strays}”的意思。`) : '';
    return question(this.state, topic, choices, `${detail} ${unread}`.trim());
  }

  /** Asks whether the reading is right, if that is in doubt. */
  confirm(environments: string[], english: string, chinese: string): Intent | undefined {
    const isUnseen = environments.some((name) => this.settings.environments[name]?.approvers === false);
    const inDoubt = this.task.doubtful || (this.task.hasAsides && isUnseen);
    return inDoubt ? this.ask('confirm', ['yes', 'no'], this.say(english, chinese)) : undefined;
  }

  /** For a task that is one call. */
  single(tool: string, input: Json): Intent {
    const step = this.last(tool);
    if (!step) return { intent: tool, input };
    if (step.outcome !== 'succeeded') return this.stopped(step.error);
    return done(resultSummary(step, this.chinese), { changed: tool === 'lock' || tool === 'unlock' });
  }

  stopped(why: string | undefined): Intent {
    return done(this.say(`Nothing changed. ${why}`, `未做任何更改。${why}`));
  }

  /** Says what came of some changes. Where the last has left a service broken, it first calls a person. */
  end(changes = this.changes): Intent {
    const summary = changes.map((change) => changeSummary(change, this.chinese)).join('\n');
    const { id, input, pinned, outcome, error } = changes.at(-1) as ActionState;
    const { service, environment } = input;
    if (error?.startsWith(NEEDS_A_PERSON) && this.state.actions.at(-1)?.id === id) {
      const role = roleOf(this.settings, this.settings.environments[environment]);
      const question = `${summary} ${this.say('Answer once you have taken over.', '接手后请回复。')}`;
      return { intent: 'request_human_input', input: { question, role, urgent: true } };
    }
    const changed = changes.some((change) => change.outcome === 'succeeded');
    return done(summary, { changed, outcome, service, environment, version: pinned?.version ?? input.version });
  }
}
