import { setFlagsFromString } from 'node:v8';
import { Refusal } from '@outerloop/core';
import type { Config } from '@outerloop/sdk';
import { agentService, type Service, serve } from '@outerloop/service';
import { runUntilStopped } from './lifetime.ts';
import { loadConfig } from './project.ts';

export const serviceNames = (config: Config) => ['router', 'notifier', ...config.agents.map((agent) => agent.name)];

async function serviceNamed(config: Config, name: string): Promise<Service> {
  if (name === 'router') return (await import('@outerloop/router')).router;
  if (name === 'notifier') return (await import('@outerloop/notifier')).notifier;
  const agent = config.agents.find((each) => each.name === name);
  if (agent) return agentService(agent);
  throw new Refusal('invalid', `There is no service "${name}". The services are: ${serviceNames(config).join(', ')}.`);
}

export const loadServices = (config: Config, names: string[]): Promise<Service[]> =>
  Promise.all([...new Set(names)].map((name) => serviceNamed(config, name)));

export const start = (names: string[]) =>
  runUntilStopped(async ({ signal, defer }) => {
    // Threads in flight outlive a few young collections, and V8 would let their garbage reach four times the live heap.
    setFlagsFromString('--heap-growing-percent=100');
    // Those collections are short, and helper threads for them take the cores that Redis and other workers need.
    setFlagsFromString('--no-parallel-scavenge');
    const config = await loadConfig();
    const services = await loadServices(config, names);
    const { host, url, stop } = await serve({ config, env: process.env, services, signal });
    defer(stop);
    host.log.info({ url, services: names }, 'Ready.');
  });
