// A long steady load, with mail and archiving: node measure.mjs --seconds 3600 soak:scenario=soak
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import PostalMime from 'postal-mime';
import { clientOf, listen } from '../mail/stage.mjs';
import { round } from './driver.mjs';
import outerloop, { API, approveRequest, DRIVER, startProcess, startThread } from './outerloop.mjs';
import { HOST, port, redis, usage } from './servers.mjs';
import { approve, checkedThread, deployed, mailbox } from './workload.mjs';

const THREADS_A_SECOND = 30;

/** The approver's mail server, and a way to run a thread whose request they answer by `answer`, once its mail has come. */
async function openMail() {
  const requests = mailbox();
  const smtpPort = await listen(async (raw) => {
    if (!/^X-Outerloop:\s+request/im.test(raw)) return;
    const mail = await PostalMime.parse(raw);
    requests.post(/thread-\d+/.exec(mail.text)[0], mail);
  });
  const answeredBy = (answer) => ({
    async runOneThread(id) {
      const [thread, mail] = await Promise.all([startThread('deploy', { id }), requests.wait(id)]);
      approve(id, { intent: thread.requests[0].tool });
      const { phase, result } = await answer(thread, mail);
      for (const at of result.deploys) deployed(id, at / 1000);
      return { id: result.id, intent: phase };
    },
  });
  return { smtpPort, answeredBy };
}

const relay = clientOf(port(8));
async function reply({ id }, { replyTo, subject, messageId, text }) {
  await relay.sendMail({
    from: 'lead@example.com',
    to: replyTo[0].address,
    subject: `Re: ${subject}`,
    inReplyTo: messageId,
    text: `Approved, thanks.\n\n${text.replace(/^/gm, '> ')}`,
  });
  return (await fetch(`${API}/threads/${id}?wait=60`, { headers: DRIVER })).json();
}

/** Every request is mailed, and every third is answered by mail. Gives each process's peak MB in each twelfth of the time. */
export async function soak(dir, { seconds }) {
  const { smtpPort, answeredBy } = await openMail();
  const [byMail, byApi] = [answeredBy(reply), answeredBy(({ requests }) => approveRequest(requests[0]))];
  const env = {
    ARCHIVE_TO: join(dir, 'archive'),
    SMTP_URL: `smtp://${HOST}:${smtpPort}`,
    SMTP_LISTEN: `${HOST}:${port(8)}`,
  };
  await redis(dir);
  const processes = ['router', 'notifier', 'deploy'];
  await Promise.all(processes.map((name, number) => startProcess(dir, number, [name], env)));

  const peaks = Object.fromEntries(['redisData', 'redis', ...processes].map((name) => [name, []]));
  const began = performance.now();
  let threads = 0;
  const next = () => checkedThread(threads % 3 ? byApi : byMail, `thread-${threads++}`);
  for (let second = 0; second < seconds; second++) {
    await Promise.all(Array.from({ length: THREADS_A_SECOND }, next));
    if (second % 5 === 0) {
      const { byPort } = usage();
      const megabytes = [(await outerloop.storedBytes()) / 1e6, ...[1, 10, 11, 12].map((n) => byPort[port(n)].rssMb)];
      const twelfth = Math.floor((12 * second) / seconds);
      for (const [index, series] of Object.values(peaks).entries())
        series[twelfth] = round(Math.max(series[twelfth] ?? 0, megabytes[index]));
    }
    await sleep(Math.max(0, began + (second + 1) * 1_000 - performance.now()));
  }
  return { threads, minutes: round((performance.now() - began) / 60_000), peaks };
}
