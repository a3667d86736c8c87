import { clip, type Event, isEffect, type Request, type Thread, type Vote } from '@outerloop/core';
import { nameOf } from '../contacts.ts';
import type { Letter } from '../context.ts';
import type { Wording } from './en.ts';
import type { Reader } from './reader.ts';
import {
  aboutRequest,
  askedBy,
  type Content,
  essentials,
  present,
  quoted,
  requestContent,
  titleOf,
} from './request.ts';
import { oneLine, visible } from './text.ts';

/** Why a reply decided nothing, as `reply_noted` records it. */
export type Cause = keyof Wording['unclear'] | 'late' | 'unproven' | 'bounce';

export const threadUrl = ({ publicUrl }: Reader, thread: Thread): string => `${publicUrl}/#/threads/${thread.id}`;

export function reminderContent(reader: Reader, thread: Thread, request: Request): Content {
  const { words } = reader;
  const title = words.headline(words.reminder, titleOf(words, request));
  return { ...requestContent(reader, thread, request), kind: 'reminder', title };
}

function statusOf({ words, config }: Reader, { status, votes }: Request): string {
  const deciders = status === 'approved' ? votes : votes.slice(-1);
  // A request that is still open refuses an answer as late only when its time is up.
  const describe = words.status[status === 'open' ? 'expired' : status];
  return describe(deciders.map(({ person }) => nameOf(config, person)).join(words.and));
}

export function receiptContent(reader: Reader, thread: Thread, request: Request, vote: Vote): Content {
  const { words } = reader;
  const more = vote.decision === 'approve' && request.status === 'open' && (request.quorum ?? 1) - request.votes.length;
  const title = [words.receipt[vote.decision], more && words.stillNeeds(more)].filter(Boolean).join(' ');
  return {
    kind: 'receipt',
    ...aboutRequest(reader, thread, request),
    title,
    sections: [{ text: titleOf(words, request) }],
  };
}

/** Also replaces the request's card, so it repeats what was decided. */
export function settledContent(reader: Reader, thread: Thread, request: Request): Content {
  const { words } = reader;
  const said = request.kind === 'question' || !request.votes.length ? undefined : request.votes.at(-1)?.comment;
  return {
    kind: 'settled',
    ...aboutRequest(reader, thread, request),
    title: words.headline(statusOf(reader, request), titleOf(words, request)),
    sections: present([
      { text: words.nothingToDo },
      quoted(words.reason, said),
      ...essentials(reader, request, thread),
    ]),
  };
}

export function whyUndecided(reader: Reader, request: Request, cause: string, detail?: string): string {
  const { words } = reader;
  if (cause === 'late') return words.late(statusOf(reader, request));
  const text = words.unclear[cause as keyof Wording['unclear']] ?? words.unclear.unclear;
  return detail && (cause === 'invalid' || cause === 'forbidden') ? `${text} (${oneLine(words.barred(detail))})` : text;
}

/** Never repeats the person's words, which their next reply would quote. */
export function undecidedContent(
  reader: Reader,
  thread: Thread,
  request: Request,
  note: Event<'reply_noted'>,
): Content {
  const { words } = reader;
  return {
    kind: 'receipt',
    ...aboutRequest(reader, thread, request),
    title: words.headline(
      note.cause === 'late' ? statusOf(reader, request) : words.notDecided,
      titleOf(words, request),
    ),
    sections: [{ text: whyUndecided(reader, request, note.cause, note.text) }],
  };
}

export function confirmationContent(
  reader: Reader,
  thread: Thread,
  request: Request,
  { said, comment }: NonNullable<Letter['confirms']>,
): Content {
  const { words } = reader;
  const content = requestContent(reader, thread, request);
  const word = words.buttons[said as keyof Wording['buttons']];
  const title = words.headline(words.confirm, titleOf(words, request));
  return {
    ...content,
    title,
    sections: present([{ text: words.unproven(word) }, quoted(words.reason, comment), ...content.sections]),
  };
}

/** An outsider gets the summary alone: not the link, the effects or why it failed or was refused. */
export function resultContent(reader: Reader, thread: Thread, end: NonNullable<Thread['end']>): Content {
  const { words, language, person } = reader;
  const { phase, result, failure } = end;
  const summary = visible(clip(result.summary, 20_000));
  const common = { kind: 'result', language, threadId: thread.id } as const;
  if (!person) {
    const text = phase === 'done' && !result.refused ? summary : words.sorry;
    return { ...common, title: oneLine(thread.goal, 80), sections: [{ text }] };
  }
  const effects = thread.actions.filter((action) => isEffect(action) && (action.attempts > 0 || action.approval));
  const handedOff = thread.actions.flatMap(({ childEffects = [] }) => childEffects);
  const lines = [
    ...effects.map(({ tool, approval, outcome }) => `${oneLine(approval?.title ?? tool)}: ${words.outcome[outcome]}`),
    ...handedOff.map(
      ({ tool, input, unsure }) =>
        `${oneLine(`${tool} ${JSON.stringify(input)}`)}: ${words.outcome[unsure ? 'unknown' : 'succeeded']}`,
    ),
  ];
  const byModel = phase === 'done' && thread.actions.at(-1)?.by === 'model';
  const allWell = effects.every(({ outcome }) => outcome === 'succeeded') && !handedOff.some(({ unsure }) => unsure);
  const label = result.refused ? words.refused : phase === 'done' && !allWell ? words.finished : words.ended[phase];
  const sections = present([
    byModel ? quoted(words.modelSummary, result.summary, 20_000) : { label: words.result, text: summary },
    { label: words.effects, text: lines.join('\n') || words.noEffects },
    failure?.evidence !== result.summary && quoted(words.cause, failure?.evidence),
    failure && askedBy(reader, thread),
  ]);
  const link = { label: words.openThread, url: threadUrl(reader, thread) };
  return { ...common, title: words.headline(label, oneLine(thread.goal, 80)), sections, link };
}

export function stuckContent(reader: Reader, thread: Thread, request: Request, able: number): Content {
  const { words } = reader;
  const who = request.role ? words.role(request.role) : (request.person ?? '');
  return {
    kind: 'notice',
    ...aboutRequest(reader, thread, request),
    title: words.headline(words.stuck, titleOf(words, request)),
    sections: [{ text: words.stuckWhy(who, request.quorum ?? 1, able) }, askedBy(reader, thread)],
  };
}

/** A request that has not reached someone on a channel. */
export type Miss = Pick<Event<'notification_failed'>, 'to' | 'channel' | 'reason' | 'at'>;

export function undeliveredContent(
  reader: Reader,
  thread: Thread,
  request: Request,
  { to = '', channel, reason }: Miss,
  kind: 'undelivered' | 'delayed',
): Content {
  const { words, config } = reader;
  return {
    kind: 'notice',
    ...aboutRequest(reader, thread, request),
    title: words.headline(words.undelivered, titleOf(words, request)),
    sections: present([
      { text: words.undeliveredTo(nameOf(config, to), channel) },
      kind === 'delayed' && { text: words.stillTried },
      quoted(words.cause, reason),
    ]),
  };
}
