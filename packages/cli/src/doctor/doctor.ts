import { messageOf } from '@outerloop/core';
import { checkNotifier } from '@outerloop/notifier';
import type { Config } from '@outerloop/sdk';
import { modelsFor, openHost, redactorFor } from '@outerloop/service';
import { envOrDevs, newSecret, redisUrlAt } from '../dev/state.ts';
import { paint, plain, printJson } from '../output.ts';
import { loadConfig } from '../project.ts';
import {
  checkAgent,
  checkData,
  checkModel,
  checkPeople,
  checkRedis,
  checkRoles,
  checkSecrets,
  type Finding,
} from './checks.ts';

type Note = (name: string, finding: Finding) => void;

const COLOURS = { ok: 'green', note: 'yellow', fail: 'red' } as const;

const failed = (error: unknown): Finding => ['fail', messageOf(error)];

async function examine(config: Config, note: Note): Promise<void> {
  const { env } = process;
  const { REDIS_URL, OUTERLOOP_SECRET } = envOrDevs();
  // Most checks need neither, so a host is opened without them too.
  const needed = { REDIS_URL: REDIS_URL || redisUrlAt(0), OUTERLOOP_SECRET: OUTERLOOP_SECRET || newSecret() };
  const host = openHost({ config, env: { ...env, ...needed }, logTo: { write() {} } });
  const unset = Object.keys(needed).filter((name) => !env[name]);
  note(
    'environment',
    unset.length === 0
      ? ['ok', 'It has all that "outerloop start" needs.']
      : ['note', `Not set: ${unset.join(', ')}. "outerloop dev" makes its own; "outerloop start" needs both.`],
  );
  if (REDIS_URL) note('redis', await checkRedis(host).catch(failed));
  if (host.redis.status === 'ready') note('data', await checkData(host).catch(failed));

  for (const agent of config.agents) note(`agent ${agent.name}`, await checkAgent(config, agent).catch(failed));
  const modelFor = modelsFor(config, env);
  const shared = config.agents.find((agent) => !agent.model);
  for (const agent of config.agents.filter((each) => each.model || each === shared)) {
    const ask = async () => checkModel(modelFor(agent));
    note(agent.model ? `model of ${agent.name}` : 'model', await ask().catch(failed));
  }
  for (const { name, ok, detail } of await checkNotifier(host)) {
    const isForDev = name === 'mail out' && !env.SMTP_URL && !env.REDIS_URL;
    note(name, [ok ? 'ok' : isForDev ? 'note' : 'fail', detail]);
  }
  await host.close();
}

export async function doctor({ json }: { json?: boolean }): Promise<void> {
  const checks: { name: string; status: Finding[0]; detail: string }[] = [];
  const note: Note = (name, [status, detail]) => {
    checks.push({ name, status, detail });
    const text = plain(detail).replaceAll('\n', `\n${' '.repeat(25)}`);
    if (!json) console.log(`${paint(COLOURS[status], status.padEnd(5))} ${name.padEnd(18)} ${text}`);
  };

  const config = await loadConfig().catch((error) => note('config', failed(error)));
  if (config) {
    const redact = redactorFor(config, process.env);
    note('config', ['ok', `Agents: ${config.agents.map((agent) => agent.name).join(', ') || 'none'}.`]);
    note('people', checkPeople(config));
    note('tokens', checkSecrets(config));
    note('roles', checkRoles(config));
    const discreet: Note = (name, [status, detail]) => note(name, [status, redact.text(detail)]);
    await examine(config, discreet).catch((error) => discreet('environment', failed(error)));
  }

  const failures = checks.filter((check) => check.status === 'fail').length;
  if (json) printJson(checks);
  else console.log(failures > 0 ? `\n${failures} of ${checks.length} checks failed.` : '\nNothing failed.');
  // Loading an agent's tools may have left connections open.
  process.stdout.write('', () => process.exit(failures > 0 ? 1 : 0));
}
