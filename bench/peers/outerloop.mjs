// Options: layout=together (all services in one process) | apart (the router and the agents in one each, through BullMQ)
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { closeConnections, post } from './http.mjs';
import { HOST, launch, port, redis } from './servers.mjs';
import { approve, deployed, totals } from './workload.mjs';

export const apiOf = (number) => `http://${HOST}:${port(10 + number)}/v1`;
export const API = apiOf(0);
export const DRIVER = { authorization: 'Bearer token-of-the-driver' };
const LEAD = { authorization: 'Bearer token-of-the-lead' };

/** Runs `outerloop start`, as a user would. The first process, number 0, must have the router. */
export function startProcess(dir, number, names, env = {}) {
  const settings = {
    REDIS_URL: `redis://${HOST}:${port(1)}`,
    OUTERLOOP_SECRET: 'the-secret-of-the-benchmark',
    PORT: port(10 + number),
  };
  return launch({
    dir,
    listenPort: settings.PORT,
    readyText: /Ready/,
    command: process.execPath,
    args: [
      ...(process.env.BENCH_NODE_ARGS?.split(' ') ?? []),
      join(import.meta.dirname, '../../dist/cli.js'),
      'start',
      ...names,
    ],
    cwd: import.meta.dirname,
    env: { PATH: process.env.PATH, ...settings, ...env },
  });
}

export const startThread = (agent, data, wait = 60, api = API) =>
  post(`${api}/threads?wait=${wait}`, { text: 'deploy the backend', agent, data }, DRIVER);
export const approveRequest = ({ id }, api = API) =>
  post(`${api}/requests/${id}/answer?wait=60`, { decision: 'approve' }, LEAD);

export const deployingAt = (api) => ({
  async runOneThread(id) {
    const [request] = (await startThread('deploy', { id }, 60, api)).requests;
    approve(id, { intent: request.tool });
    const { phase, result } = await approveRequest(request, api);
    for (const at of result.deploys) deployed(id, at / 1000);
    return { id: result.id, intent: phase };
  },
});

export default {
  async start({ dir, options }) {
    await redis(dir);
    const agents = ['deploy', 'steps', 'ledger'];
    if (options.layout !== 'apart') return startProcess(dir, 0, ['router', 'notifier', ...agents]);
    await Promise.all([startProcess(dir, 0, ['router', 'notifier']), startProcess(dir, 1, agents)]);
  },
  ...deployingAt(API),
  runSteps: async (id, n) => assert.equal((await startThread('steps', { id, n })).effects.length, n),
  async storedBytes() {
    const info = execFileSync('redis-cli', ['-p', port(1), 'info', 'memory'], { encoding: 'utf8' });
    return Number(/used_memory:(\d+)/.exec(info)[1]) - Number(/mem_not_counted_for_evict:(\d+)/.exec(info)[1]);
  },
  async stop() {
    assert.equal((await startThread('ledger')).result.deploys, totals.deploys, 'a thread deployed again after its end');
    await closeConnections();
  },
};
