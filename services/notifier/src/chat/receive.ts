import {
  type Answer,
  findRequest,
  HOUR_MS,
  openRequest,
  type Principal,
  Refusal,
  type Request,
  threadIdOf,
  whyNot,
} from '@outerloop/core';
import { isThreadId } from '@outerloop/event-store';
import { readText } from '@outerloop/replies';
import type { Channel, Inbound, Received } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';
import { personAt } from '../contacts.ts';
import { answerIn, contextFor, keyFor, note, submit, type Undecided, unlessSeen } from '../in/answers.ts';
import { isMereAnswer, TooMany, takeWork, threadOf } from '../in/work.ts';
import { requestKey } from '../out/ledger.ts';
import { codesIn, lookUp, SHORT_CODE } from '../tickets.ts';
import { whyUndecided } from '../wording/news.ts';
import { type Reader, readerFor } from '../wording/reader.ts';
import { instructionsFor } from '../wording/request.ts';
import { askedKey } from './carrier.ts';

type Message = Extract<Inbound, { type: 'message' }>;

/** A phone number can be forged, and then only the code stands in the way. */
const WRONG_CODES_PER_HOUR = 10;
const IGNORED: Received = { outcome: 'ignored' };

/** Takes a click or a message whose sender the channel has verified. */
export async function receiveChat(host: Host, channel: Channel, inbound: Inbound): Promise<Received> {
  const reception = new Reception(host, channel, inbound);
  const take = () =>
    inbound.type === 'click' ? reception.click(inbound.value, inbound.text) : reception.message(inbound);
  return (await unlessSeen(host, reception.key, take)) ?? IGNORED;
}

class Reception {
  readonly key: string;
  readonly #person: string | undefined;
  readonly #reader: Reader;

  constructor(
    readonly host: Host,
    readonly channel: Channel,
    readonly inbound: Inbound,
  ) {
    this.key = keyFor(channel.name, inbound.from, inbound.id);
    this.#person = personAt(host.config, channel.name, inbound.from);
    this.#reader = readerFor(host, this.#person, inbound.text);
  }

  click(value: string, comment: string | undefined): Promise<Received> {
    const [requestId = '', decision = ''] = value.split(':');
    return this.#answer(requestId, (request) => {
      const choice = request.choices?.[Number(decision) - 1];
      if (choice) return { decision: 'answer', text: choice.value };
      const known = (['approve', 'reject', 'happened', 'retry', 'abandon'] as const).find((each) => each === decision);
      return known ? { decision: known, comment: comment?.slice(0, 10_000) } : { cause: 'unclear' };
    });
  }

  async message(message: Message): Promise<Received> {
    const { host, channel } = this;
    const { words } = this.#reader;
    const from: Principal = this.#person
      ? { kind: 'person', id: this.#person }
      : { kind: 'outsider', id: `${channel.name}:${message.from}` };

    const coded = await this.#byCode(message.text);
    if (coded) return coded;
    const asked = channel.threads ? await host.store.records.get(askedKey(channel, message.conversation)) : null;
    if (asked) return this.#reply(asked, message.text);
    // A question that was put in the sender's own conversation takes their next message as its answer.
    const thread = await threadOf(host, channel.name, from, [message.conversation]);
    const question = thread && openRequest(thread);
    if (question?.kind === 'question' && question.person === from.id && from.kind === 'person') {
      const key = requestKey(question, from.id);
      const wasPut = thread?.events.some((event) => event.type === 'notification_sent' && event.key === key);
      if (wasPut) {
        const files = (await message.files?.()) ?? [];
        if (thread && files.length > 0)
          await host.runtime.message(thread.id, from, { text: message.text, files, key: this.key });
        return this.#reply(question.id, message.text || files.map(({ name }) => name).join(', '));
      }
    }

    const intake = channel.intake ?? {};
    const isAllowed = intake && (this.#person || intake.outsiders);
    const bare = message.text.replace(SHORT_CODE.pattern, ' ').trim();
    const isStray =
      bare &&
      !message.files &&
      isMereAnswer(bare) &&
      (!thread || thread.end || bare !== message.text.trim() || !channel.threads);
    if (!isAllowed || isStray) {
      const isAnswer = ['approve', 'reject'].includes(readText(bare).kind);
      if (!message.addressed || (isAllowed && !(isAnswer && this.#person))) return IGNORED;
      return { outcome: 'refused', reply: this.#person ? words.noCode : words.stranger };
    }
    try {
      const outcome = await takeWork(host, {
        from,
        key: this.key,
        goal: message.text.trim(),
        followUp: message.text.trim(),
        files: message.files ?? (async () => []),
        replyTo: { channel: channel.name, address: message.from, conversation: message.conversation },
        within: [message.conversation],
        begins: message.conversation,
        mayStart: message.addressed,
        source: channel.name,
        intake,
      });
      return { outcome };
    } catch (error) {
      if (error instanceof TooMany) return { outcome: 'refused', reply: words.tooMany(error.limit) };
      if (!(error instanceof Refusal) || error.code === 'unavailable') throw error;
      return { outcome: 'refused', reply: words.headline(words.notStarted, error.message) };
    }
  }

  /** Resolves to nothing if the text holds no code of this person's. */
  async #byCode(text: string): Promise<Received | undefined> {
    const { host, channel } = this;
    const person = this.#person;
    const codes = [...new Set(codesIn(SHORT_CODE, text))];
    if (!person || channel.threads || codes.length === 0) return;
    const { words } = this.#reader;
    const misses = `wrong-codes:${channel.name}:${person}`;
    // Counted before it is looked up, so that guesses sent together gain nothing.
    if ((await host.store.records.add(misses, codes.length, HOUR_MS)) > WRONG_CODES_PER_HOUR) {
      return { outcome: 'refused', reply: words.tooMany(WRONG_CODES_PER_HOUR) };
    }
    const tickets = await Promise.all(codes.map((code) => lookUp(host, SHORT_CODE, code, person)));
    const known = codes.filter((_, index) => tickets[index]);
    if (known.length === 0) return;
    await host.store.records.add(misses, -known.length, HOUR_MS);
    if (known.length > 1) return { outcome: 'unclear', reply: words.unclear.several };
    const said = text.replace(SHORT_CODE.pattern, (code) => (code.toLowerCase() === known[0] ? ' ' : code));
    return this.#reply(tickets.find(Boolean)?.requestId ?? '', said.replace(/^[\s,，:：#]+|[\s,，:：#]+$/g, ''));
  }

  #reply(requestId: string, text: string): Promise<Received> {
    return this.#answer(
      requestId,
      (request, person) => answerIn(readText(text, contextFor(this.host, person, request)), request),
      text,
    );
  }

  async #answer(
    requestId: string,
    read: (request: Request, person: string) => Answer | Undecided,
    text?: string,
  ): Promise<Received> {
    const { host, key } = this;
    const person = this.#person;
    const { words, language } = this.#reader;
    if (!person) return { outcome: 'refused', reply: words.stranger };
    const threadId = threadIdOf(requestId);
    const find = () => (isThreadId(threadId) ? host.runtime.threads.find(threadId) : undefined);
    const thread = await find();
    const request = thread && findRequest(thread, requestId);
    if (!thread || !request) return { outcome: 'refused', reply: words.noCode };

    const answer = read(request, person);
    const channel = this.channel.name;
    const barred = whyNot(host.config, thread, request, person);
    if ('cause' in answer && request.status !== 'open') return IGNORED;
    const undecided: Undecided | undefined = barred
      ? { cause: 'forbidden', detail: barred }
      : 'cause' in answer
        ? answer
        : await submit(host, request, { person, channel, proof: 'channel' }, answer);
    if (!undecided) return { outcome: 'answered' };

    const { cause, detail } = undecided;
    await note(host, { key, requestId, person, channel, cause, text: detail ?? text });
    const latest = (cause === 'late' && findRequest((await find()) ?? thread, requestId)) || request;
    const why = whyUndecided(this.#reader, latest, cause, detail);
    if (cause === 'late' || cause === 'forbidden') return { outcome: 'refused', reply: why };
    return { outcome: 'unclear', reply: `${why} ${instructionsFor({ language }, request)}` };
  }
}
