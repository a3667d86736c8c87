// Times the calls behind the console's pages over a month of threads: npx jiti bench/console.ts [THREADS]
// It needs redis-server and `npm run bundle`. Each call meets a router that has just started. Exits with 1 if a first
// answer is over the target.
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { createClient } from '@outerloop/client';
import { fold } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { parseConfig } from '@outerloop/sdk';
import { openHost } from '@outerloop/service';
import { execa } from 'execa';
import { launchRedis } from '../packages/cli/src/redis/launch.ts';
import { Journal, stamp } from '../packages/runtime/src/journal.ts';
import { freePort } from '../test/support/ports.ts';

const THREADS = Number(process.argv[2] ?? 100_000);
const [TARGET_MS, REPEATS, AT_ONCE, DAY_MS] = [200, 5, 125, 86_400_000];
const AGENTS = ['deploy', 'triage', 'diagnosis', 'finance', 'docs'];
const VERBS = [
  'Refund order',
  'Deploy release',
  'Triage ticket',
  'Review claim',
  '给订单退款',
  'Summarise report',
  'Check alert',
];

/** Of a hundred threads, five wait for an approval and two have failed. One in 5,000 is the clerk's. */
function eventsOf(id, n) {
  const requester = n % 5_000 === 7 ? { kind: 'person', id: 'clerk' } : { kind: 'system', id: n % 3 ? 'shop' : 'crm' };
  const text = `${VERBS[n % VERBS.length]} #${n}: the customer wrote in about this yesterday, and wants an answer today.`;
  const input = { order: String(n), cents: 9_000 };
  const prompt = sha256(String(Math.floor((3 * n) / THREADS)));
  const model = { name: 'model', prompt, inputTokens: 900 + (n % 400), outputTokens: 60, cost: 0.003 };
  const choose = (actionId, intent, effect) => ({
    type: 'agent_selected_action',
    actionId,
    intent,
    input,
    effect,
    by: 'model',
    model,
    ms: 200 + ((n * 37) % 3_000),
  });
  const request = { requestId: `${id}-00000000`, actionId: 'a2' };
  const opening = [
    { type: 'user_message', text, data: input, requester, source: { kind: 'http' }, traceId: id.padEnd(32, '0') },
    { type: 'routed', agent: AGENTS[Math.floor(n / 7) % AGENTS.length], by: 'caller' },
    choose('a1', 'find_order', 'read'),
    { type: 'tool_result', actionId: 'a1', result: input },
  ];
  if (n % 100 < 2)
    return [
      ...opening,
      { type: 'thread_failed', kind: n % 2 ? 'tool' : 'goal', evidence: '', result: { summary: 'Failed.' } },
    ];
  const asking = [
    ...opening,
    choose('a2', 'refund', 'once'),
    { type: 'approval_requested', ...request, title: text, role: 'finance', tool: 'refund', input },
  ];
  if (n % 100 < 7) return asking;
  return [
    ...asking,
    { type: 'human_approved', ...request, person: 'lead', channel: 'api', proof: 'token' },
    { type: 'action_started', actionId: 'a2', attempt: 1, deadline: 0 },
    { type: 'tool_result', actionId: 'a2', attempt: 1, result: { refund: n } },
    choose('a3', 'done'),
    { type: 'thread_completed', result: { summary: 'Refunded.' } },
  ];
}

/** Writes through the runtime's journal, with the store's clock set back, so that indexes and statistics are real. */
async function seed(options) {
  const host = openHost(options);
  await host.connect();
  const outlet = { store: host.store, anyoneReachable: false, appended() {} };
  const began = Date.now() - 30 * DAY_MS;
  const timeOf = (n) => began + Math.floor((30 * DAY_MS * n) / THREADS);
  for (let first = 0; first < THREADS; first += AT_ONCE) {
    host.store.now = () => timeOf(first);
    const saves = Array.from({ length: Math.min(AT_ONCE, THREADS - first) }, (_, index) => {
      const [n, id] = [first + index, sha256(`thread ${first + index}`).slice(0, 24)];
      return new Journal(
        outlet,
        fold(
          id,
          eventsOf(id, n).map((draft) => stamp(draft, timeOf(n))),
        ),
        0,
      ).save();
    });
    await Promise.all(saves);
  }
  await host.close();
}

function callsAt(url) {
  const [admin, lead, clerk] = ['admin', 'lead', 'clerk'].map((name) =>
    createClient({ url, token: `token-of-${name}` }),
  );
  /** Asks on until the page is full, as the console does. */
  const list = (client, query) => async (answered) => {
    let [found, cursor] = [0, undefined];
    do {
      const { threads, next, lookedBackTo } = await client.threads({ ...query, cursor });
      answered();
      found += threads.length;
      cursor = lookedBackTo && next;
    } while (cursor && found < 50);
    return found;
  };
  const chart = (range) => async () => (await admin.metrics('deploy', { range })).total.threads;
  const daysAgo = (days) => new Date(Date.now() - days * DAY_MS);
  return {
    'All threads': list(admin),
    'A page three weeks back': list(admin, { until: daysAgo(21) }),
    'Failed, of one agent': list(admin, { agent: 'docs', phase: 'failed' }),
    'Agent, requester and status': list(admin, { agent: 'deploy', requester: 'crm', phase: 'done' }),
    'A filter that nothing passes': list(admin, { requester: 'shop', phase: 'cancelled' }),
    "An approver's threads": list(lead),
    "A rare requester's threads": list(clerk),
    'My requests': async () => (await lead.requests()).requests.length,
    Agents: async () => (await admin.agents()).length,
    'Charts, 24 hours': chart('24h'),
    'Charts, 7 days': chart('7d'),
    'Charts, 30 days': chart('30d'),
    'Search, a common word': list(admin, { q: 'refund' }),
    'Search, the oldest thread': list(admin, { q: '#0:' }),
    'Search, no match': list(admin, { q: 'customer yesterday unicorn' }),
    'Search in Chinese, with a filter': list(admin, { q: '退款', agent: 'docs' }),
    'Search among failed threads': list(admin, { q: 'deploy', phase: 'failed' }),
    'Search by a rare requester': list(clerk, { q: 'customer' }),
    'Needs attention': async () => (await admin.attention()).items.length,
  };
}

/** How long the first answer took, and the whole. They differ where a search has to go on. */
async function time(call) {
  const began = performance.now();
  const answers = [];
  const answered = () => answers.push(Math.round(performance.now() - began));
  const found = await call(answered);
  answered();
  return { found, first: answers[0], whole: answers.at(-1) };
}

async function measure(call, dir, env) {
  const cli = join(import.meta.dirname, '../dist/cli.js');
  const router = execa(process.execPath, [cli, 'start', 'router'], { cwd: dir, env, extendEnv: false, reject: false });
  try {
    while (!(await fetch(`http://127.0.0.1:${env.PORT}/readyz`).catch(() => undefined))?.ok) {
      if (router.exitCode !== null) throw new Error(`The router ended: ${(await router).stderr}`);
      await sleep(25);
    }
    const runs = [];
    for (let n = 0; n <= REPEATS; n++) runs.push(await time(call));
    const [cold, ...warm] = runs;
    const median = (name) => warm.map((run) => run[name]).sort((a, b) => a - b)[REPEATS >> 1];
    return [cold.found, cold.first, cold.whole, median('first'), median('whole')];
  } finally {
    router.kill();
    await router;
  }
}

const dir = mkdtempSync(join(tmpdir(), 'outerloop-bench-'));
const port = await freePort();
const redis = await launchRedis('redis-server', { dir, port });
try {
  const person = (name, ...roles) => ({ [name]: { roles, token: `token-of-${name}` } });
  const config = {
    agents: AGENTS.map((name) => ({ name, description: name, prompt: name, tools: [] })),
    people: { ...person('admin', 'admin'), ...person('lead', 'finance'), ...person('clerk') },
  };
  writeFileSync(join(dir, 'outerloop.config.mjs'), `export default ${JSON.stringify(config)};`);
  const env = {
    REDIS_URL: `redis://127.0.0.1:${port}`,
    OUTERLOOP_SECRET: 'only-for-this-benchmark',
    PORT: String(await freePort()),
    LOG_LEVEL: 'error',
  };
  console.error(`Storing ${THREADS} threads…`);
  await seed({ config: parseConfig(config), env });
  console.log(`${THREADS} threads, ${cpus().length} × ${cpus()[0].model}. Times are in ms.\n`);
  console.log('| Call | Found | Cold: first answer | whole | Repeated: first answer | whole |');
  console.log('| --- | --: | --: | --: | --: | --: |');
  for (const [name, call] of Object.entries(callsAt(`http://127.0.0.1:${env.PORT}`))) {
    const figures = await measure(call, dir, env);
    console.log(`| ${name} | ${figures.join(' | ')} |`);
    if (figures[1] > TARGET_MS) process.exitCode = 1;
  }
} finally {
  await redis.kill();
  rmSync(dir, { recursive: true, force: true });
}
