import { DAY_MS, type Json, type Request, type Thread } from '@outerloop/core';
import type { ChannelMessage, Sent } from '@outerloop/sdk';
import type { Host } from '@outerloop/service';

export const EMAIL = 'email';

/** Where one reader is reached on one channel. */
export interface Route {
  channel: string;
  address: string;
  /** The channel's own handle on a conversation to go on in. */
  conversation?: Json;
}

/** A message for one reader. The carrier adds how to answer, since that depends on the channel. */
export interface Letter {
  message: ChannelMessage;
  /** Absent for an outsider. */
  person?: string | undefined;
  thread?: Thread | undefined;
  /** The request in whose conversation it belongs. */
  request?: Request | undefined;
  /** It asks for an answer to `request`. */
  asks?: boolean | undefined;
  /** An answer to it proves the person. It says what an unproven reply said in their name. */
  confirms?: { said: string | undefined; comment: string | undefined } | undefined;
  /** What a digest lists. */
  entries?: { title: string; url: string; request?: Request | undefined }[] | undefined;
}

/** Email, or one chat channel, on the way out. */
export interface Carrier {
  /** Why nothing can be sent until the settings change. */
  unconfigured?: string | undefined;
  send(route: Route, letter: Letter): Promise<Sent | undefined>;
  update?: ((ref: Json, message: ChannelMessage) => Promise<void>) | undefined;
}

/** What the notifier's parts stand on. */
export interface Notifier extends Host {
  carriers: Map<string, Carrier>;
}

/** How long a reply code, or a conversation's link to its thread, outlives the last message that used it. */
export const KEPT_MS = 400 * DAY_MS;
