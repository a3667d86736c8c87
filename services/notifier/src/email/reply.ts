import { type Answer, findRequest, type Request, threadIdOf, whyNot } from '@outerloop/core';
import { isHeldBack, type Reading, readMail } from '@outerloop/replies';
import { personAt } from '../contacts.ts';
import { EMAIL, type Notifier } from '../context.ts';
import {
  answerIn,
  contextFor,
  isConfirmation,
  keyFor,
  note,
  submit,
  type Undecided,
  unlessSeen,
} from '../in/answers.ts';
import { isThanks } from '../in/work.ts';
import { codesIn, SECRET, spend, type Ticket, withoutSecrets } from '../tickets.ts';
import { sentTo } from './copies.ts';
import { addressesOf, type Mail } from './mail.ts';
import { filesOf } from './new-work.ts';
import { type Proof, proofOf } from './proof.ts';
import type { MailSettings } from './settings.ts';

/** A secret that a mail carries, and what it stands for. */
export interface Held {
  secret: string;
  ticket: Ticket;
}

const HELD_BACK =
  "A yes was held back by other text in its mail, which is in the thread's reply_noted event. " +
  'If that text is a disclaimer or a banner, list it in email.footers.';
const APPROVES = /^(?:approved?|批准)[.。!！]?$/i;

/** Takes a mail that carries the secret of a request. `held` has all of its secrets that we know, `first` among them. */
export async function takeReply(
  notifier: Notifier,
  settings: MailSettings,
  mail: Mail,
  first: Held,
  held: Held[],
): Promise<string> {
  const { config, runtime } = notifier;
  const { person, requestId = '' } = first.ticket;
  const thread = await runtime.threads.find(threadIdOf(requestId));
  const request = thread && findRequest(thread, requestId);
  if (!thread || !request) return 'its request is gone';

  const sender = personAt(config, EMAIL, mail.from ?? '');
  const own = held.filter(({ ticket }) => ticket.requestId === requestId && ticket.person === person);
  const confirmation = sender === person ? own.find(({ ticket }) => ticket.confirms)?.ticket : undefined;
  const carries = (name: string) => {
    const text = name === 'subject' ? mail.parsed.subject : mail.all(name).join(' ');
    return codesIn(SECRET, text).some((secret) => own.some((each) => each.secret === secret));
  };
  const proof = (sender && (await proofOf(settings, mail, carries))) || (confirmation && 'confirmation') || undefined;
  const context = { ...contextFor(notifier, person, request), sent: await sentTo(notifier, thread, request, person) };
  const reading = readMail({ ...mail.parsed, subject: withoutSecrets(mail.parsed.subject) }, context);
  if (reading.kind === 'ignore') return 'automatic';

  // Having been seen by a stranger, or used once, a confirmation's secret proves nothing more.
  const spendAll = () =>
    Promise.all(held.map(({ secret, ticket }) => ticket.confirms && spend(notifier, secret, ticket)));
  // A forged copy must not use up the real mail's turn, so the proof is part of the key.
  const key = keyFor(mail.identity, first.secret, proof === 'confirmation' ? undefined : proof);
  const take = async () => {
    const noteAs = async (who: string, cause: string, text?: string) => {
      await note(notifier, { key, requestId, person: who, channel: EMAIL, cause, text });
      return cause;
    };
    if (sender && sender !== person) return proof ? noteAs(sender, 'not_yours') : 'forwarded';

    const said =
      own.length < held.length
        ? { cause: 'several' as const }
        : readReply(settings, mail, reading, request, confirmation);
    const decision = 'cause' in said ? undefined : said.decision;
    const hasVoted = request.votes.some((vote) => vote.person === person);
    // "Wait, not yet" comes too late as well, and its writer must learn that.
    const isLate = sender && (decision || (proof && !isThanks(reading.text)));
    if (request.status !== 'open') return isLate ? noteAs(person, 'late') : 'settled';
    const barred = whyNot(config, thread, request, person);
    if (barred) return sender ? noteAs(person, 'forbidden', barred) : 'forwarded';
    if (hasVoted && !decision) return 'voted';
    // From another address it may be the person's alias, or a forward's reader. Only the address on file is asked.
    if (!proof || (proof === 'confirmation' && !decision)) {
      return noteAs(
        person,
        decision ? `unproven:${decision}` : 'unproven',
        'comment' in said ? said.comment : undefined,
      );
    }
    const undecided = 'cause' in said ? said : await handIn(notifier, mail, request, { person, proof, key }, said);
    if (!undecided) return 'answered';
    if (undecided.cause === 'unclear' && isHeldBack(reading, context))
      notifier.log.warn({ requestId, person }, HELD_BACK);
    return noteAs(person, undecided.cause, undecided.detail ?? reading.text);
  };
  const outcome = await unlessSeen(notifier, key, take, thread.id);
  await spendAll();
  return outcome ?? 'repeat';
}

function readReply(
  settings: MailSettings,
  mail: Mail,
  reading: Reading,
  request: Request,
  confirmation?: Ticket,
): Answer | Undecided {
  // Unless it is addressed to us, a yes was said to someone else, who may have passed it on.
  const to = addressesOf(mail.parsed.to);
  if (to.length > 0 && !to.some(settings.isOwn)) {
    return { cause: 'forward' };
  }
  const answer = answerIn(reading, request);
  const { said, comment } = confirmation ?? {};
  if ('cause' in answer) {
    const confirmed = (['approve', 'reject'] as const).find((decision) => decision === said);
    return confirmed && isConfirmation(reading) ? { decision: confirmed, comment } : answer;
  }
  if (said !== 'reject') return answer;
  if (answer.decision === 'reject') return { ...answer, comment: [comment, answer.comment].filter(Boolean).join('\n') };
  if (isConfirmation(reading)) return { decision: 'reject', comment };
  // "Yes" to "did you reject this?" must never approve.
  return answer.decision === 'approve' && !APPROVES.test(reading.text) ? { cause: 'unclear' } : answer;
}

/** Files that come with the answer to a question are given to the thread first, so that its next step has them. */
async function handIn(
  notifier: Notifier,
  mail: Mail,
  request: Request,
  { person, proof, key }: { person: string; proof: Proof; key: string },
  answer: Answer,
): Promise<Undecided | undefined> {
  const files = request.kind === 'question' ? filesOf(mail) : [];
  if (files.length > 0) {
    const text = files.map(({ name }) => name).join(', ');
    await notifier.runtime.message(threadIdOf(request.id), { kind: 'person', id: person }, { text, files, key });
  }
  return submit(notifier, request, { person, channel: EMAIL, proof }, answer);
}
