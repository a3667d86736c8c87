// Times the deploy thread on Outerloop and its peers, one after another on this machine, and prints the table.
// Usage: npm run bench -- [--quick] [--peers restate,langgraph,dbos] [--no-scale] [--chart FILE.svg]
// It needs Linux and redis-server. LangGraph.js and DBOS also need Postgres (pg_config or PG_BIN).
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, writeFileSync } from 'node:fs';
import { availableParallelism, cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { barChart } from './chart.mjs';

const { values: flags } = parseArgs({
  options: {
    quick: { type: 'boolean', default: false },
    peers: { type: 'string', default: 'restate' },
    'no-scale': { type: 'boolean', default: false },
    chart: { type: 'string' },
  },
});

const cwd = join(import.meta.dirname, 'peers');
if (!existsSync(join(cwd, 'node_modules'))) execFileSync('npm', ['ci', '--ignore-scripts'], { cwd, stdio: 'inherit' });

function measure(name, ...args) {
  console.error(`Measuring ${name}…`);
  const brief = flags.quick ? ['--seconds', '3', '--repeats', '1', '--first-threads', '3000'] : [];
  const options = { cwd, encoding: 'utf8', stdio: ['ignore', 'pipe', 'inherit'] };
  const line = spawnSync(process.execPath, ['measure.mjs', ...brief, ...args, name], options)
    .stdout.trim()
    .split('\n')
    .at(-1);
  console.error(line);
  const result = JSON.parse(line);
  if (result.error) throw new Error(`${name} failed: ${result.error}`);
  return result;
}

const fastest = (results) => results.toSorted((a, b) => b.threadsPerSecond - a.threadsPerSecond)[0];
const PEERS = {
  // Restate has two ways to pause, and is measured by its better one.
  restate: ['Restate', () => fastest([measure('restate'), measure('restate:style=object')])],
  langgraph: ['LangGraph.js', () => measure('langgraph', '--first-threads', '1000')],
  dbos: ['DBOS', () => measure('dbos', '--first-threads', '1000')],
};

const together = measure('outerloop');
const apart = measure('outerloop:layout=apart');
const peers = Object.fromEntries(
  [...new Set(['restate', ...flags.peers.split(',')])].map((name) => [PEERS[name][0], PEERS[name][1]()]),
);
const { Restate: restate } = peers;
const bestPeer = (figure) => Math.min(...Object.values(peers).map((peer) => peer[figure]));
/** A peer's service shares the driver's process. It is let off all that the driver takes where it is alone, Node included. */
const withoutDriver = ({ memoryMb }) => Math.round(memoryMb.all - together.memoryMb.driver);

const rows = [
  ['Threads/s against Restate, one process', together.threadsPerSecond / restate.threadsPerSecond, '≥', 2.5],
  ['Threads/s against Restate, separate processes', apart.threadsPerSecond / restate.threadsPerSecond, '≥', 1.5],
  ["p50 against the best peer's", together.p50Ms / bestPeer('p50Ms'), '≤', 0.5],
  ["p99 against the best peer's", together.p99Ms / bestPeer('p99Ms'), '≤', 1],
  ["Memory against Restate's", withoutDriver(together) / withoutDriver(restate), '≤', 0.5],
  ['KB stored for a thread', together.bytesPerThread / 1000, '≤', (peers.DBOS?.bytesPerThread ?? 6_800) / 1000],
  ['A step of 200 against a step of 20', together.msPerStep[200] / together.msPerStep[20], '≤', 1.2],
];
if (!flags['no-scale']) {
  const [model, waiting, workers] = ['slowModel', 'waiting', 'workers'].map((name) =>
    measure(`scale:scenario=${name}`),
  );
  rows.push(
    ['Share of the ideal rate, 1 s model, 1,000 in flight', model.shareOfIdeal, '≥', 0.9],
    ['Percent of a core, 100,000 waiting', waiting.idleShareOfCore * 100, '≤', 1],
    ['New work beside them, against a system with none', waiting.newWork.ratio, '≥', 0.95],
    ['Share of linear, 1 to 8 workers', workers.shareOfLinear, '≥', 0.9],
    ["Latency beside another agent's backlog, against a system with none", workers.latencyMs.ratio, '≤', 1.1],
  );
}

const systems = Object.entries({
  'Outerloop, one process': together,
  'Outerloop, separate processes': apart,
  ...peers,
});
const table = (head, lines) =>
  [head, head.map(() => '---'), ...lines].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
console.log(`Node ${process.version}, ${availableParallelism()} cores of ${cpus()[0].model}\n`);
console.log(
  table(
    ['System', 'Threads/s', 'Runs', 'p50 ms', 'p99 ms', 'Memory MB', 'KB a thread'],
    systems.map(([name, system]) => [
      name,
      system.threadsPerSecond,
      system.runs.join(', '),
      system.p50Ms,
      system.p99Ms,
      withoutDriver(system),
      system.bytesPerThread ? system.bytesPerThread / 1000 : 'not measured',
    ]),
  ),
);
const holds = ([, figure, relation, goal]) => (relation === '≥' ? figure >= goal : figure <= goal);
console.log(
  `\n${table(
    ['Measure', 'Result', 'Goal', 'Holds'],
    rows.map((row) => [row[0], row[1].toFixed(2), `${row[2]} ${row[3]}`, holds(row) ? 'yes' : 'NO']),
  )}`,
);
if (flags.chart) {
  writeFileSync(
    flags.chart,
    barChart(
      'Deploy threads a second',
      systems.map(([name, system]) => [name, system.threadsPerSecond]),
    ),
  );
}
