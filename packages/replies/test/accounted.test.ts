import { expect, test } from 'vitest';
import { readMail, readText } from '../src/index.ts';
import { CLIENTS, FIELDS, mail, marked, SENT, TITLE, WROTE } from './clients.ts';
import { cases } from './said.ts';

// Model-written and model-labelled.

const context = { title: TITLE, sent: [SENT] };
const kindOf = (parts) => readMail(mail(parts), context).kind;
const letter = (text) => CLIENTS.outlook(text, SENT.text);

const CARD = 'Dana Reyes\nHead of Platform\nExample Corp\n+1 415 555 0142';
const NOTICE = 'This email is confidential. If you are not the intended recipient, delete it.';
const SUBJECT = `${SENT.subject} [ol-${'abcd'.repeat(6)}]`;

/** Limits that look like a name, a job, a number or a notice, and hardly any of which has a word that gives it away. */
const LIMITS = cases`
  Germany Goes Second ¦ Skipping Europe ¦ Small Accounts ¦ Europe ¦ Security Lead Objects ¦ With Legal Present ¦ Finance Director To Countersign
  Lunchtime ¦ Christmas Eve ¦ Sam Supervising ¦ up to 500 ¦ 1800-2000 ¦ 12.01.2027 ¦ @sam ¦ Morgen Abend ¦ ❌ ¦ ? ¦ Sent From Europe Onwards
  do not send this email to external recipients ¦ The message must not contain confidential information ¦ Subject to contract ¦ Confirm with legal
  白天 ¦ 华东区 ¦ 抄送总公司 ¦ 李总拍板 ¦ 经理签字 ¦ 小流量 ¦ 春节过完 ¦ 上海机房 ¦ 总监审批 ¦ 安全部审计
`;

test.each([
  ['above the name', (limit) => letter(`Approved\n${limit}\nDana`)],
  ['under a sign-off', (limit) => letter(`Approved\n\nThanks,\n${limit}`)],
  ['under the name', (limit) => letter(`Approved\n\nDana\n${limit}`)],
  ['beside the name', (limit) => letter(`Approved\n\nDana Reyes, ${limit}`)],
  ['between the name and the signature', (limit) => letter(`Approved\n\nDana\n${limit}\n\n${CARD}`)],
  ['between the name and the address', (limit) => letter(`Approved\n\nDana\n${limit}\n\ndana@example.com`)],
  ['under the signature', (limit) => letter(`Approved\n\n--\n${CARD}\n${limit}`)],
  ['under a notice', (limit) => letter(`Approved\n\n${NOTICE}\n${limit}`)],
  ['in the subject', (limit) => ({ ...letter('Approved'), subject: `Re: ${SENT.subject} ${limit}` })],
  ['in the quoted subject', (limit) => ({ text: `Approved\n\n${FIELDS} ${limit}\n\n${SENT.text}` })],
  ['under the quoted subject', (limit) => ({ text: `Approved\n\n${FIELDS}\n${limit}\n\n${SENT.text}` })],
  ['at the top of the quote', (limit) => CLIENTS.gmail('Approved', `${limit}\n\n${SENT.text}`)],
  ['in a quote that was cut down', (limit) => CLIENTS.mutt('Approved', `${SENT.text.slice(0, 110)}\n${limit}`)],
  ['below our mail', (limit) => CLIENTS.outlook('Approved', `${SENT.text}\n\n${limit}`)],
  ['below a mail that is not ours', (limit) => CLIENTS.outlook('Approved', `Risk: high\nReply "approve".\n\n${limit}`)],
])('a limit %s leaves no approval', (_, write) => {
  expect(LIMITS.filter((limit) => kindOf(write(limit)) === 'approve')).toEqual([]);
});

test('words that run into the line above a quote are read', () => {
  const header = 'Approvals <approvals@example.com> 写道：';
  expect(kindOf({ text: `Yes\n\n${header}\n${marked(SENT.text)}` })).toBe('approve');
  expect(
    kindOf({ text: `Yes\n\nsmall accounts go on 12/01/2027 at the earliest\n${header}\n${marked(SENT.text)}` }),
  ).toBe('unclear');
});

test('what mail systems do to a subject changes nothing', () => {
  for (const subject of [
    `AW: [EXT] ${SUBJECT}`,
    `回复：【外部邮件】${SUBJECT}`,
    `Re: ${SENT.subject.slice(0, 40)}`,
    '',
  ]) {
    expect(kindOf({ subject, text: `Yes\n\n${FIELDS.replace(SENT.subject, SUBJECT)}\n\n${SENT.text}` }), subject).toBe(
      'approve',
    );
  }
});

test.each([
  ['test Mon, 04 Jan 2027 15:18:50 +0000', 'approve'],
  ['backend deploy', 'approve'],
  ['Approved', 'approve'],
  ['test first', 'unclear'],
  ['frontend deploy', 'unclear'],
])('a yes in a fresh mail with the subject %j is read as %s', (subject, kind) => {
  expect(kindOf({ subject, text: 'approve' })).toBe(kind);
});

test.each(cases`
  Dana Reyes⏎Senior Vice President, Technology Operations⏎Harbor Financial Group⏎200 Clarendon Street, 31st Floor | Boston, MA 02116⏎O: 617.555.0148
  Dana Reyes⏎⏎Director of Clinical Applications⏎⏎Northwind⏎⏎(612) 555-0170 ¦ Dana Reyes⏎Staff Engineer, Checkout ¦ Groeten,⏎Dana ¦ Dan
  Dana Reyes⏎Plant Manager ¦ Dana Reyes⏎Northgate Castings⏎4410 Industrial Pkwy ¦ Dana Reyes⏎I work Monday to Thursday. ¦ 黃志明⏎資訊處 協理
  本邮件载有秘密信息，请您恪守保密义务，勿向第三人透露。 ¦ This message is confidential and may be subject to legal restriction.
  This message, including any attachments, may contain confidential information intended only for a specific individual. Please delete it and let us know if it was not meant for you.
  Dana Reyes⏎SRE on call rotation lead⏎Pager: +1 555 0100 ¦ Med vänliga hälsningar⏎Dana Reyes⏎Leiterin IT-Betrieb⏎Adatum K.K. ¦ 黃志明⏎資訊處 協理⏎分機 2231
  Dana Reyes⏎QA Lead⏎Lisbon, Portugal ¦ Dana Reyes⏎Duty Manager⏎Operations Centre (24x7)⏎example.com | @danar ¦ Dana Reyes⏎14 rue de la Paix, 75002 Paris
  This email may contain protected health information. If you got it by mistake, let the sender know. Do not share it with anyone.
  --⏎Dana Reyes⏎GPG: 4096R/9F3A 11C2 77D0 5E21 ¦ --⏎Dana Reyes⏎PGP key: ed25519/0x9F3A11C277D05E21
  Secured with Tuta Mail:⏎https://tuta.example/free-email
  Dana Reyes⏎Developer Productivity ¦ 顺祝工作顺利⏎Dana⏎支付业务线 ¦ 特别声明：本邮件不构成任何合同或承诺，请以正式书面文件为准。
  This e-mail comes from outside the organization. Only open attachments from senders that you know.
  Private and confidential. Not for onward distribution. ¦ ATTENTION: Sent from outside the company. If it looks suspicious, report it.
  WARNING: This email originated outside of Northwind.⏎DO NOT provide your username or password. ¦ [EXTERNAL] Be careful with links and attachments.
  注意：这封邮件来自组织外部。除非您确认发件人可信，否则请不要点击链接。 ¦ 本邮件已经过安全网关病毒扫描。
  WARNING: This email originated from outside of Northwind. Please be wary of any links or attachments, and do not enable macros.
  本邮件及其附件含有杭州示例通信技术有限公司的保密信息，仅供指定收件人使用。如您误收本邮件，请即刻通知发件人。谢谢。
`)('a yes stands over %j', (below) => {
  expect(kindOf(letter(`Approved\n\n${below}`))).toBe('approve');
});

test.each(cases`
  This as long as Sam agrees email has been checked for viruses by Avast antivirus software. ¦ 来自 v1.8.2 vivo 智能手机
  Example Ltd is registered in England. Registered office: staging only 1 High Street, London.
  This email is confidential. Sent by mistake ¦ This email is confidential. Remove the link ¦ Protected by Legal ¦ Secured with Legal ¦ Dana⏎研究研究
  This is outside our policy ¦ Received this in error ¦ External: not approved ¦ Not responsible for this change ¦ 此邮件未经授权
  Do not send this message with confidential attachments ¦ Dana Reyes⏎Head of Platform⏎@sam ¦ Dana⏎Portugal
  This email is confidential. Confirm with the sender. ¦ This email is confidential. This is not permitted. ¦ This email is confidential. The approval is a mistake. ¦ This email is confidential. Copy the database.
  This mail is private. If it reached you by accident, assuming Sam agrees, tell us and remove it.
`)('a yes does not stand over %j', (below) => {
  expect(kindOf({ text: `Approved\n\n${below}\n\n${WROTE}\n${marked(SENT.text)}` })).toBe('unclear');
});

test.each([
  [
    'approve',
    cases`
    I have confirmed the contents. Approved. ¦ Yes, please. ¦ Love it. Approved. ¦ Apprved ¦ Approves ¦ Go ahead 🔥 ¦ Sorry, was in meetings all morning. Approved! ¦ Approved. Let me know if there are any issues.
    Having reviewed the changes, I approve. ¦ Approved from a security perspective ¦ No problem ¦ 李娜，你好：同意 ¦ 审核同意 ¦ 方案可行，同意 ¦ 可以上线～
  `,
  ],
  [
    'reject',
    cases`Nope not today ¦ rejct ¦ Kindly hold this deployment ¦ Put this on hold ¦ No we are in a freeze ¦ Let's skip this release ¦ 不行不行 ¦ 大促期间禁止发布 ¦ 先别动`,
  ],
  [
    'unclear',
    cases`
    Yes, please wait ¦ OK, please check ¦ Love it ¦ I have confirmed the contents ¦ Hi Sam, approve this ¦ No problem, thanks for letting me know ¦ Sure, good luck with that ¦ Go to production team ¦ Approver
    同意，大促期间禁止发布 ¦ 发不发 ¦ 小心，发布 ¦ 小批，同意
  `,
  ],
])('these are read as %s', (kind, texts) => {
  expect(texts.filter((text) => readText(text, context).kind !== kind)).toEqual([]);
});

test('an invisible mark in front of a client line changes nothing', () => {
  expect(kindOf(letter('Approved\n\n\u2063Get BlueMail for Android'))).toBe('approve');
});

test('a firm is known by the domain of its writer', () => {
  const read = (address) =>
    readMail(mail(letter('Approved\n\nDana Reyes\nTailspin Toys')), { ...context, address }).kind;
  expect(read('dana@tailspin-toys.example')).toBe('approve');
  expect(read('dana@example.com')).toBe('unclear');
});

test.each([
  { subject: 'OOO until Jan 11 Re: Approval needed', text: 'For approvals, contact Jo.' },
  { text: 'Dana no longer works here. This is an automated notification.' },
  { text: 'I have left, and this mailbox is no longer read.' },
  { text: '我正在休年假，如有急事请联系孙磊。' },
  { text: '[like]\tDana Reyes hat auf Ihre Nachricht reagiert:' },
  { text: '[celebrate]  Dana Reyes a réagi à votre message :' },
  { text: '✅\n\nDana Reyes reaccionó a través de Gmail' },
])('a machine is known by its words in %j', (parts) => {
  expect(kindOf(parts)).toBe('ignore');
});

test('a reason is one sentence', () => {
  const read = (text) => readText(text, { needsReason: true }).kind;
  expect(read('Approve. Reason: checkout is down.')).toBe('approve');
  expect(read('Approve. Reason: checkout is down. Leave Europe out.')).toBe('unclear');
});
