type Sentence = string | ((...blanks: string[]) => string);

/** Marks a sentence's blanks while it is turned into a pattern. */
const BLANK = '\0';
/** Bounds the search in a long text that holds no sentence. */
const LONGEST_BLANK = 2_000;

const fill = (sentence: Sentence, blanks: string[]) => (typeof sentence === 'string' ? sentence : sentence(...blanks));

function patternOf(sentence: Sentence): string {
  const spelled = fill(sentence, Array(typeof sentence === 'string' ? 0 : sentence.length).fill(BLANK));
  const parts = spelled.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').split(BLANK);
  return parts.reduce((pattern, part) => pattern + (part ? `(.{0,${LONGEST_BLANK}}?)${part}` : '(.*)'));
}

/**
 * Replaces the sentences of one table, wherever they stand in a text, by those of another. The patterns derive from
 * the table, so they follow a rewording. What fills a blank is someone else's text, and stays as it is.
 */
export function translator<Table extends Record<keyof Table, Sentence>>(from: Table, to: Table) {
  const sentences = (Object.keys(from) as (keyof Table)[]).map((name) => {
    const source = patternOf(from[name]);
    return { source, whole: new RegExp(`^${source}$`, 's'), translation: to[name] };
  });
  const any = new RegExp(`(?<=^| )(?:${sentences.map(({ source }) => source).join('|')})(?= |$)`, 'gs');
  return (text: string): string =>
    text.replace(any, (found) => {
      for (const { whole, translation } of sentences) {
        const blanks = whole.exec(found)?.slice(1);
        if (blanks) return fill(translation, blanks);
      }
      return found;
    });
}
