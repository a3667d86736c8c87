import { isIP } from 'node:net';
import { z } from 'zod';
import type { Channel } from '../channel.ts';
import { agentNameSchema, uniqueNames } from './agents.ts';

const language = z.enum(['en', 'zh']);
const count = z.int().positive();

/** How a person is reached. */
export const contactFields = {
  email: z.email().optional(),
  /** Their address on each channel, by the channel's name. */
  channels: z.record(z.string(), z.string().min(1)).optional(),
  /** The channel that they are asked on, unless it is urgent. Default: `email`, else the first of `channels`. */
  prefer: z.string().optional(),
  language: language.optional(),
};

const intake = z
  .strictObject({
    agent: agentNameSchema.optional(),
    outsiders: z
      .union([z.boolean(), z.strictObject({ eachPerHour: count.optional(), allPerHour: count.optional() })])
      .optional(),
    owner: z.string().min(1).optional(),
  })
  .refine(({ agent, outsiders }) => agent || !outsiders, { path: ['agent'], error: 'must be named for outsiders' });

const channelShape = z.looseObject({
  name: z
    .string()
    .regex(/^[a-z][a-z0-9-]{0,31}$/, 'must be lower-case letters, digits and hyphens')
    .refine((name) => name !== 'email', 'is taken by the built-in channel'),
  maxBytes: z.int().min(500).optional(),
  intake: z.preprocess((value) => value || undefined, intake.optional()),
  open: z.custom((value) => typeof value === 'function', 'must be a function'),
});

/** Checked, and then kept as it is: a channel may be an instance of a class. */
const channel = z.custom<Channel>().superRefine((value, context) => {
  for (const { path, message } of channelShape.safeParse(value).error?.issues ?? []) {
    context.addIssue({ code: 'custom', path, message, continue: false });
  }
});

const isNetwork = (text: string) => {
  const [address = '', bits, ...rest] = text.split('/');
  const family = isIP(address);
  if (!family || rest.length > 0) return false;
  return bits === undefined || (/^\d+$/.test(bits) && Number(bits) <= (family === 4 ? 32 : 128));
};

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat('en', { timeZone }));
  } catch {
    return false;
  }
}

const email = z.strictObject({
  /** `approvals@example.com`, or `Approvals <approvals@example.com>`. */
  from: z.string().regex(/^(?:[^<>\r\n]*<[^\s<>@]+@[^\s<>@]+>|[^\s<>@]+@[^\s<>@]+)$/, 'must be an email address'),
  /** Where replies go, if not to `from`. It must take `+tags`. */
  replyTo: z.email().optional(),
  /** Mail that these hosts hand to the SMTP listener counts as from its From. */
  trustedRelays: z
    .array(z.string().refine(isNetwork, 'must be an IP address, or a range such as 192.0.2.0/24'))
    .default([]),
  /**
   * The server that receives mail for the IMAP mailbox or the webhook, whose verdict on a sender is believed:
   * `google`, `microsoft365`, `none`, or the name with which it starts its Authentication-Results header.
   */
  receiver: z.string().min(1).optional(),
  /** The company's own domains at Google or Microsoft 365. Default: the domain of `from`. */
  internalDomains: z.array(z.string().min(1)).optional(),
  /** The DNS servers that are asked for DKIM keys, as `host` or `host:port`. Default: the system's. */
  dnsServers: z.array(z.string().min(1)).min(1).optional(),
  /** Opens `POST /v1/email/inbound`, which takes raw MIME. */
  webhookToken: z
    .string()
    .optional()
    .refine((token) => !token || token.length >= 16, 'needs at least 16 characters'),
  /** Signs in to `SMTP_URL` and `IMAP_URL` where they name a user and no password. */
  oauth2: z
    .strictObject({
      tokenUrl: z.url(),
      clientId: z.string().min(1),
      clientSecret: z.string().min(1),
      /** Without one, the client's own credentials are used. */
      refreshToken: z.string().min(1).optional(),
      scope: z.string().optional(),
    })
    .optional(),
  /** Files in PEM form, with which the SMTP listener offers STARTTLS. */
  tls: z.strictObject({ keyFile: z.string(), certFile: z.string() }).optional(),
  /** The exact disclaimers and banners that the company's mail systems add. A reply is read without them. */
  footers: z.array(z.string().regex(/[\p{L}\d]/u, 'must be the text that a mail system adds')).default([]),
  /** Addresses at which a new mail starts a thread. People may always write to `from`. */
  intake: z.record(z.email(), intake).default({}),
  maxBytes: count.default(40 * 1024 * 1024),
});

/** The parts of the config that the notifier reads. */
export const notifierFields = {
  email: email.optional(),
  channels: z.array(channel).superRefine(uniqueNames).default([]),
  notifications: z
    .strictObject({
      /** For people who name none. */
      language: language.default('en'),
      /** The zone in which messages state times, such as `Asia/Shanghai`. */
      timeZone: z.string().refine(isTimeZone, 'must be a time zone, such as Europe/Berlin').optional(),
      /** Past `after` requests to one person within `withinMs`, further ones are listed in a digest every `everyMs`. */
      digest: z
        .strictObject({
          after: count.default(200),
          withinMs: count.default(180_000),
          everyMs: count.default(60_000),
        })
        .prefault({}),
    })
    .prefault({}),
};

type Contact = { email?: string | undefined; channels?: Record<string, string> | undefined };

/** True when the notifier has some way to reach this person. */
export const isReachable = ({ email, channels = {} }: Contact): boolean =>
  email !== undefined || Object.keys(channels).length > 0;
