import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { freePort } from '../support/ports.ts';
import { makeProject } from '../support/processes.ts';
import { SECRET } from '../support/system.ts';
import { startProxy } from './proxy.ts';

const AGENTS = ['payments', 'assistant'];
/** The second router hosts an agent too, and so runs its threads without a queue. */
const MEMBERS = [
  { role: 'router', names: ['router'] },
  { role: 'router', names: ['router', 'payments'] },
  { role: 'notifier', names: ['notifier'] },
  { role: 'notifier', names: ['notifier'] },
  { role: 'worker', names: AGENTS },
  { role: 'worker', names: AGENTS },
];

const fileOf = (name) => [name, readFileSync(join(import.meta.dirname, 'project', name))];

/** Real `outerloop start` processes. Each reaches a single Redis through a proxy of its own. */
export async function startFleet(redis, env) {
  const files = Object.fromEntries(['outerloop.config.mjs', 'skew.mjs'].map(fileOf));
  const shared = { OUTERLOOP_SECRET: SECRET, LOG_LEVEL: 'warn', NODE_OPTIONS: '--import ./skew.mjs' };
  const project = makeProject(files, { ...shared, ...env });

  async function enlist({ role, names }, index) {
    const proxy = redis.nodes.length === 1 ? await startProxy(redis.nodes[0].port) : undefined;
    const [port, smtpPort] = [await freePort(), await freePort()];
    const own = {
      PORT: port,
      REDIS_URL: proxy ? `redis://127.0.0.1:${proxy.port}` : redis.url,
      SMTP_LISTEN: `127.0.0.1:${smtpPort}`,
      SKEW_FILE: `skew-${index}`,
    };
    const member = {
      role,
      proxy,
      smtpPort,
      url: `http://127.0.0.1:${port}`,
      /** The output of each of its processes that ended by itself, and each rejection that nothing handled. */
      crashes: [],
      async start() {
        if (member.process) noteRejections();
        member.process = await project.start(names, own);
      },
      async revive() {
        if (member.process.isRunning()) return noteRejections();
        const { exitCode, signal } = await member.process.exited;
        member.crashes.push(`${signal ?? `code ${exitCode}`}\n${member.process.output().slice(-2_000)}`);
        await member.start();
      },
      signal: (name) => member.process.isRunning() && process.kill(member.process.pid, name),
      skew(ms) {
        project.write(own.SKEW_FILE, String(ms));
        member.signal('SIGUSR2');
      },
    };
    function noteRejections() {
      const lines = member.process.output().split('\n');
      member.crashes.push(
        ...lines.filter((line) => line.includes('nothing was waiting') && !member.crashes.includes(line)),
      );
    }
    project.write(own.SKEW_FILE, '0');
    await member.start();
    return member;
  }
  return Promise.all(MEMBERS.map(enlist));
}
