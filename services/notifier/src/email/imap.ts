import { DAY_MS, messageOf } from '@outerloop/core';
import { ImapFlow, type SearchObject } from 'imapflow';
import type { Notifier } from '../context.ts';
import { keyFor } from '../in/answers.ts';
import { rest } from '../lease.ts';
import { Inbox } from './inbox.ts';
import { accessToken } from './oauth.ts';
import type { MailSettings, Server } from './settings.ts';

/** IDLE can go quiet without a word, so the mailbox is also looked at this often. */
const POLL_MS = 30_000;

/** A client that is signed in, with the folder open. */
export async function connectImap(server: Server, oauth2: MailSettings['oauth2']) {
  const { host, port, secure, isPlain, user, password, folder } = server;
  const auth =
    !password && oauth2 ? { user, accessToken: (await accessToken(oauth2)).token } : { user, pass: password };
  const options = { doSTARTTLS: secure ? undefined : !isPlain, connectionTimeout: 15_000, autoIdleDelay: 100 };
  const client = new ImapFlow({ host, port, secure, auth, logger: false, ...options }).on('error', () => {});
  try {
    await client.connect();
    return { client, mailbox: await client.mailboxOpen(folder || 'INBOX') };
  } catch (error) {
    client.close();
    throw new Error(`IMAP_URL: ${(error as { responseText?: string }).responseText ?? messageOf(error)}`);
  }
}

/**
 * Takes each mail that arrives, until `signal` aborts or the connection breaks. How far it has come is kept in Redis,
 * so a mail that someone opens first is still taken. One that has to wait stays unread, and is tried again.
 */
export async function watchMailbox(
  notifier: Notifier,
  settings: MailSettings,
  server: Server,
  signal: AbortSignal,
): Promise<void> {
  const { records } = notifier.store;
  const { client, mailbox } = await connectImap(server, settings.oauth2);
  let changed = new AbortController();
  const wake = () => changed.abort();
  const close = () => client.close();
  client.on('exists', wake).on('close', wake);
  signal.addEventListener('abort', close);

  const cursorKey = `imap:${keyFor(server.host, server.user, mailbox.path, String(mailbox.uidValidity))}`;
  const inbox = new Inbox(notifier, settings, client, `${mailbox.path} of ${server.user}`);
  const search = async (query: SearchObject) => (await client.search(query, { uid: true })) || [];
  try {
    // In a mailbox that is new to us, older mail is not ours to act on.
    await records.swap(cursorKey, null, `${mailbox.uidNext - 1} ${Date.now() - DAY_MS}`);
    let [cursor = 0, since = 0] = ((await records.get(cursorKey)) ?? '').split(' ').map(Number);
    for (let pollAt = 0; !signal.aborted; ) {
      changed = new AbortController();
      if (!client.usable) throw new Error('IMAP_URL: the server closed the connection.');
      // This search goes through the whole mailbox, so new mail does not set it off.
      const isPoll = Date.now() >= pollAt;
      const unread = isPoll ? await search({ seen: false, since: new Date(since) }) : [];
      if (isPoll) pollAt = Date.now() + POLL_MS;
      const newer = (await search({ uid: `${cursor + 1}:*` })).filter((uid) => uid > cursor);
      const uids = [...new Set([...unread, ...newer])].filter((uid) => inbox.isDue(uid)).sort((a, b) => a - b);
      for await (const last of inbox.take(uids)) {
        cursor = Math.max(cursor, last);
        await records.set(cursorKey, `${cursor} ${since}`);
      }
      await rest(Math.max(pollAt - Date.now(), 0), changed.signal);
    }
  } finally {
    signal.removeEventListener('abort', close);
    close();
  }
}
