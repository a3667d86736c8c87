import { createHmac } from 'node:crypto';
import { findRecord, tieRecord } from '@outerloop/archive';
import { threadIdOf } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';
import { KEPT_MS } from './context.ts';

/** What a reply secret or a short code stands for. */
export interface Ticket {
  person: string;
  requestId?: string | undefined;
  /** The key of the confirmation that carried it. Such a secret proves the person, and works once. */
  confirms?: string | undefined;
  /** What the unproven reply said. */
  said?: string | undefined;
  comment?: string | undefined;
}

/** A kind of code: how it is spelled, and how it is found in text. */
export interface Shape {
  pattern: RegExp;
  spell(bytes: Buffer): string;
  /** A short code is looked up among one person's. */
  personal: boolean;
}

const pick = (alphabet: string, byte: number) => alphabet[byte % alphabet.length];

export const SECRET: Shape = {
  pattern: /\bol-[a-z2-7]{24}/gi,
  spell: (bytes) =>
    `ol-${[...bytes.subarray(0, 24)].map((byte) => pick('abcdefghijklmnopqrstuvwxyz234567', byte)).join('')}`,
  personal: false,
};

/** Letters and digits take turns, so that no word is mistaken for one. None looks like another. */
export const SHORT_CODE: Shape = {
  pattern: /(?<![a-z\d])(?:[a-z][2-9]){3}(?![a-z\d])/gi,
  spell: (bytes) =>
    [...bytes.subarray(0, 6)].map((byte, at) => pick(at % 2 ? '23456789' : 'ABCDEFGHJKMNPQRSTUVWXYZ', byte)).join(''),
  personal: true,
};

export const codesIn = (shape: Shape, text: string | undefined): string[] =>
  (text?.match(shape.pattern) ?? []).map((code) => code.toLowerCase());

export const withoutSecrets = (subject = ''): string => subject.replace(SECRET.pattern, '').replace(/ ?\[\]/g, '');

const keyOf = (shape: Shape, code: string, person = '') =>
  `ticket:${sha256(`${shape.personal ? person : ''} ${code.toLowerCase()}`).slice(0, 32)}`;

/**
 * The code for a ticket: the same one each time. Redis holds only its hash, so a copy of the data answers nothing,
 * and a code that was sent still works after OUTERLOOP_SECRET has changed. `again` says that it has probably been
 * issued before, which saves a round trip.
 */
export async function issue(
  { settings, store }: Host,
  shape: Shape,
  ticket: Ticket,
  { ttlMs = KEPT_MS, again = false } = {},
): Promise<string> {
  const value = JSON.stringify(ticket);
  const key = (code: string) => keyOf(shape, code, ticket.person);
  // A confirmation must expire, and a short code must stay where it keeps a new request from getting the same one.
  const archivedWith = !ticket.confirms && !shape.personal && ticket.requestId;
  // A short code may already stand for another request, and then the next one is tried.
  for (let round = 0; ; round++) {
    const [current = '', ...older] = settings.secrets.map((secret) =>
      shape.spell(createHmac('sha256', secret).update(`reply ${shape.personal} ${round} ${value}`).digest()),
    );
    for (const code of older) if (await store.records.swap(key(code), value, value, ttlMs)) return code;
    for (const held of again ? [value, null, value] : [null, value]) {
      if (!(await store.records.swap(key(current), held, value, ttlMs))) continue;
      if (!held && archivedWith) tieRecord(store, threadIdOf(archivedWith), key(current), 'archive');
      return current;
    }
  }
}

export async function lookUp(
  { store }: Host,
  shape: Shape,
  code: string,
  person?: string,
): Promise<Ticket | undefined> {
  const key = keyOf(shape, code, person);
  // No short code is archived, and any word of an answer may look like one.
  const value = await (shape.personal ? store.records.get(key) : findRecord(store, key));
  return value ? JSON.parse(value) : undefined;
}

/** From now on a confirmation's secret names the request, and proves nobody. */
export const spend = ({ store }: Host, secret: string, { person, requestId }: Ticket): Promise<void> =>
  store.records.set(keyOf(SECRET, secret), JSON.stringify({ person, requestId }), KEPT_MS);
