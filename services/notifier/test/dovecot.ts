import { execFileSync, spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { chmodSync, chownSync, mkdirSync, mkdtempSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir, userInfo } from 'node:os';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { onTestFinished } from 'vitest';
import { freePort } from '../../../test/support/ports.ts';
import { isListening } from '../../../test/support/processes.ts';

export const USER = 'approvals@example.com';
const env = { PATH: `${process.env.PATH}:/usr/sbin` };
const idOf = (flag, user) => execFileSync('id', [flag, user]).toString().trim();

/**
 * A real Dovecot with one mailbox, until the test ends. It takes the password `secret/1`, or with `introspectAt` an
 * OAuth2 token that this address accepts.
 */
export async function startDovecot({ introspectAt, atEnd = onTestFinished } = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'outerloop-imap-'));
  const port = await freePort();
  // Dovecot will not read mail as root.
  const user = userInfo().uid === 0 ? 'nobody' : userInfo().username;
  const [uid, gid] = [Number(idOf('-u', user)), Number(idOf('-g', user))];
  chmodSync(dir, 0o755);
  for (const folder of ['mail', 'mail/tmp', 'mail/new', 'mail/cur']) {
    mkdirSync(join(dir, folder));
    chownSync(join(dir, folder), uid, gid);
  }
  writeFileSync(
    join(dir, 'oauth2.conf'),
    `introspection_mode = auth\nintrospection_url = ${introspectAt}\nusername_attribute = email\n`,
  );
  const passdb = introspectAt
    ? `driver = oauth2\n args = ${dir}/oauth2.conf`
    : 'driver = static\n args = password=secret/1';
  writeFileSync(
    join(dir, 'dovecot.conf'),
    `base_dir = ${dir}/run
state_dir = ${dir}/state
log_path = ${dir}/log
protocols = imap
listen = 127.0.0.1
ssl = no
disable_plaintext_auth = no
auth_mechanisms = ${introspectAt ? 'xoauth2 oauthbearer' : 'plain'}
default_login_user = ${user}
default_internal_user = ${user}
default_internal_group = ${idOf('-gn', user)}
first_valid_uid = 1
mail_location = maildir:${dir}/mail
passdb {\n ${passdb}\n}
userdb {\n driver = static\n args = uid=${uid} gid=${gid} home=${dir}/mail\n}
service anvil {\n chroot =\n}
service imap-login {\n chroot =\n inet_listener imap {\n port = ${port}\n }\n inet_listener imaps {\n port = 0\n }\n}
`,
  );
  const config = ['-c', join(dir, 'dovecot.conf')];
  const child = spawn('dovecot', ['-F', ...config], { env, stdio: ['ignore', 'ignore', 'inherit'] });
  const exited = once(child, 'exit');
  atEnd(async () => {
    child.kill();
    await exited;
    rmSync(dir, { recursive: true, force: true, maxRetries: 10 });
  });
  while (!(await isListening(port))) {
    if (child.exitCode !== null) throw new Error('Dovecot did not start.');
    await pause(20);
  }

  let delivered = 0;
  return {
    port,
    url: `imap://${encodeURIComponent(USER)}${introspectAt ? '' : ':secret%2F1'}@127.0.0.1:${port}`,
    /** Delivers as a mail server does. `seen`: someone has already opened it. `at`: when it came. */
    deliver(raw, { seen, at } = {}) {
      // Dovecot numbers new mail in the order of these names.
      const name = `${1e9 + delivered++}.${randomUUID()}`;
      writeFileSync(join(dir, 'mail/tmp', name), raw);
      if (at) utimesSync(join(dir, 'mail/tmp', name), at, at);
      renameSync(join(dir, 'mail/tmp', name), join(dir, seen ? `mail/cur/${name}:2,S` : `mail/new/${name}`));
    },
  };
}
