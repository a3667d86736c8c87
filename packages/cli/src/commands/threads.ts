import type { Command } from 'commander';
import { apiCommand, json, positiveInteger, waitingCommand } from './options.ts';

const read = () => import('../threads/read.ts');
const steer = () => import('../threads/steer.ts');

const withMessage = (command: Command) =>
  command
    .argument('<text...>', 'what to say, or - to read it from standard input')
    .option('-f, --file <path>', 'attach a file; may be repeated', (path, paths: string[] = []) => [...paths, path])
    .option('--data <json>', 'structured input', json)
    .option('--key <key>', 'an idempotency key: the same key again changes nothing');

export default (program: Command) => {
  program.commandsGroup('Threads:');

  withMessage(waitingCommand(program, 'send', 'start a thread, and show its progress until it waits or ends'))
    .option('--agent <name>', 'the agent; left out, the router picks one')
    .option('--requested-by <person>', 'whom this is for; they cannot approve it')
    .addHelpText('after', '\nExample:\n  outerloop send "deploy the latest backend to production"')
    .action(async (words, options) => (await steer()).send(words, options));

  apiCommand(program, 'list', 'list or search threads, newest first')
    .argument('[words...]', 'only those whose request has all these words, or whose id starts so')
    .option('--agent <name>', "only this agent's")
    .option('--phase <phase>', 'active, waiting, done, failed or cancelled')
    .option('--requester <name>', 'only those that this person or system started')
    .option('--since <time>', 'started at or after this ISO date or time')
    .option('--until <time>', 'started at or before it')
    .option('-n, --limit <count>', 'how many', positiveInteger, 30)
    .action(async (words, options) => (await read()).list(words, options));

  apiCommand(program, 'show <thread>', 'show a thread and its timeline')
    .option('--events', 'print only its events, whole, as JSON')
    .action(async (id, options) => (await read()).show(id, options));

  apiCommand(program, 'follow <thread>', "print a thread's events as they happen, until it ends")
    .option('--after <event>', 'skip the events up to this number', positiveInteger)
    .action(async (id, options) => (await read()).follow(id, options));

  apiCommand(program, 'context <thread>', 'print exactly what the model saw')
    .option('--at <event>', 'the decision at this event, or the last before it (default: the latest)', positiveInteger)
    .action(async (id, options) => (await read()).context(id, options));

  apiCommand(program, 'download <thread> <file>', "save one of a thread's files, by its name or hash")
    .option('-o, --output <path>', 'where to write it (default: its name, in this folder)')
    .option('--force', 'replace the file that --output names, if it exists')
    .action(async (id, name, options) => (await read()).download(id, name, options));

  withMessage(waitingCommand(program, 'message <thread>', 'tell a thread something; this answers no request')).action(
    async (id, words, options) => (await steer()).message(id, words, options),
  );

  waitingCommand(program, 'fork <thread>', 'start a new thread from an event of this one')
    .option('--at <event>', 'the last event to keep (default: all before the end)', positiveInteger)
    .option('--prompt <file>', 'use the prompt in this file')
    .option('--model <name>', 'use this model')
    .action(async (id, options) => (await steer()).fork(id, options));

  apiCommand(program, 'pause <thread>', 'let nothing new start in a thread')
    .option('--reason <text>', 'why, for the log')
    .action(async (id, options) => (await steer()).pause(id, options));

  waitingCommand(program, 'resume <thread>', 'let a paused thread go on').action(async (id, options) =>
    (await steer()).resume(id, options),
  );

  apiCommand(program, 'cancel <thread>', 'end a thread, once any effect in flight has its outcome')
    .option('--reason <text>', 'why, for the log')
    .action(async (id, options) => (await steer()).cancel(id, options));

  program.commandsGroup('Requests:');

  apiCommand(program, 'requests', 'list the requests that wait for your answer')
    .option('-n, --limit <count>', 'how many', positiveInteger, 30)
    .action(async (options) => (await read()).requests(options));

  waitingCommand(program, 'answer', 'answer an approval, a question or an unknown outcome')
    .argument('<request>', 'the id of the request')
    .argument('<answer...>', "approve, reject or edit; happened, retry or abandon; or a question's answer")
    .option('-m, --comment <text>', 'a reason, which the agent and the log get')
    .option('--input <json>', 'the arguments that an edit changes', json)
    .addHelpText('after', '\nExample:\n  outerloop answer REQUEST reject -m "not before the freeze ends" --as lead')
    .action(async (id, words, options) => (await steer()).answer(id, words, options));
};
