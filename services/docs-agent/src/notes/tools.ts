import { inLanguageOf, insidersOnly } from '@outerloop/integrations';
import { defineTool, z } from '@outerloop/sdk';
import { type Options, openProject, projectField } from '../options.ts';
import { checkedSections, describeRange, draftNotes, fileOf, headingOf } from './draft.ts';
import { rangeFields } from './range.ts';
import { renderSections } from './render.ts';

/** Characters of notes that a decider is shown. The saved file has them all. */
const ROOM = 5_000;

export const readChangesTool = (options: Options) =>
  defineTool({
    name: 'read_changes',
    description:
      "Draft release notes from a project's git history, suggest the next version, and save the notes as a file. It changes nothing.",
    input: z.object({ project: projectField(options), ...rangeFields }),
    effect: 'read',
    policy: insidersOnly,
    async run(input, { files, signal, thread }) {
      const project = openProject(options, input.project, signal);
      const draft = await draftNotes(project, input);
      const { changes, url, tag, suggestion } = draft;
      const about = { project: project.name, range: describeRange(draft, inLanguageOf(thread.goal)) };
      if (changes.length === 0) return about;
      const [heading, shown] = [headingOf(draft), renderSections(changes, url, ROOM)];
      const whole = shown.omitted > 0 ? renderSections(changes, url) : shown;
      const { name, content } = fileOf(project, draft, whole.text);
      await files.save(name, content, 'text/markdown');
      return {
        ...about,
        tag,
        nextVersion: suggestion,
        breaking: changes.filter(({ section }) => section === 'breaking').length,
        file: name,
        omitted: shown.omitted || undefined,
        notes: `${heading}\n\n${shown.text}`,
      };
    },
  });

export const saveNotesTool = (options: Options) =>
  defineTool({
    name: 'save_notes',
    description:
      'Check notes that you reworded, and save them over the draft. Give the range that you gave read_changes.',
    input: z.object({
      project: projectField(options),
      ...rangeFields,
      notes: z.string().min(1).max(100_000).describe('Their "###" sections'),
    }),
    effect: 'read',
    policy: insidersOnly,
    async run(input, { files, signal }) {
      const project = openProject(options, input.project, signal);
      const draft = await draftNotes(project, input);
      const { name, content } = fileOf(project, draft, checkedSections(input.notes, draft));
      await files.save(name, content, 'text/markdown');
      return { file: name };
    },
  });
