import type { Command } from 'commander';

const data = () => import('../data.ts');

export default function declare(program: Command): void {
  program.commandsGroup('Stored data (in REDIS_URL, else in the Redis of a running dev):');
  program
    .command('export')
    .description('write all that is stored to a file, while the system runs')
    .argument('<file>', 'such as backup.jsonl.gz, or - for standard output')
    .option('--force', 'replace the file if it exists')
    .action(async (file, options) => (await data()).exportAll(file, options));
  program
    .command('import')
    .description('fill an empty Redis from an export, and hold all effects for review')
    .argument('<file>', 'an export, or - for standard input')
    .action(async (file) => (await data()).importAll(file));
  program
    .command('archive')
    .description("move ended threads to the config's archive now, as the router does by itself")
    .action(async () => (await data()).archiveNow());
  program
    .command('erase')
    .description("erase a thread, or a person's data; without --yes, only say what would go")
    .option('--thread <id>')
    .option('--person <name>', 'an id, an address or a full name')
    .option('--yes', 'really erase: it cannot be undone')
    .action(async (options) => (await data()).eraseSubject(options));
}
