import { existsSync, mkdirSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { writeWhole } from '@outerloop/archive';
import { messageOf } from '@outerloop/core';
import type { Agent, Config, EvalCase } from '@outerloop/sdk';
import { modelsFor, redactorFor, withoutBlanks } from '@outerloop/service';
import {
  type Baseline,
  baselineOf,
  casesOf,
  evaluate,
  fileNameOf,
  readCases,
  readJson,
  regressions,
  writeJson,
} from '@outerloop/testing';
import { fail, printJson } from '../output.ts';
import { loadConfig } from '../project.ts';
import { exit, type Outcome, printOutcome, printProgress, type Side, toJson } from './print.ts';

interface Options {
  case?: string;
  tag?: string;
  prompt?: string;
  model?: string;
  vsPrompt?: string;
  vsModel?: string;
  vsTrial?: boolean;
  scripted?: boolean;
  playbook: boolean;
  repeat: number;
  concurrency: number;
  saveBaseline?: boolean;
  tolerance: number;
  json?: boolean;
}

interface Suite {
  config: Config;
  agent: Agent;
  cases: EvalCase[];
  options: Options;
  /** The folder of this agent's traces. */
  traces: string;
}

export async function runEvals(names: string[], options: Options): Promise<void> {
  const config = await loadConfig();
  const stray = names.find((name) => !config.agents.some((agent) => agent.name === name));
  if (stray) fail(`There is no agent "${stray}". The agents are: ${config.agents.map(({ name }) => name).join(', ')}.`);
  const folder = join('.outerloop', 'evals', new Date().toISOString().replace(/[:.]/g, '-'));
  const wanted = ({ name, tags }: EvalCase) =>
    String(name)
      .toLowerCase()
      .includes(options.case?.toLowerCase() ?? '') &&
    (!options.tag || tags?.includes(options.tag));

  const outcomes: Outcome[] = [];
  for (const agent of config.agents.filter(({ name }) => names.length === 0 || names.includes(name))) {
    const cases = [...(await casesOf(agent)), ...(await readCases(join('evals', agent.name)))].filter(wanted);
    if (cases.length === 0 && names.length > 0) fail(noCases(`"${agent.name}" has no`, options));
    if (cases.length === 0 || (options.vsTrial && !agent.trial && names.length === 0)) continue;
    const outcome = await runSuite({ config, agent, cases, options, traces: join(folder, agent.name) });
    if (!options.json) printOutcome(outcome);
    outcomes.push(outcome);
  }
  if (outcomes.length === 0) fail(noCases(`No agent has${options.vsTrial ? ' a trial prompt and' : ''}`, options));

  const report = { passed: outcomes.every(({ passed }) => passed), traces: folder, agents: outcomes.map(toJson) };
  await writeJson(join(folder, 'report.json'), report);
  if (options.json) printJson(report);
  else console.log(`${report.passed ? 'Passed' : 'Failed'}. The traces are in ${folder}.`);
  exit(report.passed ? 0 : 1);
}

const noCases = (who: string, options: Options) =>
  options.case || options.tag
    ? `${who} cases that fit --case and --tag.`
    : `${who} eval cases. Set an agent's "evals", or make one with "outerloop eval add THREAD".`;

async function runSuite(suite: Suite): Promise<Outcome> {
  const { agent, options } = suite;
  const { vsModel, vsTrial, tolerance } = options;
  const prompt = await readPrompt('--prompt', options.prompt);
  const trial = vsTrial ? (agent.trial?.prompt ?? fail(`--vs-trial: "${agent.name}" has no trial prompt.`)) : undefined;
  const vsPrompt = (await readPrompt('--vs-prompt', options.vsPrompt)) ?? trial;
  const compares = vsPrompt !== undefined || vsModel !== undefined;
  if (compares && options.saveBaseline) fail('--save-baseline keeps one run, so it does not go with a comparison.');

  const first = await runSide(suite, compares ? 'first' : 'now', prompt, options.model, compares);
  if (compares) {
    const second = await runSide(suite, 'second', vsPrompt ?? prompt, vsModel ?? options.model, true);
    const worse = regressions(baselineOf(first.report), baselineOf(second.report), tolerance);
    return { sides: [first, second], regressions: worse, passed: second.report.passed && worse.length === 0 };
  }

  // A script's run says nothing of a model's, so each way of deciding has a baseline of its own.
  const mode = `${options.playbook ? 'playbook and ' : ''}${first.hasModel ? 'model' : 'script'}`;
  const path = join('evals', `${agent.name}.baseline.json`);
  const kept: Record<string, Baseline> = existsSync(path) ? await readJson(path) : {};
  const now = baselineOf(first.report);
  if (options.saveBaseline) {
    const others = options.case || options.tag ? kept[mode] : {};
    const text = `${JSON.stringify({ ...kept, [mode]: { ...others, ...now } }, null, 2)}\n`;
    mkdirSync('evals', { recursive: true });
    await writeWhole(path, (out) => pipeline([text], out), { force: true });
  }
  const before = options.saveBaseline ? undefined : kept[mode];
  const worse = before ? regressions(before, now, tolerance) : [];
  const baseline = options.saveBaseline ? `Saved as the baseline in ${path}.` : before && `Compared with ${path}.`;
  return { sides: [first], regressions: worse, baseline, passed: first.report.passed && worse.length === 0 };
}

async function runSide(
  { config, agent, cases, options, traces }: Suite,
  label: string,
  prompt: Agent['prompt'] | undefined,
  modelName: string | undefined,
  compares: boolean,
): Promise<Side> {
  const env = withoutBlanks(process.env);
  const model = options.scripted ? undefined : modelsFor(config, env)(agent, modelName);
  if (!model && (compares || prompt || modelName))
    fail('Prompts and models can be tried only with a model. Set OPENAI_MODEL or OPENAI_BASE_URL, without --scripted.');
  const report = await evaluate(
    { ...agent, prompt: prompt ?? agent.prompt },
    {
      ...options,
      model,
      cases,
      config,
      redact: redactorFor(config, env),
      async onResult(result, done, total) {
        const { name, passed, problems, trace } = result;
        const path = join(traces, compares ? label : '', `${done}-${fileNameOf(name)}.json`);
        await writeJson(path, { name, passed, problems, ...trace });
        printProgress(compares ? `${agent.name} (${label})` : agent.name, result, `${done}/${total}`, path);
      },
    },
  );
  return { label, report, hasModel: Boolean(model), unpriced: Boolean(model?.unpriced) };
}

async function readPrompt(option: string, file: string | undefined): Promise<string | undefined> {
  if (file === undefined) return;
  const text = await readFile(file, 'utf8').catch((error) => fail(`${option}: ${messageOf(error)}`));
  return text || fail(`${option}: ${file} is empty.`);
}
