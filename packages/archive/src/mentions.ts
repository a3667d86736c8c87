import { type Directory, type Event, isNamed, type Json } from '@outerloop/core';

export const ERASED = '[erased]';

/** The fields of an event that say who it is from or to, those that are then blanked, and those that are dropped. */
const WHO = ['actor', 'person', 'to'];
const BLANKED = [...WHO, 'key', 'text', 'comment', 'reason'];
const DROPPED = ['data', 'files', 'ref'];

/** At any depth of an event, the fields that name people, and those that hold sentences of the product's or an agent's. */
const PEOPLE = /^(approvedBy|confirmedBy|requestedBy|requester|holder|claimants?|reporter|exclude|barred)$/;
const SENTENCES = /^(summary|reason|why|error|evidence|title|notice|preview|key|next|doneWhen|fallback)$/;
/** How the product says that someone did something, as in a deploy history or a lock's notice. */
const DID = '(?:cancelled|stopped|rejected|approved|asked|locked) by (?:\\S+ and )*';
/** Shorter words, such as "yes", are taken for a person's only straight after their name. */
const TELLING_WORDS = 12;

const anyOf = (texts: string[]) =>
  texts
    .toSorted((a, b) => b.length - a.length)
    .map((text) => text.replace(/[.*+?^${}()|[\]\\]/g, '\\$&'))
    .join('|') || '(?!)';
/** "lead" is not in "leader" or in "lead-time". Chinese puts no space around a name. */
const whole = (source: string) => `(?<![\\p{sc=Latin}\\d_]|\\w[.@-])(?:${source})(?![\\p{sc=Latin}\\d_]|[.@-]\\w)`;

/** Where one person appears in threads that are not their own. */
export class Mentions {
  /** Their id, address and full name, in lower case. */
  readonly names: string[];
  /** An id may be an ordinary word, so alone it counts only in threads that the person is known to be in. */
  readonly #surely: RegExp;

  constructor(directory: Directory, given: string | undefined) {
    const known = Object.entries(directory.people).filter(([id]) => given && isNamed(directory, id, [given]));
    const all = [given ?? '', ...known.flatMap(([id, { email = id, name = id }]) => [id, email, name])];
    this.names = [...new Set(all.map((name) => name.trim().toLowerCase()))].filter(Boolean);
    const isId = (name: string) => known.some(([id]) => id === name);
    const distinct = this.names.filter((name) => /[@\s]/.test(name) || (/\p{sc=Han}/u.test(name) && !isId(name)));
    this.#surely = new RegExp(`${whole(anyOf(distinct))}|${DID}${whole(anyOf(this.names))}`, 'iu');
  }

  readonly isThem = (name: unknown): boolean =>
    typeof name === 'string' && this.names.includes(name.toLowerCase().replace(/^(person|outsider):/, ''));

  /** Whether an event, or a tool's result, is from them, to them or about them. */
  areIn(value: Json): boolean {
    let found = this.#isTheirs(value);
    mapTexts(value, (text, field) => {
      found ||= PEOPLE.test(field) ? this.isThem(text) : SENTENCES.test(field) && this.#surely.test(text);
      return text;
    });
    return found;
  }

  /** What they wrote in these events, which later sentences may quote. */
  wordsIn(events: readonly Event[]): string[] {
    return events
      .filter((event) => this.isThem(event.actor))
      .flatMap(({ comment, text, reason, result }: Json) => [comment, text, reason, result?.summary])
      .filter((words) => typeof words === 'string')
      .map((words) => words.replace(/^Cancelled by .*?(: |\.$)/, ''))
      .filter(Boolean);
  }

  /** Takes their names, and these words of theirs, out of an event or a tool's result. */
  remover(words: string[]): <T>(value: T) => T {
    const telling = words.filter(({ length }) => length >= TELLING_WORDS);
    const short = [ERASED, ...words.filter(({ length }) => length < TELLING_WORDS)];
    const names = new RegExp(`${whole(anyOf(this.names))}(?:[:：] ?(?:${anyOf(short)}))?`, 'giu');
    return (value) =>
      mapTexts(value, (text, field) => {
        if (PEOPLE.test(field)) return this.isThem(text) ? ERASED : text;
        if (!SENTENCES.test(field)) return text;
        return telling.reduce(withoutQuotes, text).replace(names, ERASED);
      });
  }

  /** That someone answered stays in the log. Who it was, and what they wrote, do not. */
  blanked(event: Event): Event {
    if (!this.#isTheirs(event)) return event;
    const kept = Object.entries(event).filter(([name]) => !DROPPED.includes(name));
    // A quorum counts distinct people, so the blank differs from event to event.
    return Object.fromEntries(
      kept.map(([name, value]) => [name, BLANKED.includes(name) ? `[erased ${event.id}]` : value]),
    ) as Event;
  }

  #isTheirs(value: Json): boolean {
    return WHO.some((name) => this.isThem(value?.[name]));
  }
}

/** A long quotation may have been clipped. */
function withoutQuotes(text: string, said: string): string {
  const start = said.slice(0, TELLING_WORDS);
  const erase = (part: string) => {
    const at = part.indexOf(start);
    return at >= 0 && said.startsWith(part.slice(at, -1)) && part.endsWith('…') ? part.slice(0, at) + ERASED : part;
  };
  return text
    .replaceAll(said, ERASED)
    .split(/(?<=…)/)
    .map(erase)
    .join('');
}

/** A copy with each text changed. `field` names the nearest property; a requester's `id` counts as the requester. */
function mapTexts(value: Json, change: (text: string, field: string) => string, field = ''): Json {
  if (typeof value === 'string') return change(value, field);
  if (Array.isArray(value)) return value.map((item) => mapTexts(item, change, field));
  if (typeof value !== 'object' || value === null) return value;
  const inner = (name: string) => (field === 'requester' && name === 'id' && value.kind !== 'system' ? field : name);
  return Object.fromEntries(Object.entries(value).map(([name, item]) => [name, mapTexts(item, change, inner(name))]));
}
