import { fold, tidy } from '../words/fold.ts';

/** A plain part spells out a link in angle brackets, where the HTML part has only its label. */
const squash = (line: string): string =>
  fold(line.replace(/^[> ]+|<(?:https?|mailto|tel):[^\s<>]*>/g, '')).replaceAll(' ', '');

/**
 * Blanks the texts that the company's mail systems add. Each must fill whole lines, so that no sentence of the person's
 * loses a part, and one that was typed into stays to be read.
 */
export function withoutFooters(body: string, footers: readonly string[] = []): string {
  if (footers.length === 0) return body;
  const lines = body.split('\n');
  const squashed = lines.map(squash);
  const lineAt = new Map([[0, 0]]);
  let whole = '';
  for (const [at, line] of squashed.entries()) {
    whole += line;
    if (line) lineAt.set(whole.length, at + 1);
  }
  for (const footer of footers) {
    const wanted = tidy(footer).split('\n').map(squash).join('');
    for (const [offset, start] of lineAt) {
      const end = lineAt.get(offset + wanted.length);
      if (end === undefined || !whole.startsWith(wanted, offset)) continue;
      for (let at = start; at < end; at++) lines[at] = lines[at]?.startsWith('>') ? '>' : '';
    }
  }
  return lines.join('\n');
}
