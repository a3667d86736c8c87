import { basename } from 'node:path/posix';
import { insidersOnly } from '@outerloop/integrations';
import { clip, defineTool, type Tool, ToolFailed, z } from '@outerloop/sdk';
import { type Options, openProject, type Project, pathSchema, projectField } from './options.ts';
import { diffOf, publishingTool } from './publishing/publish.ts';
import { readCommitted, tipOf } from './publishing/tree.ts';

const PAGE = 7_000;
const MOST_LISTED = 100;

const pagePath = pathSchema.regex(/\.(?:mdx?|rst|adoc)$/i, 'must be a page: .md, .mdx, .rst or .adoc');

async function filesUnder({ git }: Project, commit: string, path: string | undefined): Promise<string[]> {
  const names = await git.run(['ls-tree', '-rz', '--full-tree', '--name-only', commit, '--', ...(path ? [path] : [])]);
  return names.split('\0').filter(Boolean);
}

/** A stretch of a file, or of a folder's list. */
async function readPart(project: Project, commit: string, path: string | undefined, offset: number, room: number) {
  const files = await filesUnder(project, commit, path);
  if (path && files.length === 0) {
    const alike = (await filesUnder(project, commit, undefined)).filter((file) => basename(file) === basename(path));
    return { path, exists: false, sameName: alike.slice(0, 10) };
  }
  if (!path || files[0] !== path) {
    const next = offset + MOST_LISTED;
    return { path, files: files.slice(offset, next), nextOffset: next < files.length ? next : undefined };
  }
  const { text = '' } = (await readCommitted(project, commit, path)) ?? {};
  const next = offset + room;
  return { path, nextOffset: next < text.length ? next : undefined, text: text.slice(offset, next) };
}

/** Names that a page sets as code, and that neither its sources nor its earlier version have. */
function unsupported(page: string, known: string): string[] {
  const spans = page.replace(/^```[\s\S]*?^```/gm, '').match(/`[^`\n]+`/g) ?? [];
  const names = spans.flatMap((span) => span.match(/[A-Za-z_]\w{2,}/g) ?? []);
  return [...new Set(names)].filter((name) => !known.includes(name)).slice(0, 20);
}

export function pageTools(options: Options & { approver: string }): Tool[] {
  const project = projectField(options);

  const read = defineTool({
    name: 'read_source',
    description: `Read committed files, ${PAGE} characters in all, or list folders. With no paths, list the project.`,
    input: z.object({
      project,
      paths: z.array(pathSchema).max(10).default([]),
      offset: z.int().min(0).default(0).describe('To go on with one path, from its "nextOffset"'),
    }),
    effect: 'read',
    policy: insidersOnly,
    async run({ project: name, paths, offset }, { signal }) {
      const opened = openProject(options, name, signal);
      const commit = await tipOf(opened);
      const parts = [];
      let room = PAGE;
      for (const path of paths.length > 0 ? paths : [undefined]) {
        const part = room > 0 ? await readPart(opened, commit, path, offset, room) : { path, nextOffset: offset };
        room -= JSON.stringify(part).length;
        parts.push(part);
      }
      return parts;
    },
  });

  const draft = defineTool({
    name: 'draft_page',
    description:
      'Save a new or updated page as a file on this thread, and check its names against its sources. It publishes nothing.',
    input: z.object({
      project,
      path: pagePath.describe('Where the page is, or will be, in the repository'),
      content: z.string().min(1).max(100_000).describe('The whole page'),
      sources: z.array(pathSchema).min(1).max(30).describe('The files that it is written from. Read them first'),
    }),
    effect: 'read',
    policy: insidersOnly,
    async run({ project: name, path, content, sources }, { thread, files, signal }) {
      const opened = openProject(options, name, signal);
      if (path === opened.changelog) throw new ToolFailed(`${path} is written by publish_notes, which checks it.`);
      const commit = await tipOf(opened);
      const [old, ...texts] = await Promise.all([path, ...sources].map((each) => readCommitted(opened, commit, each)));
      const seen = thread.actions
        .flatMap(({ tool, result }) => (tool === 'read_source' && result) || [])
        .flatMap((part) => ('text' in part ? [part.path] : []));
      const unread = [...sources, ...(old ? [path] : [])].filter((each) => !seen.includes(each));
      if (unread.length > 0) throw new ToolFailed(`Read these with read_source first: ${unread.join(', ')}.`);

      const text = `${content.trimEnd()}\n`.replace(/\r?\n/g, old?.text.includes('\r\n') ? '\r\n' : '\n');
      const saved = await files.save(basename(path), text, 'text/markdown');
      const lines = (await diffOf(path, old?.text, text)).split('\n').slice(2);
      const count = (sign: string) => lines.filter((line) => line.startsWith(sign)).length;
      const known = [path, ...sources, ...[old, ...texts].map((file) => file?.text)].join('\n');
      return {
        project: opened.name,
        path,
        file: saved.name,
        change: `${old ? 'An update' : 'A new page'}: ${count('+')} lines added, ${count('-')} removed`,
        notInSources: unsupported(text, known),
        hash: saved.hash,
        replaces: old?.blob,
      };
    },
  });

  const publish = publishingTool(options, {
    name: 'publish_page',
    description: 'Publish the latest draft of a page, by a commit or a pull request.',
    input: z.object({ project, path: pagePath, as: z.enum(['commit', 'pull_request']) }),
    async plan({ path }, opened, { thread, files }) {
      const { input, result } =
        thread.actions.findLast(
          ({ tool, result }) => tool === 'draft_page' && result?.path === path && result.project === opened.name,
        ) ?? {};
      if (!result) throw new ToolFailed(`There is no draft of ${path}. Call draft_page first.`);
      const text = (await files.read(result.hash)).toString();
      const drafted = result.replaces && (await opened.git.run(['cat-file', 'blob', result.replaces]));
      const doubts =
        result.notInSources.length > 0 ? ` These names are in none of them: ${result.notInSources.join(', ')}.` : '';
      return {
        path,
        title: `${drafted === undefined ? 'add' : 'update'} ${path}`,
        about: `Written by a model from ${clip(input.sources.join(', '), 600)}.${doubts}`,
        edit(old) {
          if (old !== drafted)
            throw new ToolFailed(
              `${path} is no longer the page that the draft was made from. Read it and draft again.`,
            );
          return text;
        },
      };
    },
  });

  return [read, draft, publish];
}
