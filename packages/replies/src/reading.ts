/** What the caller knows about the exchange. Each part is optional, and makes the reading more exact. */
export interface Context {
  /** What the person is called, so that their signature is known for one. The From name is added to these. */
  names?: readonly string[] | undefined;
  address?: string | undefined;
  /** The request's title. A yes may repeat its version, environment or amount, and no other. */
  title?: string | undefined;
  /** The mails that they may be quoting. With these, anything typed inside the quote is found. */
  sent?: readonly SentMail[] | undefined;
  /** The exact texts that the company's mail systems add to a mail. */
  footers?: readonly string[] | undefined;
  /** Lets a yes carry free text after "Reason:", for a request that cannot be approved without one. */
  needsReason?: boolean | undefined;
}

export interface SentMail {
  subject?: string | undefined;
  text?: string | undefined;
  html?: string | undefined;
}

export type UnclearCause =
  | 'empty'
  | 'forward'
  | 'question'
  | 'condition'
  /** It names a version, an environment or an amount that the request does not. */
  | 'change'
  /** It says both yes and no, or the mail's parts differ. */
  | 'conflict'
  | 'unrecognized';

export type Machine = 'bounce' | 'auto_reply' | 'receipt' | 'reaction' | 'list' | 'ticket';

export interface Bounce {
  /** In lower case. Empty if the notice does not say. */
  recipients: string[];
  /** False while the server is still trying. */
  permanent: boolean;
}

export type Verdict =
  { kind: 'approve'; reason?: string } | { kind: 'reject'; reason?: string } | { kind: 'unclear'; cause: UnclearCause };

export type Reading = (Verdict | { kind: 'ignore'; cause: Machine; bounce?: Bounce }) & {
  /** What the person wrote, without quotes, banners, disclaimers or signature. */
  text: string;
};

export type Outcome = 'happened' | 'retry' | 'abandon';
