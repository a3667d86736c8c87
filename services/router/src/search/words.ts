import type { Event } from '@outerloop/core';

const plain = (text: string): string => text.normalize('NFKC').toLowerCase();

/** The names and values in data, as they were written and not as JSON escapes them. */
function flat(value: unknown): string {
  if (typeof value !== 'object' || value === null) return String(value ?? '');
  if (Array.isArray(value)) return value.map(flat).join('\n');
  let text = '';
  for (const name in value) text += `${name}\n${flat(value[name as keyof typeof value])}\n`;
  return text;
}

/** The thread's id, or its start, that a search consists of. A request's id stands for its thread's. */
export const idIn = (search = ''): string | undefined =>
  /^[\da-f]{6,24}$|^[\da-f]{24}(?=-\w*$)/.exec(plain(search).trim())?.[0];

/** Judges a thread by its id and its first event. */
export type Matcher = (id: string, first: Event | undefined) => boolean;

/**
 * Passes a thread whose request has every word, or whose id starts with the only one. Words match anywhere, as Chinese
 * needs. A search with no words has no matcher.
 */
export function matcherFor(search = ''): Matcher | undefined {
  const words = plain(search).split(/\s+/).filter(Boolean);
  if (words.length === 0) return;
  const idStart = idIn(search);
  return (id, first) => {
    if (idStart && id.startsWith(idStart)) return true;
    if (first?.type !== 'user_message') return false;
    const files = first.files?.map(({ name }) => name);
    const text = plain(`${first.text}\n${flat(first.data)}\n${flat(files)}\n${first.requestedBy ?? ''}`);
    return words.every((word) => text.includes(word));
  };
}
