import { readFile } from 'node:fs/promises';
import { ArchivedStore, requireArchive, requireImported } from '@outerloop/archive';
import { describeIssues, holdersOf, messageOf } from '@outerloop/core';
import { checkDurability } from '@outerloop/event-store';
import { type Agent, type Config, isReachable, loadTools, type Model, toolsSchema } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { count } from '../output.ts';

/** How a check went, and what to know or do. A `note` fails nothing. */
export type Finding = ['ok' | 'note' | 'fail', string];

const REDIS_PATIENCE_MS = 3_000;
const MODEL_PATIENCE_MS = 60_000;

export function checkPeople({ people }: Config): Finding {
  const cutOff = Object.entries(people).filter(([, person]) => !person.token && !isReachable(person));
  if (Object.keys(people).length === 0) return ['note', 'There are none, so nothing can be approved. Add "people".'];
  if (cutOff.length === 0) return ['ok', 'Each has a token or an address.'];
  const names = cutOff.map(([name]) => name).join(', ');
  return ['fail', `No way to answer for ${names}. Give each an email, a channel, or a token whose variable is set.`];
}

/** A secret that the config names but that has no value is most often a variable that is not set. */
export function checkSecrets({ people, systems, webhooks }: Config): Finding {
  const unset = (group: string, entries: object, field: string) =>
    Object.entries(entries)
      .filter(([, entry]) => field in entry && !entry[field])
      .map(([name]) => `${group}.${name}.${field}`);
  const empty = [
    ...unset('people', people, 'token'),
    ...unset('systems', systems, 'token'),
    ...unset('webhooks', webhooks, 'secret'),
  ];
  if (empty.length === 0) return ['ok', 'Each that the config names has a value.'];
  return ['note', `These are empty, so they let nobody in: ${empty.join(', ')}. Set their variables in .env.`];
}

/** Only the roles that the config names: a policy is code, and names its role when it runs. */
export function checkRoles(config: Config): Finding {
  const owners = (['systems', 'webhooks', 'schedules'] as const).flatMap((group) =>
    Object.entries(config[group]).map(([name, { owner }]) => [`${group}.${name}.owner`, owner]),
  );
  const unheld = [
    ...owners,
    ...Object.keys(config.roles).map((role) => ['roles', role]),
    ['requests.escalate.to', config.requests.escalate?.to],
  ].filter(([, role]) => role && holdersOf(config, role).length === 0);
  if (unheld.length === 0)
    return ['ok', "Each that the config names is held. Those in tools' policies are not checked."];
  const named = unheld.map(([place, role]) => `"${role}" (${place})`).join(', ');
  return ['note', `Nobody holds ${named}. Add it to a person's roles, or correct the name.`];
}

export async function checkRedis(host: Host): Promise<Finding> {
  try {
    await host.connect(AbortSignal.timeout(REDIS_PATIENCE_MS));
  } catch (error) {
    return ['fail', `${messageOf(error)} Start Redis, or correct REDIS_URL.`];
  }
  const { problems, unchecked } = await checkDurability(host.redis);
  if (problems.length > 0) return ['fail', `It can lose acknowledged writes. In redis.conf:\n${problems.join('\n')}`];
  if (unchecked.length > 0) return ['note', `It hides its settings. Make sure of: ${unchecked.join(', ')}.`];
  return ['ok', 'It keeps the writes that it acknowledges.'];
}

export async function checkData({ store }: Host): Promise<Finding> {
  await Promise.all([requireImported(store), requireArchive(store)]);
  if (!(store instanceof ArchivedStore)) return ['ok', 'There is no archive, so ended threads stay in Redis.'];
  await store.archive.thread('0'.repeat(24));
  return ['ok', `The archive at ${store.archive.shelf.place} can be read.`];
}

export async function checkAgent(config: Config, agent: Agent): Promise<Finding> {
  const tools = toolsSchema.safeParse(await loadTools(agent.tools));
  if (tools.error) return ['fail', `tools: ${describeIssues(tools.error)}`];
  for (const prompt of [agent.prompt, agent.trial?.prompt]) if (prompt instanceof URL) await readFile(prompt);
  const owner = agent.owner ?? 'admin';
  if (holdersOf(config, owner).length > 0) return ['ok', `Its prompt and ${count(tools.data.length, 'tool')} load.`];
  return ['note', `Nobody has its owner's role, so its questions may go unanswered. Give someone the role "${owner}".`];
}

export async function checkModel(model: Model | undefined): Promise<Finding> {
  if (!model)
    return ['note', 'None is set, so playbooks decide. OPENAI_MODEL with OPENAI_API_KEY or OPENAI_BASE_URL sets one.'];
  const reply = await model.ask({
    instructions: 'You answer in JSON.',
    context: 'Reply with the JSON object {"ok": true}.',
    schema: { type: 'object', properties: { ok: { type: 'boolean' } }, required: ['ok'], additionalProperties: false },
    signal: AbortSignal.timeout(MODEL_PATIENCE_MS),
  });
  if (reply.notice) return ['fail', `Only the fallback answers: ${reply.notice}`];
  if (reply.status === 'answered') return ['ok', `${reply.usage.name} answers in JSON.`];
  const fix =
    reply.status === 'unavailable'
      ? "Check OPENAI_BASE_URL, OPENAI_API_KEY and OPENAI_MODEL, or the config's model."
      : 'Choose a model that can answer in JSON.';
  return ['fail', `${reply.reason}\n${fix}`];
}
