import { setTimeout as sleep } from 'node:timers/promises';
import { threadIdOf } from '@outerloop/core';
import { Queue } from 'bullmq';
import { createTransport } from 'nodemailer';
import { onTestFinished } from 'vitest';
import { replyTo } from '../support/mail.ts';

export const TOOLS = ['pay_keyed', 'pay_fenced', 'pay_searchable', 'pay_blind'];
const CENTS = { allow: 900, approve: 9_000, quorum: 200_000, edit: 9_000, reject: 9_000, deny: 2_000_000 };
const STALE_READS = 3;
const EDITED_CENTS = 7_000;
const FATES = ['allow', 'allow', 'approve', 'approve', 'approve', 'approve', 'quorum', 'edit', 'reject', 'deny'];

/** What is asked, how it comes in, and what people will say. The rest is what the driver and the bank then saw. */
export function planOrder(number, random, mailShare) {
  const fate = random.pick(FATES);
  return {
    id: `order-${number}`,
    fate,
    cents: CENTS[fate],
    /** What must be paid in the end, if anything. */
    owed: { reject: 0, deny: 0, edit: EDITED_CENTS }[fate] ?? CENTS[fate],
    tool: random.pick(TOOLS),
    agent: random.chance(0.2) ? 'assistant' : 'payments',
    byInbox: random.chance(0.3),
    byMail: fate !== 'edit' && random.chance(mailShare),
    sentTwice: random.chance(0.1),
    clerkTries: random.chance(0.05),
    quirk: random.chance(0.02) && random.pick(['late', 'hang up']),
    threadIds: new Set(),
    yeses: [],
    acknowledged: [],
    landings: [],
    fencedUpTo: 0,
  };
}

/** Plays the shop and the people. They send a thing again until it is acknowledged, and never after. */
export function openDriver({ fleet, redis, client, bank, mail, random, signal }) {
  const ofRole = (role) => fleet.filter((member) => member.role === role);
  const readAgain = new Set();
  const inbox = new Queue('inbox', { prefix: '{outerloop}', connection: client }).on('error', () => {});
  const relays = ofRole('notifier').map(({ smtpPort: port }) =>
    createTransport({ host: '127.0.0.1', port, pool: true, ignoreTLS: true, maxRequeues: 0 }),
  );
  onTestFinished(() => {
    for (const relay of relays) relay.close();
  });
  /** Longer each time, so that the driver's polling does not starve the bank, which shares its process. */
  async function pause(tries) {
    const ms = Math.min(200 * tries, 2_000);
    await sleep(ms + random.below(ms));
    signal.throwIfAborted();
  }

  async function persist(attempt) {
    for (let tries = 1; ; tries++) {
      const result = await attempt().catch(() => undefined);
      if (result) return result;
      await pause(tries);
    }
  }

  async function call(who, path, { body, key, allow = [] } = {}) {
    const headers = { authorization: `Bearer token-of-${who}`, 'content-type': 'application/json' };
    const { status, answer } = await persist(async () => {
      const response = await fetch(random.pick(ofRole('router')).url + path, {
        method: body ? 'POST' : 'GET',
        headers: { ...headers, ...(key && { 'idempotency-key': key }) },
        body: JSON.stringify(body),
        signal: AbortSignal.timeout(30_000),
      });
      const answer = await response.json();
      return response.status !== 503 && { status: response.status, answer };
    });
    if (status < 300) return answer;
    if (!allow.includes(status)) throw Object.assign(new Error(`${path} gave ${status}: ${answer.detail}`), { status });
  }

  /** A deposed primary may not know a thread for a moment. One that stays unknown is lost. */
  async function read(threadId, rest = '') {
    for (let tries = 1; ; tries++) {
      const mayBeStale = redis.nodes.length > 1 && tries <= STALE_READS;
      const answer = await call('admin', `/v1/threads/${threadId}${rest}`, { allow: mayBeStale ? [404] : [] });
      if (answer) return answer;
      readAgain.add(threadId);
      await pause(tries);
    }
  }
  const eventsOf = (threadId) => read(threadId, '/events');

  async function start(order, copy) {
    const { id, cents, tool, agent, byMail } = order;
    const body = { text: `Pay ${id}.`, agent, data: { order: id, cents, tool, byMail } };
    if (!order.byInbox) return (await call('shop', '/v1/threads', { body, key: id })).id;
    const jobId = `${id}-${copy}`;
    const add = () => persist(() => inbox.add('pay', { ...body, idempotencyKey: id }, { jobId }));
    await add();
    const job = await persist(async () => {
      const job = await inbox.getJob(jobId);
      // BullMQ's producer waits for no replica, so a failover can take back a job that it has added.
      if (!job) Object.assign(order, { jobLost: true }) && (await add());
      return job?.finishedOn && job;
    });
    if (!job.returnvalue) throw new Error(`Its inbox job failed: ${job.failedReason}`);
    return job.returnvalue.threadId;
  }

  /** A request that a failover took back gets the 404 that an answer to it would. */
  async function eventsBefore(request) {
    const events = await eventsOf(threadIdOf(request.id));
    const at = events.findIndex(({ requestId }) => requestId === request.id);
    if (at < 0) throw Object.assign(new Error(`Request ${request.id} has left the log.`), { status: 404 });
    return events.slice(0, at);
  }

  /** One that was taken back is never mailed. */
  async function letterOf(request, person) {
    for (let tries = 1; ; tries++) {
      const letter = await mail.read(request.id, `${person}@example.com`);
      if (letter) return letter;
      await pause(tries);
      await eventsBefore(request);
    }
  }

  async function answer(order, request, person, body) {
    if (body.decision === 'approve') order.yeses.push({ person, requestId: request.id, cents: request.input.cents });
    if (order.byMail && request.kind === 'approval') {
      const letter = await letterOf(request, person);
      await persist(() => random.pick(relays).sendMail(replyTo(letter, body.decision)));
    } else if (
      !(await call(person, `/v1/requests/${request.id}/answer?wait=${random.pick([0, 0.1])}`, { body, allow: [409] }))
    )
      return;
    order.acknowledged.push({ requestId: request.id, person });
  }

  async function respond(order, request) {
    const [first, second] = order.byMail ? ['treasurer', 'deputy'] : ['lead', 'cfo'];
    const asked = request.role === 'admin' ? 'admin' : first;
    if (request.kind === 'question') return answer(order, request, asked, { text: 'continue' });
    if (request.kind === 'outcome_unknown') {
      // A careful person has the bank stop the attempt in doubt before they say "retry".
      const before = await eventsBefore(request);
      const { attempt } = before.findLast(({ type }) => type === 'action_started');
      return answer(order, request, asked, { decision: bank.fence(order, attempt) ? 'happened' : 'retry' });
    }
    if (order.clerkTries)
      await call('clerk', `/v1/requests/${request.id}/answer`, { body: { decision: 'approve' }, allow: [403] });
    if (order.fate === 'reject') return answer(order, request, first, { decision: 'reject' });
    if (request.input.cents !== order.owed)
      return answer(order, request, first, { decision: 'edit', input: { ...request.input, cents: order.owed } });
    const voters = order.fate === 'quorum' ? [first, second] : [first];
    await Promise.all(voters.map((person) => answer(order, request, person, { decision: 'approve' })));
  }

  return {
    eventsOf,
    readAgain,
    /** Resolves once the order's thread has ended. */
    async see(order) {
      const ids = await Promise.all((order.sentTwice ? [1, 2] : [1]).map((copy) => start(order, copy)));
      for (const id of ids) order.threadIds.add(id);
      const answered = new Set();
      for (let tries = 1; ; tries++) {
        order.thread = await read(ids[0], '?wait=20');
        const [request] = order.thread.requests;
        if (order.thread.result) return;
        if (!request || answered.has(request.id)) await pause(tries);
        else {
          answered.add(request.id);
          await respond(order, request).catch((error) => {
            // A read can show a request that no replica has yet. If a failover takes it back, it is asked anew. A
            // deposed primary may also not know of one that stands.
            if (error.status !== 404 || redis.nodes.length === 1) throw error;
            order.yeses = order.yeses.filter(({ requestId }) => requestId !== request.id);
            order.requestTakenBack = true;
            answered.delete(request.id);
          });
        }
      }
    },
  };
}
