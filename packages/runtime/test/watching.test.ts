import { fold } from '@outerloop/core';
import { expect, test } from 'vitest';
import { stamp } from '../src/journal.ts';
import { agentOf, steps, tool, view, world } from './world.ts';

test.each([1, 2, 10])(
  'a caller who waits gets the stored thread, though a failover took back %i events',
  async (lost) => {
    const tools = [tool('pay', 'once', { policy: () => ({ ask: 'finance' }) })];
    const { runtime, start, answer } = await world({ agents: [agentOf({ tools, playbook: steps('pay') })] });
    const ended = await answer(await start(), 'lead', 'approve');

    const started = ended.events.findIndex(({ type }) => type === 'action_started');
    const takenBack = Array.from({ length: lost }, (_, n) =>
      stamp({ type: 'notification_sent', key: `receipt:${n}`, channel: 'email' }, ended.createdAt),
    );
    const seen = fold(ended.id, [...ended.events.slice(0, started + 1), ...takenBack]);
    expect(view(await runtime.threads.untilAtRest(seen, { waitMs: 1_000 }))).toEqual(view(ended));
  },
);
