import { MINUTE_MS } from '@outerloop/core';
import { sha256 } from '@outerloop/event-store';
import { type Host, HttpError, seal } from '@outerloop/service';
import { z } from 'zod';
import { tokenHolders, unauthorized } from '../api/callers.ts';
import { type Endpoint, openEndpoint } from '../api/endpoint.ts';
import { sessionCookie } from './cookie.ts';
import { type Holder, LIFETIME_MS, linkFor, Passes } from './passes.ts';

const MINUTES = LIFETIME_MS.link / MINUTE_MS;
const LINKS_FOR_ADDRESS = 5;
/** Behind a proxy, everyone is one client. */
const LINKS_FOR_CLIENT = 1_000;

const WORDING = {
  en: (link: string) => ({
    title: 'Sign in to Outerloop',
    text: `${link}\n\nThis link works once, for ${MINUTES} minutes. Whoever has it can answer in your name, so pass it to nobody. If you did not ask for it, ignore it.`,
  }),
  zh: (link: string) => ({
    title: '登录 Outerloop',
    text: `${link}\n\n此链接 ${MINUTES} 分钟内有效，只能使用一次。持有链接的人可以代你作答，请勿转发。如果不是你本人申请的，请忽略。`,
  }),
};

const linkRequest = z.strictObject({
  email: z.string().trim().toLowerCase().min(1).max(320),
  next: z
    .string()
    .regex(/^(\/[a-z\d-]{1,64}){1,2}$/, "must be a console page's path, such as /threads")
    .optional()
    .describe('The page of the console that the link leads on to.'),
});

const credentials = z
  .strictObject({
    token: z.string().min(1).optional().describe("A person's token."),
    link: z.string().min(1).optional().describe('The secret in a sign-in link.'),
  })
  .refine(({ token, link }) => !token !== !link, { path: ['token'], error: 'give either this or "link"' });

/** How a person gets a session, and ends it. */
export function signInEndpoints(host: Host): Endpoint[] {
  const { config, store, runtime, log } = host;
  const [links, sessions] = [new Passes(host, 'link'), new Passes(host, 'session')];
  const cookie = sessionCookie(host.settings);
  const holderOfToken = tokenHolders(config);

  async function limit(who: string, calls: number): Promise<void> {
    const seconds = Math.ceil(
      (await store.records.take(`sign-in:rate:${sha256(who)}`, calls, LIFETIME_MS.link)) / 1_000,
    );
    const message = `email: too many links were asked for. Try again in ${seconds} s.`;
    if (seconds > 0) throw new HttpError(429, message, { 'retry-after': String(seconds) });
  }

  async function sendLink({ email, next }: z.infer<typeof linkRequest>): Promise<void> {
    const [person, entry] = Object.entries(config.people).find(([, each]) => each.email?.toLowerCase() === email) ?? [];
    if (!person) return;
    const word = WORDING[entry?.language ?? config.notifications.language];
    const { title, text } = word(await linkFor(host, { person, proof: 'link' }, next));
    // The notice waits in Redis, whose readers must not get the link.
    await runtime.setup.notify({ to: { person }, title, text: seal(host.settings.secrets, text) });
  }

  async function prove({ token = '', link }: z.infer<typeof credentials>): Promise<Holder> {
    if (link) {
      const holder = await links.useUp(link);
      if (!holder) throw unauthorized('link: it has expired, or was already used. Ask for a new one.');
      return holder;
    }
    const principal = holderOfToken(token)?.principal;
    if (principal?.kind !== 'person') throw unauthorized('token: no person in the config has this token.');
    return { person: principal.id, proof: 'token' };
  }

  return [
    openEndpoint({
      name: 'sendSignInLink',
      method: 'POST',
      path: '/v1/sign-in-links',
      summary: 'Send a one-time link to the person with this address. The reply is the same if there is none',
      body: linkRequest,
      returns: 'nothing',
      async handle({ body, request, reply }) {
        await limit(`client ${request.ip}`, LINKS_FOR_CLIENT);
        await limit(`address ${body.email}`, LINKS_FOR_ADDRESS);
        // Only after the reply, so that its time tells nothing of the address.
        reply.raw.once('close', () =>
          sendLink(body).catch((err) => log.error({ err }, 'A sign-in link was not sent.')),
        );
        return reply.code(204).send();
      },
    }),
    openEndpoint({
      name: 'signIn',
      method: 'POST',
      path: '/v1/session',
      summary: "Start a person's session, which a cookie then holds",
      body: credentials,
      returns: 'nothing',
      async handle({ body, request, reply }) {
        const holder = await prove(body);
        await sessions.useUp(cookie.read(request) ?? '');
        cookie.write(reply, await sessions.issue(holder));
        log.info(holder, 'A person signed in.');
        return reply.code(204).send();
      },
    }),
    openEndpoint({
      name: 'signOut',
      method: 'DELETE',
      path: '/v1/session',
      summary: 'End the session in the cookie',
      returns: 'nothing',
      async handle({ request, reply }) {
        await sessions.useUp(cookie.read(request) ?? '');
        return cookie.write(reply, '').code(204).send();
      },
    }),
  ];
}
