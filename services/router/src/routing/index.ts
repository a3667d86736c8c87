import { clip, isChinese, LABEL, messageOf, SAY, type Thread } from '@outerloop/core';
import * as zh from '@outerloop/core/zh';
import { openModel } from '@outerloop/model';
import type { AgentInfo, Routing } from '@outerloop/runtime';
import type { Rule } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { askModel } from './by-model.ts';
import { type Guess, train } from './classifier.ts';

const MOST_CHOICES = 5;
const YES = /^(?:y|yes|yep|ok|okay|sure|是|是的|好|好的|对|可以)[.!。！]?$/i;
const NO = /^(?:n|no|nope|none|cancel|不|不是|不要|都不是|取消)[.!。！]?$/i;

/** What the answer to the router's own question settles, if anything. Other words are read as more of the request. */
function byPerson(thread: Thread, agents: AgentInfo[]): Routing | undefined {
  const request = thread.requests.at(-1);
  const vote = request?.cause === 'routing' ? request.votes[0] : undefined;
  if (!vote?.comment) return;
  if (NO.test(vote.comment)) return { refuse: `${vote.person} said that no agent should take this.` };
  const offered = request?.choices?.filter(({ value }) => value !== 'stop') ?? [];
  const said = offered.length === 1 && YES.test(vote.comment) ? offered[0]?.value : vote.comment.toLowerCase();
  const agent = agents.find(({ name }) => name === said)?.name;
  return agent ? { agent, by: 'person', why: `${vote.person} chose it.` } : undefined;
}

function matches({ when }: Rule, text: string, { data, requester, source }: Thread): boolean {
  if (typeof when === 'function') return Boolean(when({ text, data, requester, source }));
  return typeof when === 'string' ? text.toLowerCase().includes(when.toLowerCase()) : text.search(when) >= 0;
}

function question(thread: Thread, agents: AgentInfo[], { ranked }: Guess, reason: string): Routing {
  const likely = ranked.flatMap(({ agent }) => agents.find(({ name }) => name === agent) ?? []);
  const offered = likely.slice(0, MOST_CHOICES);
  const others = likely.slice(MOST_CHOICES).map(({ name }) => name);
  const goal = clip(thread.goal.replace(/\s+/g, ' ').trim(), 200);
  const [say, noneOfThese] = isChinese(goal) ? [zh.say, zh.label(LABEL.noneOfThese)] : [SAY, LABEL.noneOfThese];
  return {
    ask: say.whichAgent(goal),
    reason: others.length > 0 ? `${reason} ${SAY.otherAgents(others.join(', '))}` : reason,
    choices: [
      ...offered.map(({ name, description }) => ({ value: name, label: clip(`${name}: ${description}`, 75) })),
      { value: 'stop', label: noneOfThese },
    ],
  };
}

/** Picks the agent for a thread whose caller named none: by rule, else by the model or the classifier, else it asks. */
export function intentRouter(host: Host) {
  const { config, env, runtime, log } = host;
  const { rules, model: settings } = config.routing;
  const model = settings === false ? undefined : openModel(env, config.model, settings);
  let trained: { on: AgentInfo[]; text: string; classify: (text: string) => Guess } | undefined;

  /** Trains again only when an agent has registered or changed. */
  function classifierFor(on: AgentInfo[]) {
    if (trained?.on !== on) {
      const text = JSON.stringify(on);
      trained = { on, text, classify: trained?.text === text ? trained.classify : train(on) };
    }
    return trained.classify;
  }

  function byRule(thread: Thread, text: string, agents: AgentInfo[]): Routing | undefined {
    for (const [index, rule] of rules.entries()) {
      try {
        if (!agents.some(({ name }) => name === rule.agent) || !matches(rule, text, thread)) continue;
        const when = typeof rule.when === 'function' ? '' : ` (${rule.when})`;
        return { agent: rule.agent, by: 'rule', why: `routing.rules.${index} matched${when}.` };
      } catch (error) {
        log.warn({ threadId: thread.id }, `routing.rules.${index} threw, and is passed over: ${messageOf(error)}`);
      }
    }
  }

  async function route(thread: Thread): Promise<Routing> {
    // An agent that registered a moment ago counts.
    const all = await runtime.agents.inService(0);
    const agents = all.filter(({ name }) => thread.agents?.includes(name) ?? true);
    if (agents.length === 0) return { refuse: 'There is no agent that this requester may use.' };
    const text = [thread.goal, ...thread.messages.map((message) => message.text)].join('\n');
    const settled = byPerson(thread, agents) ?? byRule(thread, text, agents);
    if (settled) return settled;

    // All agents compete, so that work meant for one that is barred does not fall to the next best.
    const classify = classifierFor(all);
    if (model) {
      const choice = await askModel(host, model, agents, text);
      if ('status' in choice) return choice;
      if (choice.agent) return { ...choice, agent: choice.agent, by: 'model' };
      return question(thread, agents, classify(text), `${SAY.modelPickedNone} ${choice.why}`);
    }
    const latest = thread.messages.at(-1);
    const clarified = latest && classify(latest.text);
    const guess = clarified?.sure ? clarified : classify(text);
    const best = guess.sure ? agents.find(({ name }) => name === guess.ranked[0]?.agent) : undefined;
    if (!best) return question(thread, agents, guess, SAY.likeNoAgent);
    const scores = guess.ranked.slice(0, 2).map(({ agent, score }) => `${agent} ${score.toFixed(2)}`);
    return { agent: best.name, by: 'classifier', why: `It is most like this agent's examples (${scores.join(', ')}).` };
  }

  return async () => {
    if (!model) classifierFor(await runtime.agents.inService());
    await runtime.route(route);
  };
}
