import { TOOLS } from './orders.ts';

const approversNeeded = (cents) => (cents > 1_000_000 ? Number.POSITIVE_INFINITY : Number(cents > 5e3) + (cents > 1e5));
const hasEvent = (events, wanted) =>
  events.some((event) => Object.entries(wanted).every(([field, value]) => event[field] === value));

/** Each check is true of an order for which a promise was broken. They rest on what the bank and the driver saw. */
const CHECKS = {
  unapproved: ({ landings }) => landings.some(({ cents, approvers }) => approvers < approversNeeded(cents)),
  twice: ({ landings, threadIds }) => landings.length > 1 || threadIds.size > 1,
  lost: ({ error, thread, owed, landings, acknowledged, events }) =>
    error ||
    (thread?.result && owed > 0 && landings[0]?.cents !== owed) ||
    (events && !acknowledged.every((answer) => hasEvent(events, answer))),
  stranded: ({ error, thread }) => !error && !thread?.result,
  /** The log does not say what the bank saw. */
  misreported: ({ thread, landings }) =>
    thread?.result &&
    (thread.phase !== 'done' || thread.effects.some(({ outcome }) => outcome === 'succeeded') !== landings.length > 0),
  /** The outside system could have settled this, and a person was asked. */
  needlesslyUnknown: ({ tool, events = [] }) =>
    ['pay_keyed', 'pay_fenced'].includes(tool) && hasEvent(events, { type: 'outcome_unknown' }),
};

/** The orders that fail each check, with enough of their stories to look into the first few. */
export function audit(orders) {
  const failing = Object.entries(CHECKS).map(([name, fails]) => [name, orders.filter(fails)]);
  const story = ({ events = [], threadIds, thread, ...order }) =>
    [{ ...order, threadIds: [...threadIds] }, thread, ...events].map((line) => JSON.stringify(line)).join('\n');
  return {
    broken: Object.fromEntries(failing.map(([name, found]) => [name, found.length])),
    stories: failing.flatMap(([name, found]) => found.slice(0, 2).map((order) => `${name}: ${story(order)}`)),
  };
}

export function figuresOf(orders, bank) {
  const count = (holds) => orders.filter(holds).length;
  const had =
    (wanted) =>
    ({ events = [] }) =>
      hasEvent(events, wanted);
  const unknown = had({ type: 'outcome_unknown' });
  const ofTool = (tool) => ({
    effects: count((order) => order.tool === tool && order.landings.length > 0),
    triedAgain: count((order) => order.tool === tool && had({ type: 'action_started', attempt: 2 })(order)),
    reconciled: count((order) => order.tool === tool && had({ via: 'reconcile' })(order)),
    unknown: count((order) => order.tool === tool && unknown(order)),
  });
  const spread = (resumptions) => {
    const times = resumptions.map(({ ms }) => ms).sort((a, b) => a - b);
    return { threads: times.length, medianMs: times[times.length >> 1], longestMs: times.at(-1) };
  };
  return {
    threads: count((order) => order.thread?.result),
    byInbox: count((order) => order.byInbox),
    byModel: count(had({ by: 'model' })),
    answeredByMail: count(had({ channel: 'email', proof: 'trusted_relay' })),
    effects: count((order) => order.landings.length > 0),
    tools: Object.fromEntries(TOOLS.map((tool) => [tool, ofTool(tool)])),
    lateAttemptsRefused: bank.refusedLate(),
    setAside: count(had({ cause: 'crashes' })),
    inboxJobsAddedAgain: count((order) => order.jobLost),
    requestsTakenBack: count((order) => order.requestTakenBack),
    resumedAfterLoneKill: spread(bank.resumptions.filter(({ alone }) => alone)),
    resumedAmidFaults: spread(bank.resumptions.filter(({ alone }) => !alone)),
  };
}
