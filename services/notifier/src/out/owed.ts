import {
  type Event,
  holdersOf,
  type Json,
  openRequest,
  type Request,
  type Thread,
  whoMayAnswer,
} from '@outerloop/core';
import { NOTIFIER } from '@outerloop/runtime';
import type { Host } from '@outerloop/service';
import { ownersAndAdmins, requestersOf, routesOf } from '../contacts.ts';
import { EMAIL, type Letter, type Route } from '../context.ts';
import * as news from '../wording/news.ts';
import { type Reader, readerFor } from '../wording/reader.ts';
import { type Content, requestContent } from '../wording/request.ts';
import { Ledger, requestKey } from './ledger.ts';

/** A message that a thread's log calls for. */
export interface Owed extends Pick<Letter, 'person' | 'request' | 'asks' | 'confirms'> {
  key: string;
  /** The first that works takes it. With `everywhere`, each does. */
  routes: (Route & { ref?: Json })[];
  everywhere?: boolean | undefined;
  /** When it fell due. */
  since: number;
  /** In a flood it may be listed in a digest. */
  digest?: boolean | undefined;
  /** Replaces the request's card where the channel can. `only`: and is not sent where it cannot. */
  replaces?: 'card' | 'only' | undefined;
  word(reader: Reader): Content;
}

export function letterOf(host: Host, thread: Thread, { key, person, request, asks, confirms, word }: Owed): Letter {
  const message = { key: `${thread.id}:${key}`, ...word(readerFor(host, person, thread.goal)) };
  return { message, person, thread, request, asks, confirms };
}

/** Causes of `reply_noted` after which the person can simply answer again. */
const TRY_AGAIN = new Set(['unclear', 'forward', 'several', 'needs_reason', 'invalid']);

/** Works out, from the log and today's config alone, every message that a thread calls for, sent or not. */
export class Post {
  readonly ledger: Ledger;
  readonly #config: Host['config'];
  readonly #requests: Request[];

  constructor(
    config: Host['config'],
    readonly thread: Thread,
    readonly owner: string,
  ) {
    this.ledger = new Ledger(thread);
    this.#config = config;
    this.#requests = thread.requests.filter(({ seq }) => seq > (thread.fork?.seq ?? 0));
  }

  /** In the order in which each reader should get them. */
  all(): Owed[] {
    const open = openRequest(this.thread);
    const about = this.#requests.flatMap((request) => this.#about(request));
    return [...about, ...(open ? this.#reports(open) : []), ...this.#results()];
  }

  #about(request: Request): Owed[] {
    const isOpen = request.status === 'open';
    return [
      ...(isOpen ? this.#asking(request) : []),
      ...this.#receipts(request),
      ...(isOpen ? [] : this.#settled(request)),
      ...this.#notes(request),
    ];
  }

  /** The deliveries of a request that failed for good. */
  failures(request: Request) {
    return Object.keys(this.#config.people).flatMap((person) => this.ledger.failed(requestKey(request, person)));
  }

  /** How many people could still answer: a person with no address uses the API. */
  able(request: Request): number {
    return whoMayAnswer(this.#config, this.thread, request).length;
  }

  /** The conversation that the thread came from. */
  get #origin(): Route | undefined {
    const { replyLane, replyTo } = this.thread.source;
    return replyLane === NOTIFIER ? replyTo : undefined;
  }

  /** Where a person got a request as a message of its own, with the conversation that it began. */
  #askedOn(request: Request, person: string): Owed['routes'] {
    return routesOf(this.#config, person).flatMap((route) => {
      const entry = this.ledger.on(requestKey(request, person), route.channel);
      return entry?.type === 'notification_sent' && !entry.ref?.digest ? { ...route, ...entry.ref } : [];
    });
  }

  #conversationOn(request: Request, person: string, channel: string): Owed['routes'] {
    const routes = [...this.#askedOn(request, person), ...routesOf(this.#config, person)];
    return routes.filter((route) => route.channel === channel).slice(0, 1);
  }

  #asking(request: Request): Owed[] {
    const { thread } = this;
    const reminded = thread.events.findLastIndex((event) => event.type === 'request_reminded');
    const reminder = request.reminded ? thread.events[reminded] : undefined;
    const waitingFor = whoMayAnswer(this.#config, thread, request).filter(
      (person) => !request.votes.some((vote) => vote.person === person),
    );
    return waitingFor.flatMap((person) => {
      const key = requestKey(request, person);
      // A question for whoever started the thread is put where they spoke.
      const origin = request.person === person && thread.requester.id === person ? this.#origin : undefined;
      const others = routesOf(this.#config, person).filter(({ channel }) => channel !== origin?.channel);
      const routes = origin ? [origin, ...others] : others;
      const common = { person, request, asks: true, everywhere: request.urgent, digest: !request.urgent && !origin };
      const word: Owed['word'] = (reader) => requestContent(reader, thread, request);
      const asking: Owed = { ...common, key, routes, since: request.openedAt, word };
      if (!reminder || !this.ledger.sent(key).some(({ seq }) => seq <= reminded)) return [asking];
      const asked = this.#askedOn(request, person);
      const again: Owed = {
        ...common,
        key: `reminder:${request.id}:${person}`,
        routes: asked.length > 0 ? asked : routes,
        since: reminder.at,
        word: (reader) => news.reminderContent(reader, thread, request),
      };
      return [asking, again];
    });
  }

  /** An answer that came through the API is acknowledged where the request was sent. */
  #receipts(request: Request): Owed[] {
    return request.votes.map((vote, index) => {
      const here = this.#conversationOn(request, vote.person, vote.channel);
      return {
        key: `receipt:${request.id}:${index}`,
        person: vote.person,
        request,
        routes: here.length > 0 ? here : this.#askedOn(request, vote.person),
        since: vote.at,
        word: (reader) => news.receiptContent(reader, this.thread, request, vote),
      };
    });
  }

  #settled(request: Request): Owed[] {
    const last = request.votes.at(-1);
    const decider = request.status === 'expired' || request.status === 'withdrawn' ? undefined : last?.person;
    return Object.keys(this.#config.people).flatMap((person) => {
      const routes = this.#askedOn(request, person);
      if (routes.length === 0) return [];
      // An earlier approver of a quorum hears of it with the outcome.
      const knows =
        person === decider || (request.status === 'approved' && request.votes.some((vote) => vote.person === person));
      return {
        key: `settled:${request.id}:${person}`,
        person,
        request,
        routes,
        everywhere: true,
        replaces: knows ? 'only' : 'card',
        since: last?.at ?? this.thread.events.at(-1)?.at ?? request.openedAt,
        word: (reader) => news.settledContent(reader, this.thread, request),
      };
    });
  }

  /** Answers to mails that decided nothing. A chat channel has shown its own at once. */
  #notes(request: Request): Owed[] {
    const { thread } = this;
    const notes = thread.events
      .slice(request.seq)
      .filter((event): event is Event<'reply_noted'> => event.type === 'reply_noted' && event.requestId === request.id);
    return notes.flatMap((note): Owed | [] => {
      const { person, channel } = note;
      const [cause = '', said] = note.cause.split(':');
      const asks = cause === 'unproven' || TRY_AGAIN.has(cause);
      if (channel !== EMAIL || cause === 'bounce' || (asks && request.status !== 'open')) return [];
      const routes = this.#conversationOn(request, person, EMAIL);
      const common = { key: `note:${note.key}`, person, request, routes, since: note.at, asks };
      if (cause !== 'unproven')
        return { ...common, word: (reader) => news.undecidedContent(reader, thread, request, note) };
      const confirms = { said, comment: said === 'reject' ? note.text : undefined };
      return { ...common, confirms, word: (reader) => news.confirmationContent(reader, thread, request, confirms) };
    });
  }

  /** Tells the owner and the admins of a request that too few can answer, or that did not arrive. */
  #reports(request: Request): Owed[] {
    const { thread } = this;
    const able = this.able(request);
    const undelivered = this.failures(request).flatMap((miss) => this.reportsOf(request, miss, 'undelivered'));
    if (able >= (request.quorum ?? 1)) return undelivered;
    const stuck = ownersAndAdmins(this.#config, this.owner).map(
      (person): Owed => ({
        key: `stuck:${request.id}:${person}`,
        person,
        routes: routesOf(this.#config, person),
        digest: true,
        since: request.openedAt,
        word: (reader) => news.stuckContent(reader, thread, request, able),
      }),
    );
    return [...undelivered, ...stuck];
  }

  /**
   * Tells the owner and the admins that someone has not got a request. Where none of them can be told, as when the
   * only admin is the one, it tells the others who may answer, and whoever asked for the work.
   */
  reportsOf(request: Request, miss: news.Miss, kind: 'undelivered' | 'delayed', isUsable = (_: Route) => true): Owed[] {
    const { thread } = this;
    const config = this.#config;
    const routesTo = (person: string) => routesOf(config, person).filter(isUsable);
    const canBeTold = (person: string) =>
      person !== miss.to && routesTo(person).some(({ channel }) => !this.#hasFailed(request, person, miss, channel));
    const first = ownersAndAdmins(config, this.owner).filter(canBeTold);
    const others = () => new Set([...whoMayAnswer(config, thread, request), ...requestersOf(config, thread)]);
    return (first.length > 0 ? first : [...others()].filter(canBeTold)).map((person) => ({
      key: `${kind}:${request.id}:${miss.to}:${person}`,
      person,
      routes: routesTo(person),
      digest: true,
      since: miss.at,
      word: (reader) => news.undeliveredContent(reader, thread, request, miss, kind),
    }));
  }

  /** True if the request, or the report of this miss, has failed for good on a person's channel. */
  #hasFailed(request: Request, person: string, { to }: news.Miss, channel: string): boolean {
    const reports = ['undelivered', 'delayed'].map((kind) => `${kind}:${request.id}:${to}:${person}`);
    return [requestKey(request, person), ...reports].some(
      (key) => this.ledger.on(key, channel)?.type === 'notification_failed',
    );
  }

  /** One for each reader: in the conversation that the thread came from, else that of their last answer. */
  #results(): Owed[] {
    const { thread } = this;
    const { end, parent, requester, source } = thread;
    if (!end) return [];
    const readers = new Map<string | undefined, Pick<Owed, 'routes' | 'request' | 'digest'>>();
    const ownerHears = end.phase === 'failed' && (source.owner || requester.kind !== 'person');
    const told = parent
      ? []
      : [...requestersOf(this.#config, thread), ...(ownerHears ? holdersOf(this.#config, this.owner) : [])];
    for (const person of told) readers.set(person, { routes: routesOf(this.#config, person), digest: true });
    for (const request of this.#requests) {
      for (const { person, channel } of request.votes) {
        const routes = [...this.#conversationOn(request, person, channel), ...this.#askedOn(request, person)];
        const isNews = !parent || !requestersOf(this.#config, thread).includes(person);
        if (routes.length > 0 && isNews) readers.set(person, { routes, request });
      }
    }
    const origin = this.#origin;
    const isSilent = requester.kind === 'outsider' && end.result.silent === true;
    if (origin && !isSilent) readers.set(requester.kind === 'person' ? requester.id : undefined, { routes: [origin] });
    return [...readers].map(([person, where]) => ({
      ...where,
      key: `result:${person ?? ''}`,
      person,
      since: end.at,
      word: (reader) => news.resultContent(reader, thread, end),
    }));
  }
}
