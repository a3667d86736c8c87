import type { Agent, Dealing } from '@outerloop/client';
import { type ApiOptions, connect } from './api.ts';
import { age, fail, oneLine, printJson, printList } from './output.ts';

const printAgents = (agents: Agent[], { json }: ApiOptions) =>
  printList(
    agents,
    json,
    'There are no agents.',
    ({ name, stopped, workers, active, waiting, backlog, owner, description }) => ({
      agent: name,
      state: stopped ? 'stopped' : 'on',
      workers,
      active,
      waiting,
      backlog: backlog.count > 0 && backlog.oldestAt ? `${backlog.count} (${age(backlog.oldestAt)})` : 0,
      owner,
      description,
    }),
  );

export async function listAgents(options: ApiOptions): Promise<void> {
  printAgents(await (await connect(options)).agents(), options);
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
  printList(items, options.json, none, ({ kind, agent, threadId, at, to, detail, backlog }) => ({
    kind,
    agent: agent ?? '-',
    thread: threadId ?? '-',
    age: at ? age(at) : '-',
    for: oneLine(to ?? '-', 24),
    detail: threadId ? detail : `${backlog} in the backlog: outerloop start ${agent}`,
  }));
  if (more) console.error('There may be more. They show up as you deal with these, or in a moment.');
}

const DEALT = { retry: 'retried', cancel: 'cancelled', dismiss: 'dismissed' };

export async function dealWith(action: Dealing, threads: string[], options: ApiOptions): Promise<void> {
  const results = await (await connect(options)).dealWith(action, threads);
  printList(results, options.json, '', ({ threadId, fork, error }) => ({
    thread: threadId,
    result: error ?? (fork ? `${DEALT[action]} as ${fork}` : DEALT[action]),
  }));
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
