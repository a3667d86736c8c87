import { readFile } from 'node:fs/promises';
import { basename } from 'node:path';
import { headingsIn, insidersOnly, sharedTerms, termsOf } from '@outerloop/integrations';
import { clip, defineTool, ToolFailed, z } from '@outerloop/sdk';
import { findFiles } from '../logs/files.ts';
import type { Settings } from '../options.ts';

/** Words that nearly every symptom and runbook has. */
const COMMONPLACE = termsOf('error errors failed status request not service 错误 失败 服务');

export interface Runbook {
  file: string;
  heading: string;
  text: string;
}

/** A file's sections, each from one heading to the next. */
function sectionsOf(file: string, content: string): Runbook[] {
  const starts = [{ text: file, index: 0, end: 0 }, ...headingsIn(content).filter(({ level }) => level <= 2)];
  return starts
    .map(({ text: heading, end }, at) => ({ file, heading, text: content.slice(end, starts[at + 1]?.index) }))
    .filter(({ text }) => text.trim());
}

export const findRunbook = ({ runbooks }: Settings) =>
  defineTool({
    name: 'find_runbook',
    description: "Finds the sections of the team's runbooks that best fit an alert's name or an error's words.",
    input: z.object({ text: z.string().min(1).max(1_000) }),
    effect: 'read',
    policy: insidersOnly,
    async run({ text }): Promise<Runbook[]> {
      if (runbooks.length === 0) throw new ToolFailed('Set "runbooks" in diagnosisAgent().');
      const files = (await findFiles(runbooks)).filter((path) => /\.(?:md|markdown|mdx|txt|rst)$/i.test(path));
      if (files.length === 0) throw new ToolFailed('"runbooks" in diagnosisAgent() matches no Markdown or text file.');
      const wanted = new Set([...termsOf(text)].filter((term) => !COMMONPLACE.has(term) && !/^\d\d?$/.test(term)));
      const hits = (part: string) => sharedTerms(wanted, termsOf(part)).length;
      const scored = [];
      for (const path of files) {
        for (const section of sectionsOf(basename(path), await readFile(path, 'utf8'))) {
          scored.push({ section, score: 2 * hits(`${section.file} ${section.heading}`) + hits(section.text) });
        }
      }
      return scored
        .filter(({ score }) => score >= (wanted.size > 1 ? 2 : 1))
        .sort((a, b) => b.score - a.score)
        .slice(0, 2)
        .map(({ section }) => ({ ...section, text: clip(section.text.trim().replace(/\r\n?/g, '\n'), 1_500) }));
    },
  });
