// `npm run chaos`. The run is a test, since it stands on the tests' servers and their clean-up.
import { Command, InvalidArgumentError } from 'commander';
import { execaSync } from 'execa';

function whole(text) {
  if (!/^\d{1,9}$/.test(text)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(text);
}

const options = new Command('npm run chaos --')
  .description('Drives threads through real processes under faults, and checks every effect against a ledger.')
  .option('--threads <count>', 'how many threads', whole, 10_000)
  .option('--faults <count>', 'how many faults, at most one a second', whole, 200)
  .option('--seed <number>', 'fixes the orders and the order of the faults', whole, 1)
  .option('--cluster', 'run on a Redis Cluster of six nodes, with failovers')
  .option('--only <pattern>', 'only the faults whose names match, such as "failover|cut"')
  .option('--by-mail <percent>', 'how many of the threads are answered by mail', whole, 10)
  .option('--broken', 'break the system on purpose, so that the run fails')
  .parse()
  .opts();

process.exitCode = execaSync('vitest', ['run', 'test/chaos/chaos.full.test.ts', '-t', 'promises hold'], {
  env: { CHAOS: JSON.stringify(options) },
  preferLocal: true,
  stdio: 'inherit',
  reject: false,
}).exitCode;
