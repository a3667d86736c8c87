import { CHINESE } from './chinese.ts';
import { ENGLISH } from './english.ts';
import { EDGE } from './fold.ts';

const KINDS = ['go', 'yes', 'ok', 'heard', 'courtesy'] as const;
export type Kind = (typeof KINDS)[number];

/** Punctuation and friendly emoji. A question mark, a slash, a bracket or any other symbol is not among them. */
const BETWEEN =
  /(?:[:;]-?[)d](?![a-z])|:(?:\+1|thumbsup|white_check_mark|rocket|shipit|pray|tada|ok_hand|slightly_smiling_face):|\[(?:强|ok|握手|抱拳|玫瑰)\]|(?!-\d)[\s,.!;:。、"'“”‘’「」`*_()–—&-]|(?<=[\p{sc=Han}\p{Co}~])~|\/(?= ?(?:best|kind|with|mit|regards))|[👍👌✅✔☑🚀🙏🎉😊🙂😀😃😄👏💪🙌💯🚢🤝🔥❤☺😁🥳✨⭐🟢🆗]|\uFE0F|\p{Emoji_Modifier})*/uy;

/** Returns a function that splits a text wholly into the given phrases, and says which kinds it took. */
export function grammar<K extends string>(phrases: [K, string[]][]): (text: string) => Set<K> | undefined {
  const rules = phrases.flatMap(([kind, patterns]) =>
    patterns.map((pattern) => ({ kind, pattern: new RegExp(`(?:${pattern})${EDGE}`, 'uy') })),
  );
  return (text) => {
    const endOf = (pattern: RegExp, at: number): number => {
      pattern.lastIndex = at;
      return pattern.test(text) ? pattern.lastIndex : at;
    };
    const deadEnds = new Set<number>();
    const from = (position: number): Set<K> | undefined => {
      const at = endOf(BETWEEN, position);
      if (at === text.length) return new Set();
      if (deadEnds.has(at)) return;
      const matches = rules
        .map(({ kind, pattern }) => ({ kind, end: endOf(pattern, at) }))
        .filter(({ end }) => end > at);
      // The longest first, so that "tests ok" is a fact and holds no yes.
      for (const { kind, end } of matches.sort((a, b) => b.end - a.end)) {
        const kinds = from(end);
        if (kinds) return kinds.add(kind);
      }
      deadEnds.add(at);
    };
    return from(0);
  };
}

export const phrasesOf = (kind: keyof typeof ENGLISH): string[] => [...ENGLISH[kind], ...CHINESE[kind]];

/** The kinds of phrase in a marked text, or nothing if a single word of it is unaccounted for. */
export const parse = grammar(KINDS.map((kind) => [kind, phrasesOf(kind)]));
