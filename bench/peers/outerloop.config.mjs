// The workload as Outerloop agents, on the public SDK and default settings. The playbook is the model that answers at once.
import { setTimeout as sleep } from 'node:timers/promises';
import { defineAgent, defineConfig, defineTool, z } from 'outerloop';
import { decision, result, totals } from './workload.mjs';

const { ARCHIVE_TO, ARCHIVE_AFTER_MS = 60_000, SMTP_URL } = process.env;
const input = z.object({ id: z.string(), needsApproval: z.boolean(), tag: z.string(), note: z.string() });
const tool = (name, fields) =>
  defineTool({ name, description: name, input, effect: 'read', run: ({ id }) => result(id, name), ...fields });

/** The outside world's record of each thread's deploys, on a clock that all processes share. */
const ledger = new Map();
const deploy = tool('deploy_backend', {
  effect: 'once',
  policy: () => ({ ask: 'lead' }),
  run({ id }) {
    totals.deploys++;
    ledger.set(id, [...(ledger.get(id) ?? []), Number(process.hrtime.bigint() / 1000n)]);
    return result(id, 'deploy_backend');
  },
});
const tools = [tool('list_git_tags'), tool('check_ci_status'), deploy];

function playbook({ data: { id }, actions }) {
  const { intent, ...fields } = decision(id, actions.length);
  if (intent !== 'done') return { intent, input: fields };
  const deploys = ledger.get(id);
  ledger.delete(id);
  return { intent, input: { summary: fields.note, id, deploys } };
}

const done = (fields) => ({ intent: 'done', input: { summary: 'Done.', ...fields } });
const agent = (name, fields) =>
  defineAgent({ name, description: name, prompt: 'You deploy the backend.', tools, ...fields });

export default defineConfig({
  agents: [
    agent('deploy', { playbook }),
    agent('modelled'),
    agent('ledger', { playbook: () => done(totals) }),
    agent('steps', {
      tools: [tool('step', { input: z.object({ id: z.string(), n: z.int() }), effect: 'once', policy: () => 'allow' })],
      budget: { steps: 1_000 },
      playbook: ({ data: { id, n }, actions }) =>
        actions.length < n ? { intent: 'step', input: { id, n: actions.length } } : done(),
    }),
    agent('instant', { playbook: () => done() }),
    agent('timer', {
      playbook: ({ data, actions: [wait] }) => (wait ? done() : { intent: 'wait', input: data }),
    }),
    agent('slow', {
      tools: [tool('work', { input: z.object({}), run: () => sleep(200) })],
      concurrency: 4,
      playbook: ({ actions }) => (actions.length === 0 ? { intent: 'work' } : done()),
    }),
  ],
  archive: ARCHIVE_TO && { to: ARCHIVE_TO, afterMs: Number(ARCHIVE_AFTER_MS) },
  webhooks: { events: { from: 'cloudevents', secret: 'secret-of-the-webhook', on: { '*': 'instant' } } },
  people: { lead: { roles: ['lead'], token: 'token-of-the-lead', email: SMTP_URL && 'lead@example.com' } },
  email: SMTP_URL && { from: 'approvals@example.com', trustedRelays: ['127.0.0.1'] },
  notifications: { digest: { after: 1_000_000 } },
  systems: { driver: { token: 'token-of-the-driver' } },
});
