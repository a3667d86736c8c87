import { fold } from '@outerloop/core';
import { newestFirst, sha256 } from '@outerloop/event-store';
import { Journal, stamp } from '../../packages/runtime/src/journal.ts';

/**
 * Stores threads that no worker ran, and gives them newest first. `describe(n)` gives
 * `{ at, agent, text, data, waits, system = 'shop' }`; a thread that does not wait is done.
 */
export async function storeThreads(store, count, describe) {
  const outlet = { store, anyoneReachable: false, appended() {} };
  const saves = Array.from({ length: count }, async (_, n) => {
    const [id, given] = [sha256(`thread ${n}`).slice(0, 24), describe(n)];
    const { at, agent, text, data, waits, system = 'shop' } = given;
    const drafts = [
      { type: 'user_message', text, data, requester: { kind: 'system', id: system } },
      { type: 'routed', agent, by: 'caller' },
      waits ? { type: 'thread_paused' } : { type: 'thread_completed', result: { summary: 'Done.' } },
    ];
    const events = drafts.map((draft) => stamp(draft, at));
    await new Journal(outlet, fold(id, events), 0).save();
    return { ...given, id, score: at };
  });
  return (await Promise.all(saves)).sort(newestFirst);
}
