import { readFileSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startModelServer } from '../../../test/support/model-server.ts';
import { freePort } from '../../../test/support/ports.ts';
import { makeProject } from '../../../test/support/processes.ts';
import { people, refundsAgent } from '../../../test/support/refunds.ts';
import { echoAgent, LARGE, SMALL, startRouter } from '../../../test/support/router.ts';
import { useRedis } from '../../../test/support/system.ts';

const redis = useRedis();

/** A running system, and `cli(who, …args)` to run a command against it. */
async function setUp(config, options, files) {
  const system = await startRouter(redis, config, options);
  const project = makeProject(files, { OUTERLOOP_URL: system.url });
  const cli = (who, ...args) => project.run(args, { OUTERLOOP_TOKEN: `token-of-${who}` });
  const json = async (...args) => JSON.parse((await cli(...args, '--json')).stdout);
  const waiting = () => system.as('clerk').start(LARGE, { wait: 30 });
  return { ...system, project, cli, json, waiting };
}

test('send shows progress and the request; only the right person answers it, by its own id', async () => {
  const { cli, json, project, ran } = await setUp();
  const sent = await cli('clerk', 'send', 'refund', 'it', '--agent', 'refunds', '--data', JSON.stringify(LARGE.data));
  expect(sent.exitCode).toBe(0);
  expect(sent.stdout).toMatch(/ 1 .*refund it\n[\s\S]*find_order[\s\S]*approval_requested +Refund 90 USD on order 1/);
  const [{ id, threadId }] = await json('lead', 'requests');
  expect(sent.stdout).toContain(`outerloop answer ${id} approve|reject`);
  const follower = project.spawn(['follow', threadId, '--json'], { OUTERLOOP_TOKEN: 'token-of-clerk' });

  expect(await cli('clerk', 'answer', id, 'approve')).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/role "finance".*\n.*--as NAME/),
  });
  const byThread = await cli('lead', 'answer', threadId, 'approve');
  expect([byThread.exitCode, byThread.stderr]).toEqual([1, expect.stringContaining(id)]);
  expect((await cli('lead', 'answer', id, 'yes')).stderr).toMatch(
    /^This request takes approve, reject or edit, not "yes"/,
  );
  expect((await cli('lead', 'answer', id, 'approve', 'if', 'it', 'is', 'small')).exitCode).toBe(1);
  expect(ran).toEqual([]);

  const answered = await cli('lead', 'answer', id, 'approve');
  expect(answered.stdout).toMatch(/^ +\d+ \S+ +human_approved[\s\S]*Result +The refund succeeded\./);
  expect(ran).toEqual([LARGE.data]);
  const followed = (await follower.exited).stdout.split('\n').map((line) => JSON.parse(line));
  expect(followed.map(({ seq }) => seq)).toEqual(followed.map((_, index) => index + 1));
  expect(followed.at(-1).type).toBe('thread_completed');
});

test('an edit names only the arguments that change', async () => {
  const { cli, ran, waiting } = await setUp();
  const [{ id }] = (await waiting()).requests;
  expect((await cli('lead', 'answer', id, 'edit', '--input', '500')).stderr).toContain('must be a JSON object');
  expect((await cli('lead', 'answer', id, 'edit', '--input', '{"cents":500}')).exitCode).toBe(0);
  expect(ran).toEqual([{ ...LARGE.data, cents: 500 }]);
});

test('a file goes up with a request and comes back whole, and never over another', async () => {
  const bytes = Buffer.from([0, 255, 128, 10]);
  const { cli, json, project } = await setUp({ agents: [echoAgent('echo')] }, {}, { 'in/scan.png': bytes });
  const { id, files } = await json('clerk', 'send', 'look', '--agent', 'echo', '--file', 'in/scan.png');
  expect(files).toMatchObject([{ name: 'scan.png', type: 'image/png', bytes: 4 }]);
  expect((await cli('clerk', 'download', id, 'scan.png')).exitCode).toBe(0);
  expect(readFileSync(join(project.dir, 'scan.png'))).toEqual(bytes);
  expect((await cli('clerk', 'download', id, 'scan.png')).stderr).toContain('--output');
  writeFileSync(join(project.dir, 'mine'), 'Mine.');
  expect((await cli('clerk', 'download', id, 'scan.png', '-o', 'mine')).stderr).toContain('--force');
  expect(readFileSync(join(project.dir, 'mine'), 'utf8')).toBe('Mine.');
  await cli('clerk', 'download', id, 'scan.png', '-o', 'mine', '--force');
  expect(readFileSync(join(project.dir, 'mine'))).toEqual(bytes);

  truncateSync(join(project.dir, 'scan.png'), 2 ** 30);
  expect((await cli('clerk', 'send', 'look', '--file', 'scan.png')).stderr).toContain('limit of 67108864 bytes');
});

test("users' text cannot steer the terminal, and a list runs over pages", async () => {
  const { as, cli, json } = await setUp({ agents: [echoAgent('echo')] });
  const start = (text) => as('clerk').start({ text, agent: 'echo' }, { wait: 30 });
  await Promise.all(Array.from({ length: 201 }, (_, index) => start(`thread ${index}`)));
  const { id } = await start('退款\u001b[2J\u009b\u202e\nforged row');
  for (const args of [
    ['list', '-n', '1'],
    ['show', id],
  ]) {
    expect((await cli('clerk', ...args)).stdout).toContain('退款\\u001b[2J\\u009b\\u202e forged row');
  }
  expect(new Set((await json('clerk', 'list', '-n', '500')).map((thread) => thread.id)).size).toBe(202);
});

test('a thread takes a message, and is paused, resumed, forked and cancelled', async () => {
  const { as, cli, json, waiting } = await setUp();
  const { id } = await waiting();
  await cli('clerk', 'message', id, 'please', 'hurry');
  await cli('clerk', 'pause', id, '--reason', 'checking');
  await cli('clerk', 'resume', id);
  expect(await json('clerk', 'fork', id, '--at', '2')).toMatchObject({ forkOf: id, phase: 'waiting' });
  expect((await cli('clerk', 'cancel', id)).exitCode).toBe(0);
  expect((await as('clerk').events(id)).slice(-4)).toMatchObject([
    { text: 'please hurry' },
    { type: 'thread_paused', reason: 'checking' },
    { type: 'thread_resumed' },
    { type: 'thread_cancelled' },
  ]);
  expect((await cli('clerk', 'follow', id)).exitCode).toBe(2);
});

test('send follows a hand-off to its request, or back to the result', async () => {
  const playbook = ({ data, actions: [handed] }) =>
    handed
      ? { intent: 'done', input: { summary: `Passed on: ${handed.result.summary}` } }
      : { intent: 'hand_off', input: { agent: 'refunds', text: 'refund', data } };
  const { cli, json } = await setUp({ agents: [echoAgent('desk', { playbook }), refundsAgent().agent] });
  const send = ({ data }) => cli('clerk', 'send', 'help', '--agent', 'desk', '--data', JSON.stringify(data));
  expect((await send(LARGE)).stdout).toMatch(/\(refunds\): waiting\n +Request +Refund 90 USD/);
  const [{ id }] = await json('clerk', 'list', '--agent', 'desk');
  const [child] = await json('clerk', 'list', '--agent', 'refunds');
  expect((await cli('clerk', 'show', id)).stdout).toContain(`a hand-off: outerloop show ${child.id}`);
  expect((await send(SMALL)).stdout).toMatch(/\(desk\): done\n +Result +Passed on: The refund succeeded/);
});

test('the stop switch holds an effect back until it is turned off', async () => {
  const { as, cli, ran } = await setUp();
  expect((await cli('admin', 'agents', 'stop', '--all')).stdout).toMatch(/refunds +stopped/);
  expect((await as('clerk').start(SMALL, { wait: 30 })).waitingOn.on).toBe('stop_switch');
  expect((await cli('admin', 'agents', 'resume', 'refunds')).stderr).toContain('still stopped');
  expect(ran).toEqual([]);
  await cli('admin', 'agents', 'resume', '--all');
  await expect.poll(() => ran).toEqual([SMALL.data]);
});

test('what is stuck is listed, searched and flagged, and is dealt with many at once', async () => {
  const agents = [
    refundsAgent({ name: 'tight', budget: { steps: 1 } }).agent,
    refundsAgent({ tool: { policy: () => ({ ask: 'nobody' }) } }).agent,
  ];
  const { as, cli, waiting } = await setUp({ agents });
  const [failed, stuck] = [await as('clerk').start({ ...SMALL, agent: 'tight' }, { wait: 30 }), await waiting()];
  await expect.poll(async () => (await as('admin').attention()).items).toHaveLength(2);
  const [listed, found, shown, typo] = await Promise.all([
    cli('admin', 'attention'),
    cli('clerk', 'list', 'ORDER', '9000'),
    cli('clerk', 'show', stuck.id),
    cli('clerk', 'list', '--agent', 'refund'),
  ]);
  expect(listed.stdout).toMatch(new RegExp(`unanswerable +refunds +${stuck.id}.*\nfailed +tight +${failed.id}`));
  expect(found.stdout.split('\n').slice(1)).toEqual([expect.stringContaining('waiting (nobody can answer)')]);
  expect(shown.stdout).toMatch(/Stuck +Nobody holds the role "nobody"\. [^;:]+\n/);
  expect([typo.exitCode, typo.stderr]).toEqual([1, expect.stringContaining('refunds, tight')]);
  const retried = await cli('admin', 'attention', 'retry', failed.id, stuck.id);
  expect([retried.exitCode, retried.stdout]).toEqual([1, expect.stringMatching(/retried as \w{24}\n.*has not failed/)]);
});

test('an unknown outcome comes with the command that answers it, and a missing notifier is reported', async () => {
  const agents = [refundsAgent({ tool: { run: () => Promise.reject(new Error('socket hang up')) } }).agent];
  const reachable = { ...people, admin: { ...people.admin, email: 'admin@example.com' } };
  const { as, cli } = await setUp({ agents, people: reachable, email: { from: 'approvals@example.com' } });
  const { id, requests } = await as('clerk').start(SMALL, { wait: 30 });
  const [listed, retried, overview] = await Promise.all([
    cli('admin', 'attention'),
    cli('admin', 'attention', 'retry', id),
    cli('admin', 'agents'),
  ]);
  for (const { stdout } of [listed, retried])
    expect(stdout).toMatch(new RegExp(`a person .* singly:\\s+outerloop answer ${requests[0].id} happened\\|retry`));
  for (const text of [listed.stdout, overview.stderr])
    expect(text).toContain('No notifier is running, with 1 in the backlog: outerloop start notifier');
});

test('a retired agent is marked while it has unfinished threads, and then hidden', async () => {
  const { as, cli, runtime } = await setUp();
  await runtime.agents.register(echoAgent('old'));
  const { id } = await as('clerk').start({ text: 'Left behind.', agent: 'old' });
  expect((await cli('admin', 'agents', 'retire', 'old')).stdout).toMatch(/^old is retired\. It has unfinished/);
  const [agents, attention, shown] = await Promise.all([
    cli('admin', 'agents'),
    cli('admin', 'attention'),
    cli('clerk', 'show', id),
  ]);
  expect(agents.stdout).toMatch(/old +retired/);
  expect(shown.stdout).toMatch(new RegExp(`Its agent is retired.*outerloop cancel ${id}`));
  expect(attention.stdout).toMatch(new RegExp(`retired +old +${id}.*Left behind\\.\\s+Nothing runs`));
  await as('clerk').cancel(id);
  const [usual, all] = await Promise.all([cli('admin', 'agents'), cli('admin', 'agents', '--all')]);
  expect([usual, all].map(({ stdout }) => /old +retired/.test(stdout))).toEqual([false, true]);
});

test('memories are listed and deleted', async () => {
  const { cli, json, runtime } = await setUp();
  const memory = { text: 'Pays by card.', scope: 'agent', confidence: 1, source: { threadId: 't', by: 'lead' } };
  await runtime.memories.add('refunds', { kind: 'person', id: 'clerk' }, memory);
  const [, id] = /\n(\w+) +refunds .*Pays by card\./.exec((await cli('admin', 'memories')).stdout);
  await cli('admin', 'memories', 'delete', id);
  expect(await json('admin', 'memories')).toEqual([]);
});

test("context prints what the model was sent, and a question takes any words, even a decision's", async () => {
  const steps = [
    { intent: 'request_human_input', input: { question: 'What next?' } },
    { intent: 'done', input: { summary: 'Nothing to do.' } },
  ];
  const model = await startModelServer(() => steps.shift());
  const { as, cli, json } = await setUp({ agents: [refundsAgent().agent] }, { env: model.env });
  const { id, requests } = await as('clerk').start({ text: 'help', agent: 'refunds' }, { wait: 30 });
  expect(await json('clerk', 'answer', requests[0].id, 'retry')).toMatchObject({ phase: 'done' });
  const [{ prompt, context }] = model.requests;
  expect((await cli('admin', 'context', id, '--at', '3')).stdout).toBe(`${prompt}\n${context}`);
});

test('exit codes tell a timeout from a missing router and a wrong token', async () => {
  const { cli, project } = await setUp({}, { agents: false });
  const [late, nobody, stranger] = await Promise.all([
    cli('clerk', 'send', 'hello', '--agent', 'refunds', '--timeout', '1'),
    project.run(['send', 'hello'], { OUTERLOOP_URL: '', PORT: String(await freePort()) }),
    cli('stranger', 'list'),
  ]);
  expect([late.exitCode, late.stderr]).toEqual([3, expect.stringContaining('outerloop start refunds')]);
  expect([nobody.exitCode, nobody.stderr]).toEqual([1, expect.stringMatching(/does not answer.*\n.*outerloop dev/)]);
  expect([stranger.exitCode, stranger.stderr]).toEqual([1, expect.stringContaining('OUTERLOOP_TOKEN')]);
});
