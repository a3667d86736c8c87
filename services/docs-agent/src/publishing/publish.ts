import { createHash } from 'node:crypto';
import { isDeepStrictEqual } from 'node:util';
import { insidersOnly } from '@outerloop/integrations';
import { clip, defineTool, type Tool, type ToolContext, ToolFailed } from '@outerloop/sdk';
import type { Draft } from '../notes/draft.ts';
import { type Options, openProject, type Project } from '../options.ts';
import { localCommit } from './commit.ts';
import type { Destination, Edit } from './destination.ts';
import { pullRequest, release } from './github.ts';

/** An approval request holds 20,000 characters of evidence, and must have room to say that a diff is cut. */
const LONGEST_DIFF = 18_000;
const LONGEST_ABOUT = 1_800;

export interface Target {
  project?: string | undefined;
  as: 'commit' | 'pull_request' | 'release';
}

/** What is to be published, given what is there now. */
export interface Plan extends Omit<Edit, 'text'> {
  edit(old: string | undefined): string;
  /** What the approver should know beside the diff. */
  about: string;
  draft?: Draft;
  /** Replaces the thread's draft, once it is what gets published. */
  file?: { name: string; content: string } | undefined;
}

export async function diffOf(path: string, old: string | undefined, text: string): Promise<string> {
  const { createTwoFilesPatch } = await import('diff');
  const patch = createTwoFilesPatch(
    old === undefined ? '/dev/null' : `a/${path}`,
    `b/${path}`,
    old ?? '',
    text,
    '',
    '',
    { timeout: 10_000 },
  );
  if (patch === undefined) throw new ToolFailed(`The change to ${path} is too large to compare.`);
  return patch.slice(patch.indexOf('---')).replace(/\t$/gm, '');
}

/** A tool that shows a diff, pins both of its sides, and after the approval publishes exactly that, once. */
export function publishingTool<Input extends Target>(
  options: Options & { approver: string },
  tool: Pick<Tool<Input>, 'name' | 'description' | 'input'> & {
    plan(input: Input, project: Project, context: ToolContext): Promise<Plan>;
  },
) {
  const { plan, ...named } = tool;
  const open = async (
    { as }: Target,
    project: Project,
    { signal }: ToolContext,
    draft?: Draft,
  ): Promise<Destination> =>
    as === 'release'
      ? release(project, signal, draft)
      : as === 'commit'
        ? localCommit(project, options.author)
        : pullRequest(project, signal);

  async function workOut(input: Input, context: ToolContext, known?: Destination) {
    const project = openProject(options, input.project, context.signal);
    const { path, title, edit, about, draft, file } = await plan(input, project, context);
    const destination = known && input.as !== 'release' ? known : await open(input, project, context, draft);
    const old = await destination.read(path);
    const text = edit(old?.text);
    if (text === old?.text) throw new ToolFailed(`${path} says exactly this already.`);
    if (text.length > (destination.longest ?? text.length))
      throw new ToolFailed(`The text is too long for ${destination.name}.`);
    const hash = createHash('sha256').update(text).digest('hex').slice(0, 32);
    const pinned = {
      path,
      to: destination.name,
      title,
      replaces: old?.blob ?? null,
      hash,
      commit: draft?.span.to ?? null,
    };
    return { destination, old, text, about, pinned, file };
  }
  type Pinned = Awaited<ReturnType<typeof workOut>>['pinned'];

  async function lookBack(input: Input, context: ToolContext<Pinned>) {
    const destination = await open(input, openProject(options, input.project, context.signal), context);
    return { destination, earlier: await destination.find(context.idempotencyKey, context.pinned.path) };
  }

  return defineTool<Input, Pinned>({
    ...named,
    effect: 'idempotent',
    claim: /\b(?:published|committed|opened (?:a )?pull request)\b|已(?:发布|提交)/i,
    async prepare(input, context) {
      if (context.thread.requester.kind === 'outsider') return insidersOnly(context.thread) as { deny: string };
      const { pinned, old, text, about } = await workOut(input, context);
      const diff = await diffOf(pinned.path, old?.text, text);
      const cut =
        diff.length > LONGEST_DIFF
          ? `\nThis is the start of ${diff.length} characters. The thread has the whole text.`
          : '';
      return { pinned, evidence: `${clip(about, LONGEST_ABOUT)}\n\n${clip(diff, LONGEST_DIFF)}${cut}` };
    },
    title: (_, { title, to }) => `Publish as ${to}: ${title}`,
    policy: () => ({ ask: options.approver }),
    exclusive: ({ project }) => `docs:${project ?? Object.keys(options.projects)[0]}`.toLowerCase(),
    async run(input, context) {
      const { earlier, destination: known } = await lookBack(input, context);
      if (earlier) return earlier;
      const { destination, text, pinned, file } = await workOut(input, context, known);
      if (!isDeepStrictEqual(pinned, context.pinned))
        throw new ToolFailed(`${pinned.path} or its sources changed after the approval.`);
      if (file) await context.files.save(file.name, file.content, 'text/markdown');
      return destination.write({ ...pinned, text }, context.idempotencyKey);
    },
    async reconcile(input, context) {
      const { earlier } = await lookBack(input, context);
      return earlier
        ? { outcome: 'happened', result: earlier }
        : { outcome: 'unknown', evidence: 'Nothing from this action is there so far.' };
    },
  });
}
