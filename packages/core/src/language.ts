const ENGLISH_GRAMMAR = /\b(?:the|an?|this|that|is|are|was|for|to|of|from|with|by|and|please)\b|['’]s\b/i;

/** Chinese requests borrow English nouns and commands. An English one has English grammar, and may hold a Chinese name. */
export function isChinese(text: string): boolean {
  const opening = text.slice(0, 2_000);
  const characters = opening.match(/\p{sc=Han}/gu)?.length ?? 0;
  const words = opening.match(/[a-z]+/gi)?.length ?? 0;
  return characters > (ENGLISH_GRAMMAR.test(opening) ? words : 0);
}
