import { readdirSync, readFileSync } from 'node:fs';
import { readText } from '@outerloop/replies';
import { expect, test } from 'vitest';

const docs = new URL('../docs/', import.meta.url);
const read = (page) => readFileSync(new URL(page, docs), 'utf8');

test("the manual's examples take zod from outerloop, which is all that a new project depends on", () => {
  const pages = readdirSync(docs, { recursive: true }).filter((name) => name.endsWith('.md'));
  expect(pages).toContain('writing-agents.md');
  expect(pages.filter((page) => read(page).includes("from 'zod'"))).toEqual([]);
});

test('misspellings are read as the manual says', () => {
  const [, known, unknown] = /common misspellings(.*)\n(.*)/.exec(read('replies.md'));
  const kindsIn = (line) => new Set([...line.matchAll(/`(\w+)`/g)].map(([, word]) => readText(word).kind));
  expect([kindsIn(known), kindsIn(unknown)]).toEqual([new Set(['approve']), new Set(['unclear'])]);
});
