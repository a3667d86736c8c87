import { actorOf, type Draft, type Principal, Refusal, type Thread } from '@outerloop/core';
import { agentsFor, checkAgent, needRoom } from './admission.ts';
import type { Commands } from './commands.ts';
import { effectsUnder } from './hand-offs.ts';
import { randomHex, threadIdFor } from './ids.ts';
import { stamp } from './journal.ts';
import type { Wait } from './threads.ts';

export interface Fork {
  /** The last event to keep. Default: all before the thread's end. */
  at?: number | undefined;
  prompt?: string | undefined;
  model?: string | undefined;
  key?: string | undefined;
}

export async function fork(
  commands: Commands,
  id: string,
  requester: Principal,
  { at, prompt, model, key }: Fork,
  wait?: Wait,
): Promise<Thread> {
  const { setup, threads } = commands;
  const { store, redact } = setup;
  const original = await threads.get(id);
  const length = at ?? beforeEnd(original);
  if (!Number.isInteger(length) || length < 1 || length > original.events.length) {
    throw new Refusal('invalid', `at: the thread has the events 1 to ${original.events.length}.`);
  }
  const agents = agentsFor(setup, { requester, agents: original.agents, agent: original.agent ?? undefined });
  const forkId = threadIdFor(requester, key && `fork\n${id}\n${key}`);
  if (original.agent) await checkAgent(commands, original.agent, agents, forkId);
  await needRoom(setup, () => threads.find(forkId));
  const forked: Draft = {
    type: 'thread_forked',
    actor: actorOf(requester),
    from: id,
    requester,
    agents,
    traceId: randomHex(32),
    prompt: prompt === undefined ? undefined : await store.records.putBlob(redact.text(prompt)),
    model,
    ranBefore: await effectsUnder(commands, original),
  };
  const events = [...original.events.slice(0, length), stamp(forked, store.now())];
  return (await threads.create(forkId, events, wait)) ?? threads.untilAtRest(await threads.get(forkId), wait);
}

/** How many events came before the thread ended, and before the decision to end it. */
function beforeEnd(thread: Thread): number {
  if (thread.end?.phase === 'done') return (thread.actions.at(-1)?.seq ?? 2) - 1;
  return thread.events.length;
}
