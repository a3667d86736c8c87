import type { Agent, Dealing, Trouble } from '@outerloop/client';
import { type ApiOptions, connect } from './api.ts';
import { age, fail, oneLine, printJson, printList } from './output.ts';
import { answerCommand } from './threads/describe.ts';

const printAgents = (agents: Agent[], { json }: ApiOptions) =>
  printList(
    agents,
    json,
    'There are no agents.',
    ({ name, retired, stopped, workers, active, waiting, backlog, owner, description }) => ({
      agent: name,
      state: retired ? 'retired' : stopped ? 'stopped' : 'on',
      workers,
      active,
      waiting,
      backlog: backlog.count > 0 && backlog.oldestAt ? `${backlog.count} (${age(backlog.oldestAt)})` : 0,
      owner,
      description,
    }),
  );

const isIdleService = ({ kind, agent }: Trouble) => kind === 'no_worker' && !agent;

const describeIdle = ({ lane, service, backlog }: Trouble) =>
  `No ${service} is running, with ${backlog} in the ${lane === service ? '' : `${lane} `}backlog: outerloop start ${service}`;

const STRANDED = `Nothing runs the threads of a retired agent. Bring it back, or cancel them: outerloop attention cancel THREAD…
One whose effect may still land stays until its outcome is known.`;

export async function listAgents(options: ApiOptions & { all?: boolean }): Promise<void> {
  const api = await connect(options);
  const [agents, { items }] = await Promise.all([api.agents({ all: options.all }), api.attention()]);
  printAgents(agents, options);
  for (const item of items.filter(isIdleService)) console.error(describeIdle(item));
  if (items.some(({ kind }) => kind === 'retired')) {
    console.error('A retired agent has unfinished threads: outerloop attention');
  }
}

export async function retire(name: string, options: ApiOptions): Promise<void> {
  const agents = await (await connect(options)).retireAgent(name);
  const left = agents.some((agent) => agent.name === name) ? ' It has unfinished threads: outerloop attention' : '';
  if (options.json) printJson(agents);
  else console.log(`${name} is retired.${left}`);
}

export async function flip(verb: 'stop' | 'resume', name: string | undefined, options: ApiOptions & { all?: boolean }) {
  if (Boolean(name) === Boolean(options.all)) fail('Name one agent, or give --all.');
  const agents = await (await connect(options))[`${verb}Agent`](name ?? '*');
  printAgents(agents, options);
  if (verb === 'resume' && agents.some((agent) => agent.name === name && agent.stopped)) {
    fail(`${name} is still stopped by the switch for all agents. "outerloop agents resume --all" turns that off.`);
  }
}

export async function listTroubles(options: ApiOptions): Promise<void> {
  const { items, more } = await (await connect(options)).attention();
  const none = more ? 'Nothing was found yet.' : 'Nothing needs attention among the agents that you own.';
  printList(items, options.json, none, ({ kind, agent, lane, service, threadId, at, to, detail, goal, backlog }) => ({
    kind,
    agent: agent ?? lane ?? '-',
    thread: threadId ?? '-',
    age: at ? age(at) : '-',
    for: oneLine(to ?? '-', 24),
    detail: threadId ? (detail ?? goal) : `${backlog} in the backlog: outerloop start ${service}`,
  }));
  // These stand under the table, whose last column is cut to fit.
  const unknown = items.flatMap(({ kind, requestId }) => (kind === 'unknown_outcome' && requestId ? [requestId] : []));
  const notes = [
    ...items.filter(isIdleService).map(describeIdle),
    ...(items.some(({ kind }) => kind === 'retired') ? [STRANDED] : []),
    ...(unknown.length > 0 ? ['An unknown outcome waits until a person answers it. Answer each singly:'] : []),
    ...unknown.map((id) => `  ${answerCommand({ id, kind: 'outcome_unknown' })}`),
  ];
  if (notes.length > 0 && !options.json) console.log(`\n${notes.join('\n')}`);
  if (more) console.error('There may be more. They show up as you deal with these, or in a moment.');
}

const DEALT = { retry: 'retried', cancel: 'cancelled', dismiss: 'dismissed' };

export async function dealWith(action: Dealing, threads: string[], options: ApiOptions): Promise<void> {
  const results = await (await connect(options)).dealWith(action, threads);
  const lines = results.map(({ threadId, fork, error }) => {
    const result = error ?? (fork ? `${DEALT[action]} as ${fork}` : DEALT[action]);
    return `${oneLine(threadId)}  ${oneLine(result)}`;
  });
  if (options.json) printJson(results);
  else console.log(lines.join('\n'));
  if (results.some(({ error }) => error)) process.exitCode = 1;
}

export async function listMemories(options: ApiOptions & { agent?: string }): Promise<void> {
  const memories = await (await connect(options)).memories({ agent: options.agent });
  printList(
    memories,
    options.json,
    'There are no memories.',
    ({ id, agent, requester, source, confidence, at, text }) => ({
      id,
      agent,
      for: requester ?? 'everyone',
      source: source.by,
      confidence,
      age: age(at),
      text,
    }),
  );
}

export async function deleteMemory(id: string, options: ApiOptions): Promise<void> {
  await (await connect(options)).forget(id);
  if (options.json) printJson({ deleted: id });
  else console.log(`Deleted memory ${oneLine(id)}.`);
}
