// Measures one system, or one of the scenarios in scale.mjs, soak.mjs or features.mjs, and prints a line of JSON. Needs Linux.
// Usage: node measure.mjs [--seconds 10] [--concurrency 16,64,256] [--repeats 3] [--first-threads 20000] NAME[:option=value,…]
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { measure } from './driver.mjs';
import { stopServers } from './servers.mjs';

Object.assign(process.env, { DO_NOT_TRACK: '1', LANGSMITH_TRACING: 'false', LANGCHAIN_TRACING_V2: 'false' });

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    seconds: { type: 'string', default: '10' },
    concurrency: { type: 'string', default: '16,64,256' },
    repeats: { type: 'string', default: '3' },
    'first-threads': { type: 'string', default: '20000' },
  },
});
const [name, optionText = ''] = positionals[0].split(':');
const options = Object.fromEntries(new URLSearchParams(optionText.replaceAll(',', '&')));
const settings = {
  seconds: Number(flags.seconds),
  concurrency: flags.concurrency.split(',').map(Number),
  repeats: Number(flags.repeats),
  firstThreads: Number(flags['first-threads']),
};
const dir = mkdtempSync(join(tmpdir(), 'peers-'));

let finished = false;
async function finish(result) {
  if (finished) return; // clients may complain while their server stops
  finished = true;
  console.log(JSON.stringify(result));
  await stopServers();
  rmSync(dir, { recursive: true, force: true });
  process.exit(result.error ? 1 : 0);
}
const fail = (error) => finish({ error: String(error?.stack ?? error) });
for (const event of ['uncaughtException', 'SIGINT', 'SIGTERM']) process.on(event, fail);

if (options.scenario) await finish(await (await import(`./${name}.mjs`))[options.scenario](dir, settings));
const { default: adapter } = await import(`./${name}.mjs`);
await adapter.start({ dir, options });
const result = await measure(adapter, settings);
await adapter.stop();
await finish(result);
