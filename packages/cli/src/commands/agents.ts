import type { Command } from 'commander';
import { apiCommand } from './options.ts';

const work = () => import('../oversee.ts');

export default (program: Command) => {
  program.commandsGroup('Agents:');

  const agents = program.command('agents').description('list the agents, work their stop switch, and retire them');
  apiCommand(agents, 'list', 'list the agents and their work', true)
    .option('--all', 'also the retired agents that have no work left')
    .action(async (options) => (await work()).listAgents(options));
  const flips = { stop: 'let no new effect start; nothing is lost', resume: 'turn the stop switch off' };
  for (const verb of ['stop', 'resume'] as const) {
    apiCommand(agents, `${verb} [agent]`, flips[verb])
      .option('--all', 'the switch for all agents')
      .action(async (name, options) => (await work()).flip(verb, name, options));
  }
  apiCommand(agents, 'retire <agent>', 'let an agent that registered itself take no new work; its threads stay').action(
    async (name, options) => (await work()).retire(name, options),
  );

  const attention = program.command('attention').description('list what is stuck or has failed, and deal with it');
  apiCommand(attention, 'list', 'list what needs attention among the agents that you own', true).action(
    async (options) => (await work()).listTroubles(options),
  );
  const dealings = {
    retry: 'fork failed threads from their end; no approval carries over',
    cancel: 'end threads, unless an outcome is unknown',
    dismiss: 'take failures and undelivered messages off the list',
  };
  for (const action of ['retry', 'cancel', 'dismiss'] as const) {
    apiCommand(attention, `${action} <threads...>`, dealings[action]).action(async (threads, options) =>
      (await work()).dealWith(action, threads, options),
    );
  }

  const memories = program.command('memories').description('list and delete what agents remember');
  apiCommand(memories, 'list', 'list the memories about you, and those of agents that you own', true)
    .option('--agent <name>', "only this agent's")
    .action(async (options) => (await work()).listMemories(options));
  apiCommand(memories, 'delete <id>', 'delete a memory').action(async (id, options) =>
    (await work()).deleteMemory(id, options),
  );
};
