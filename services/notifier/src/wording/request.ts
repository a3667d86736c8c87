import { clip, findAction, type Request, rolesOf, type Thread } from '@outerloop/core';
import type { ChannelButton, ChannelMessage } from '@outerloop/sdk';
import { nameOf } from '../contacts.ts';
import type { Wording } from './en.ts';
import { type Reader, timeFor, WORDING } from './reader.ts';
import { exactly, oneLine, visible } from './text.ts';

export type Section = ChannelMessage['sections'][number];
/** A message before it has a key. */
export type Content = Omit<ChannelMessage, 'key'>;

export const present = (sections: (Section | false | '' | undefined)[]): Section[] =>
  sections.filter((section) => typeof section === 'object');

export const quoted = (label: string, text: string | undefined, max = 2_000): Section | undefined =>
  text ? { label, text: visible(clip(text, max)), style: 'quote' } : undefined;

/** The start of any message about a request. */
export const aboutRequest = ({ language, words, publicUrl }: Reader, thread: Thread, request: Request) => ({
  language,
  threadId: thread.id,
  requestId: request.id,
  link: { label: words.openRequest, url: `${publicUrl}/#/requests/${request.id}` },
});

/** A tool's title, and an agent's question and choices, are shown as they were written. */
const inWords = (words: Wording, { kind, cause }: Request, text: string): string =>
  kind === 'approval' || cause === 'agent' ? text : words.system(text);

export const labelOf = (words: Wording, { cause }: Request, label: string): string =>
  cause === 'agent' ? label : words.label(label);

export const titleOf = (words: Wording, request: Request): string => oneLine(inWords(words, request, request.title));

export function requestTitle(words: Wording, request: Request): string {
  const title = words.headline(words.subject[request.kind], titleOf(words, request));
  return request.urgent ? `[${words.urgent}] ${title}` : title;
}

/** What is to be decided. No channel may cut these and still take an answer. */
export function essentials({ words }: Pick<Reader, 'words'>, request: Request, thread?: Thread): Section[] {
  const { kind, tool = '', input, pinned, title, choices } = request;
  const action = thread && kind === 'outcome_unknown' ? findAction(thread, request.actionId) : undefined;
  const options = choices
    ?.map(({ label }, index) => `${index + 1}. ${oneLine(labelOf(words, request, label))}`)
    .join('\n');
  return present([
    kind === 'approval' && { label: words.willRun(tool), text: exactly(input) || words.noArguments, style: 'code' },
    action && { label: words.wasStarted(action.tool), text: exactly(action.input) || words.noArguments, style: 'code' },
    pinned !== undefined && pinned !== null && { label: words.pinned, text: exactly(pinned), style: 'code' },
    request.overrides && { label: words.overrides, text: visible(request.overrides) },
    kind === 'question' &&
      oneLine(title, 120) !== title.trim() &&
      quoted(words.question, inWords(words, request, title)),
    options && { label: words.choices, text: options, style: 'code' },
  ]);
}

/** The same whenever it is worded, so that a reply's quote can be compared with it. */
export function requestContent(reader: Reader, thread: Thread, request: Request): Content {
  const { words, config, person = '' } = reader;
  const action = findAction(thread, request.actionId);
  const byModel = action?.by === 'model';
  const escalated = request.person !== person && !rolesOf(config, person).includes(request.role ?? '');
  const why = [words.system(request.reason ?? ''), escalated && words.escalated].filter(Boolean).join(' ');
  const { escalateAt, escalateTo, expiresAt, quorum = 1 } = request;
  const silence = [
    escalateAt && escalateTo && words.escalates(timeFor(reader, escalateAt), escalateTo),
    expiresAt ? words.expires(timeFor(reader, expiresAt)) : words.waits,
  ];
  const sections = present([
    ...essentials(reader, request, thread),
    request.kind === 'question' && byModel && { text: words.modelAsks },
    why && { label: words.why, text: visible(clip(why, 2_000)) },
    quorum > 1 && { text: words.quorum(quorum) },
    askedBy(reader, thread),
    quoted(words.goal, thread.goal, 1_000),
    ...evidence(reader, thread, request),
    byModel && quoted(words.modelSays, action.reason),
    { label: words.silence, text: silence.filter(Boolean).join(' ') },
  ]);
  return { kind: 'request', ...aboutRequest(reader, thread, request), title: requestTitle(words, request), sections };
}

export function askedBy({ words, config }: Reader, { requester: { kind, id }, requestedBy }: Thread): Section {
  const who = kind === 'outsider' ? words.outsider(id) : kind === 'person' ? nameOf(config, id) : id;
  const named = kind !== 'outsider' && requestedBy;
  return { label: words.askedBy, text: oneLine(named ? words.onBehalf(who, nameOf(config, named)) : who) };
}

/** What the tool gave as evidence, or else what the latest reads found. */
function evidence({ words }: Reader, thread: Thread, request: Request): (Section | undefined)[] {
  if (request.evidence || request.kind !== 'approval')
    return [quoted(words.evidence, inWords(words, request, request.evidence ?? ''), 20_000)];
  return thread.actions
    .filter(({ effect, result, seq }) => effect === 'read' && result !== undefined && seq < request.seq)
    .slice(-2)
    .map(({ tool, result }) => quoted(words.found(tool), typeof result === 'string' ? result : exactly(result), 600));
}

/** How to answer in writing. */
export function instructionsFor({ language }: Pick<Reader, 'language'>, request: Request, code?: string): string {
  const { how, withCode } = WORDING[language];
  const plain = request.overrides ? how.override : request.choices?.length ? how.choice : how[request.kind];
  return code ? `${plain} ${withCode(code)}` : plain;
}

/** A button's value is the request's id and a decision, or the number of a choice. */
export function buttonsFor({ language }: ChannelMessage, request: Request): ChannelButton[] {
  const { buttons, reason } = WORDING[language];
  const button = (decision: keyof typeof buttons) => ({ label: buttons[decision], value: `${request.id}:${decision}` });
  if (request.kind === 'outcome_unknown') {
    return [button('happened'), { ...button('retry'), style: 'danger' }, button('abandon')];
  }
  if (request.kind === 'question') {
    return (request.choices ?? []).map(({ label }, at) => ({
      label: oneLine(labelOf(WORDING[language], request, label)),
      value: `${request.id}:${at + 1}`,
    }));
  }
  return [
    { ...button('approve'), style: 'primary', asks: request.overrides ? { label: reason, required: true } : undefined },
    { ...button('reject'), style: 'danger', asks: { label: reason, required: false } },
  ];
}
