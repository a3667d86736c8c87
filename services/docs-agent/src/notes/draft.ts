import type { Say } from '@outerloop/integrations';
import { ToolFailed } from '@outerloop/sdk';
import increment from 'semver/functions/inc.js';
import type { Project } from '../options.ts';
import { type History, readHistory, type Span } from './changes.ts';
import type { Change } from './classify.ts';
import { type Range, type RangeInput, resolveRange } from './range.ts';
import { verifyNotes } from './verify.ts';

export interface Draft extends History {
  range: Range;
  span: Span;
  /** The tag that the notes are for: the one that exists, or else the suggested one. */
  tag: string;
  /** The version that the changes call for, and why. */
  suggestion: string | undefined;
  url: string | undefined;
}

/** By semantic versioning, where a breaking change before 1.0 raises the minor version. */
function suggest({ previous }: Range, changes: readonly Change[], { tagPrefix }: Project) {
  if (!previous) return { tag: `${tagPrefix}v0.1.0`, why: 'the first release' };
  const has = (wanted: Change['section']) => changes.some(({ section }) => section === wanted);
  const major = previous.version.startsWith('0.') ? 'minor' : 'major';
  const [step, why] = has('breaking')
    ? ([major, 'a breaking change'] as const)
    : has('feature')
      ? (['minor', 'new features'] as const)
      : (['patch', 'no new features'] as const);
  const lead = previous.name.slice(0, previous.name.lastIndexOf(previous.version));
  return { tag: `${lead}${increment(previous.version, step)}`, why: `${why} since ${previous.name}` };
}

/** The repository's web page. A remote's user and password never get into a link. */
async function urlOf({ url, github, git }: Project): Promise<string | undefined> {
  if (url) return url.replace(/\/$/, '');
  if (github && !github.apiUrl) return `https://github.com/${github.repository}`;
  const remote = (await git.run(['config', '--default=', '--get', 'remote.origin.url'])).trim();
  const [, web, host, path] =
    /^(?:(https?):\/\/(?:[^/]*@)?|ssh:\/\/(?:[^/]*@)?|[\w.-]+@)([\w.-]+(?::\d+(?=\/))?)[:/]([\w./-]+?)(?:\.git)?\/?$/.exec(
      remote,
    ) ?? [];
  if (host) return `${web ?? 'https'}://${web ? host : host.replace(/:\d+$/, '')}/${path}`;
}

export async function draftNotes(project: Project, input: RangeInput): Promise<Draft> {
  const [range, url] = await Promise.all([resolveRange(project, input), urlOf(project)]);
  const span = { from: range.from?.commit, to: range.to.commit, paths: range.paths };
  const history = await readHistory(project, span);
  // The next version follows from everything since the last release, whatever part of that the notes cover.
  const since = { from: range.previous?.commit, to: span.to, paths: project.paths };
  const isWhole = range.released || (since.from === span.from && since.paths === span.paths);
  const { changes } = isWhole ? history : await readHistory(project, since);
  const { tag, why } = suggest(range, changes, project);
  const tagged =
    range.candidates.length > 0 ? `; already tagged as a pre-release: ${range.candidates.slice(0, 3).join(', ')}` : '';
  const suggestion = range.released || changes.length === 0 ? undefined : `${tag} (${why}${tagged})`;
  return { ...history, range, span, url, suggestion, tag: range.released ? range.to.name : tag };
}

export const headingOf = ({ tag, range, date }: Draft): string => `## ${tag} (${range.released ? date : 'unreleased'})`;

/** The thread's file of a draft's notes. */
export const fileOf = ({ name }: Project, draft: Draft, sections: string) => ({
  name: `${name}-${draft.tag}-notes.md`.replace(/[^\p{L}\p{N}._-]/gu, '-'),
  content: `${headingOf(draft)}\n\n${sections}\n`,
});

/** The sections of notes that a decider has reworded, once they are checked against the commits. */
export function checkedSections(notes: string, { changes }: Draft): string {
  const sections = notes.replace(/^\s*##? .*\n+/, '').trim();
  const problem = verifyNotes(sections, { changes, required: changes, everyLine: true });
  if (problem) throw new ToolFailed(`notes: ${problem}`);
  return sections;
}

export function describeRange(
  { range: { from, to, paths }, changes, undone }: Draft,
  say: Say = (english) => english,
): string {
  const count = `${changes.length} change${changes.length === 1 ? '' : 's'}`;
  const where = paths.length > 0 ? ` in ${paths.join(', ')}` : '';
  const reverted = undone > 0 ? `, leaving out ${undone} commits that undo each other` : '';
  return say(
    `${count}${where} from ${from?.name ?? 'the first commit'} to ${to.name}${reverted}`,
    `从 ${from?.name ?? '首个提交'} 到 ${to.name}${paths.length > 0 ? `，${paths.join('、')} 中` : '，'}共 ${changes.length} 项变更${undone > 0 ? `，不含 ${undone} 个相互抵消的提交` : ''}`,
  );
}
