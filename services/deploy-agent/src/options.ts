import { commandSchema, githubSchema, MINUTE_MS } from '@outerloop/integrations';
import { describeIssues, z } from '@outerloop/sdk';
import { freezeSchema } from './freezes.ts';

const name = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{N}._-]{0,63}$/u, 'must be letters, digits or ._-');
const role = z.string().min(1);
const aliases = z.array(z.string().min(1)).default([]);
const duration = z
  .int()
  .positive()
  .max(24 * 60 * MINUTE_MS);

/** Lets a config give only the main field of an object: a list as its `command`, a string as its `text` field. */
const shorthand = <Schema extends z.ZodType>(schema: Schema, text = 'command') =>
  z.preprocess(
    (value: z.input<Schema> | string | string[]) =>
      Array.isArray(value) ? { command: value } : typeof value === 'string' ? { [text]: value } : value,
    schema,
  );
const oneOf = (a: string, b: string) =>
  [(value: object) => Object.hasOwn(value, a) !== Object.hasOwn(value, b), `needs either "${a}" or "${b}"`] as const;

const probe = z.strictObject({
  url: z
    .string()
    .regex(/^https?:\/\/\S+$/, 'must be an http or https address')
    .optional(),
  headers: z.record(z.string(), z.string()).optional(),
  command: commandSchema.optional(),
});

const method = shorthand(
  z
    .strictObject({
      command: commandSchema.optional(),
      /** The file name of a GitHub workflow that has `workflow_dispatch`. */
      workflow: z.string().min(1).optional(),
      /** The branch whose copy of the workflow runs. Default: the repository's default branch. */
      ref: z.string().min(1).optional(),
      inputs: z
        .record(z.string(), z.string())
        .default({ environment: '{environment}', commit: '{commit}', id: '{id}' }),
      timeoutMs: duration.default(30 * MINUTE_MS),
    })
    .refine(...oneOf('command', 'workflow')),
);

const ci = z.strictObject({
  /** With none, CI is GitHub's check runs and statuses. */
  command: commandSchema.optional(),
  /** Whether the command runs in a fresh checkout of the commit. */
  checkout: z.boolean().default(true),
  pendingExitCode: z.int().default(75),
  /** Checks on GitHub that must be there. */
  required: z.array(z.string()).default([]),
  ignore: z.array(z.string()).default([]),
  timeoutMs: duration.max(10 * MINUTE_MS).default(5 * MINUTE_MS),
});

/** What may differ from one environment of a service to the next. */
const steps = z.strictObject({
  deploy: method.optional(),
  /** Default: `deploy`, with the older version. */
  rollback: method.optional(),
  /** Prints what a deploy would do. It needs no approval, so it must change nothing. */
  dryRun: commandSchema.optional(),
  /** Tells which version runs. Default: the last one that this agent put there. */
  running: shorthand(probe.refine(...oneOf('url', 'command')), 'url').optional(),
  health: shorthand(
    probe.extend({ withinMs: duration.default(MINUTE_MS) }).refine(...oneOf('url', 'command')),
    'url',
  ).optional(),
  /** Variables for the commands. Secrets reach them in no other way. */
  env: z.record(z.string(), z.string().optional()).optional(),
  /** Where the commands run. Default: the current folder. */
  cwd: z.string().min(1).optional(),
});

const service = steps.extend({
  aliases,
  /** A clone on this machine. With none, tags and commits come from `github`. */
  repository: z.string().min(1).optional(),
  /** Whether the clone fetches its remote's tags first. */
  fetch: z.boolean().default(true),
  github: githubSchema.optional(),
  /** What stands before the version in this service's tags, such as "backend-". */
  tagPrefix: z
    .string()
    .regex(/^(?:\w[\w./@-]*)?$/, 'must be letters, digits or _./@-')
    .default(''),
  ci: z
    .preprocess(
      (value: z.input<typeof ci> | string[] | false | undefined) =>
        value === false ? null : Array.isArray(value) || typeof value === 'string' ? { command: value } : (value ?? {}),
      ci.nullable(),
    )
    .prefault({}),
  /** `false` where the service does not run in that environment. */
  environments: z
    .record(
      z.string(),
      z.preprocess((value: z.input<typeof steps> | false) => value || null, steps.nullable()),
    )
    .default({}),
});

const environment = z.strictObject({
  aliases,
  /** The role that approves, or `false` for no approval. Default: the agent's owner. */
  approvers: z.union([role, z.literal(false)], 'must be a role, or false').optional(),
  quorum: z.int().positive().optional(),
  selfApproval: z.boolean().optional(),
  /** The environment that must run a commit, and be healthy, before this one gets it. */
  after: z.string().optional(),
  freezes: z.array(freezeSchema).default([]),
  /** The role that may let a change through a freeze or a lock, with a reason. */
  override: role.optional(),
  /** Whether a branch or a commit may be deployed, besides a tag. */
  branches: z.boolean().default(false),
});

const optionsSchema = z
  .strictObject({
    services: z.record(name, service).default({}),
    environments: z.record(name, environment).prefault({ production: {} }),
    /** A JSON-lines file of deploys, for those that this agent did not make. */
    deploys: z.string().min(1).optional(),
    /** Where deploy commands leave their output and exit status. */
    stateDirectory: z.string().min(1).default('.outerloop/deploys'),
  })
  .superRefine(({ services, environments }, context) => {
    const wrong = (path: string[], message: string) => context.addIssue({ code: 'custom', path, message });
    const names = Object.keys(environments);
    if (names.length === 0) wrong(['environments'], 'needs at least one');
    for (const [index, [id, { after }]] of Object.entries(environments).entries()) {
      if (after !== undefined && !names.slice(0, index).includes(after)) {
        wrong(['environments', id, 'after'], `must name an environment that is listed before "${id}"`);
      }
    }
    for (const [id, each] of Object.entries(services)) {
      const at = (...path: string[]) => ['services', id, ...path];
      if (!each.repository && !each.github) wrong(at('repository'), 'is not set. Give a clone\'s folder, or "github"');
      if (each.ci && !each.ci.command && !each.github) {
        wrong(at('ci'), 'needs a command, or "github" for its checks. Set it to false to deploy unchecked');
      }
      if (each.ci?.command && each.ci.checkout && !each.repository) {
        wrong(at('ci', 'checkout'), 'needs "repository". Set it to false if the command needs no files');
      }
      for (const stray of Object.keys(each.environments).filter((key) => !names.includes(key))) {
        wrong(at('environments', stray), `is not one of the environments: ${names.join(', ')}`);
      }
      for (const place of names.filter((key) => each.environments[key] !== null)) {
        const { deploy, rollback } = { ...each, ...each.environments[place] };
        if (!deploy) wrong(at('deploy'), `is not set for ${place}. Give a command, or { workflow }`);
        if ((deploy?.workflow || rollback?.workflow) && !each.github) wrong(at('github'), 'is needed for a workflow');
      }
    }
  });

export type DeployOptions = z.input<typeof optionsSchema>;
export type Settings = z.output<typeof optionsSchema> & { owner: string };
export type Service = z.output<typeof service>;
export type Environment = z.output<typeof environment>;
export type Method = z.output<typeof method>;
export type Probe = z.output<typeof probe>;

export function readOptions(options: unknown, owner = 'admin'): Settings {
  const parsed = optionsSchema.safeParse(options);
  if (parsed.error) throw new Error(`deployAgent: ${describeIssues(parsed.error, '\n')}`);
  return { ...parsed.data, owner };
}
