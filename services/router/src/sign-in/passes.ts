import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { DAY_MS, MINUTE_MS } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import type { Host } from '@outerloop/service';

type Keeper = Pick<Host, 'config' | 'settings' | 'store'>;

/** `dev` is the link that `outerloop dev` prints. */
export type Proof = 'token' | 'link' | 'dev';

export interface Holder {
  person: string;
  proof: Proof;
}

export const LIFETIME_MS = { link: 15 * MINUTE_MS, session: 7 * DAY_MS };

/**
 * The secrets that stand for a person: one-time links, or sessions. Redis knows a pass only by its hash, and signs
 * nothing, so its data can neither reveal nor forge one. A pass dies with the token or the addresses that proved it.
 */
export class Passes {
  constructor(
    readonly host: Keeper,
    readonly kind: keyof typeof LIFETIME_MS,
  ) {}

  async issue(holder: Holder): Promise<string> {
    const nonce = randomBytes(16).toString('hex');
    const pass = nonce + this.#sign(this.host.settings.secrets[0] ?? '', nonce, holder);
    // A developer may come back to the printed link hours later.
    const lifetimeMs = LIFETIME_MS[holder.proof === 'dev' ? 'session' : this.kind];
    await this.host.store.records.set(this.#key(pass), JSON.stringify(holder), lifetimeMs);
    return pass;
  }

  async holderOf(pass: string): Promise<Holder | undefined> {
    if (!/^[\da-f]{64}$/.test(pass)) return;
    const kept = await this.host.store.records.get(this.#key(pass));
    const holder: Holder | undefined = kept ? JSON.parse(kept) : undefined;
    if (!holder || !Object.hasOwn(this.host.config.people, holder.person)) return;
    const signed = (secret: string) =>
      timingSafeEqual(Buffer.from(pass.slice(32)), Buffer.from(this.#sign(secret, pass.slice(0, 32), holder)));
    return this.host.settings.secrets.some(signed) ? holder : undefined;
  }

  /** Ends a pass. Of all who try at once, one gets its holder. */
  async useUp(pass: string): Promise<Holder | undefined> {
    const holder = await this.holderOf(pass);
    return holder && (await this.host.store.records.swap(this.#key(pass), JSON.stringify(holder), null))
      ? holder
      : undefined;
  }

  #key(pass: string): string {
    return `sign-in:${this.kind}:${sha256(pass)}`;
  }

  #sign(secret: string, nonce: string, { person, proof }: Holder): string {
    const { token, email, channels } = this.host.config.people[person] ?? {};
    const signed = [this.kind, nonce, person, proof, proof === 'token' ? token : [email, channels]];
    return createHmac('sha256', secret).update(JSON.stringify(signed)).digest('hex').slice(0, 32);
  }
}

/** The secret is in the fragment, which a browser sends to no server, and only a POST uses it up. */
export async function linkFor(host: Keeper, holder: Holder, next?: string): Promise<string> {
  const pass = await new Passes(host, 'link').issue(holder);
  return `${host.settings.publicUrl}/#/sign-in/${pass}${next ?? ''}`;
}

/** A link that signs this person in to the console, for whoever runs the process. */
export const signInLink = (host: Keeper, person: string): Promise<string> => linkFor(host, { person, proof: 'dev' });
