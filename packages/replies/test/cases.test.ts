import { describe, expect, test } from 'vitest';
import { readMail, readText } from '../src/index.ts';
import { CLIENTS, divs, FIELDS, mail, marked, SENT, TITLE, WROTE } from './clients.ts';
import { LAST_WORDS, MORE_LETTERS, MORE_WORDS } from './more-said.ts';
import { LETTERS, WORDS } from './said.ts';

const context = { title: TITLE, sent: [SENT] };
const rows = (table) => Object.entries(table).flatMap(([kind, texts]) => texts.map((text) => [text, kind]));
const kindOf = (parts, known = context) => readMail(mail(parts), known).kind;
const inEveryClient = (text) => new Set(Object.values(CLIENTS).map((client) => kindOf(client(text, SENT.text))));

test.each([WORDS, MORE_WORDS, LAST_WORDS].flatMap(rows))('%j is %s', (text, kind) => {
  expect(readText(text, context).kind).toBe(kind);
  expect(inEveryClient(text)).toEqual(new Set([kind]));
});

test.each([LETTERS, MORE_LETTERS].flatMap(rows))('the letter %j is %s', (text, kind) => {
  expect(inEveryClient(text)).toEqual(new Set([kind]));
});

// Known misses. Each is meant as a yes, but cannot be told from a request to someone else, or from a condition.
test.each([
  'Approve this please',
  'Approved\n\n--\nDana Reyes\nPayments made simple',
  'Go ahead\n\nDana Reyes\nExample Corp – Building better software, together',
  'Approved\n\nDana Reyes\n“Simplicity is a great virtue.” – Unknown',
])('the letter %j is not understood', (text) => {
  expect(inEveryClient(text)).toEqual(new Set(['unclear']));
});

const US = 'Approvals <approvals@example.com>';

describe.each([
  `Am 15.12.2026 um 09:14 schrieb ${US}:`,
  `Le mar. 15 déc. 2026 à 09:14, ${US} a écrit :`,
  `El mar, 15 dic 2026 a las 9:14, Approvals (<approvals@example.com>) escribió:`,
  `Il giorno mar 15 dic 2026 alle ore 09:14 ${US} ha scritto:`,
  `Em ter., 15 de dez. de 2026 às 09:14, ${US}\nescreveu:`,
  `Op di 15 dec 2026 om 09:14 schreef ${US}:`,
  `Op 15 dec 2026 om 09:14 heeft ${US} het volgende geschreven:`,
  `${US} hat am 15.12.2026 09:14 CET geschrieben:`,
  `El 15 dic 2026, a las 9:14 a. m., ${US} escribió:`,
  `No dia 15/12/2026, à(s) 09:14, ${US} escreveu:`,
  `Dnia 15 gru 2026 o godz. 09:14 użytkownik ${US} napisał(a):`,
  `Wiadomość napisana przez ${US} w dniu 15.12.2026, o godz. 09:14:`,
  `út 15. 12. 2026 v 9:14 odesílatel ${US} napsal:`,
  `${US} kirjoitti 15.12.2026 kello 9.14:`,
  `${US} ezt írta (időpont: 2026. dec. 15., K, 9:14):`,
  `În mar., 15 dec. 2026 la 09:14, ${US} a scris:`,
  `Vào Th 3, 15 thg 12, 2026 vào lúc 09:14 ${US} đã viết:`,
  `Pada tanggal Sel, 15 Des 2026 pukul 09.14 ${US} menulis:`,
  `вт, 15 груд. 2026 р. о 09:14 ${US} пише:`,
  `Στις Τρί 15 Δεκ 2026 στις 9:14 π.μ., ο/η ${US} έγραψε:`,
  `${US}, 15 Ara 2026 Sal, 09:14 tarihinde şunu\nyazdı:`,
  `\u202bבתאריך יום ג׳, 15 בדצמ׳ 2026 ב-9:14 מאת \u202aApprovals\u202c <\u202aapprovals@example.com\u202c>:\u202c`,
  '15 Dec 2026, 09:14 by approvals@example.com:',
  `вт, 15 дек. 2026 г. в 09:14, ${US}:`,
  `2026年12月15日(火) 9:14 ${US}:`,
  `2026년 12월 15일 (화) 오전 9:14, ${US}님이 작성:`,
  `${US} 於 2026年12月15日 週二 下午5:14寫道：`,
  `2026年12月15日 17:14，${US} 写道：`,
  `${US} writes:`,
  `---- On Tue, 15 Dec 2026 09:14:02 +0000 ${US} wrote ---`,
  `------- Original Message -------\nOn Tuesday, December 15th, 2026 at 9:14 AM, ${US} wrote:`,
  `On Tue, Dec 15, 2026, at 9:14 AM, Approvals wrote:`,
  `On 15 May 2026, 09:14 +0000, ${US}, wrote:`,
  `-----Original Message-----\n${FIELDS}`,
  `*From:* ${US}\n*Sent:* Tuesday, December 15, 2026 9:14 AM\n*To:* Dana\n*Subject:* ${SENT.subject}`,
  `Von: ${US}\nGesendet: Dienstag, 15. Dezember 2026 09:14\nAn: Dana\nBetreff: ${SENT.subject}`,
  `De : ${US}\nEnvoyé : mardi 15 décembre 2026 09:14\nÀ : Dana\nObjet : ${SENT.subject}`,
  `寄件者: ${US}\n寄件日期: 2026年12月15日 下午 05:14\n收件者: Dana\n主旨: ${SENT.subject}`,
  `差出人: ${US}\n送信日時: 2026年12月15日 9:14\n宛先: Dana\n件名: ${SENT.subject}`,
  `---- 回复的原邮件 ----\n| 发件人 | ${US} |\n| 日期 | 2026年12月15日 17:14 |\n| 收件人 | dana@example.com |\n| 主题 | ${SENT.subject} |`,
  `------------------------------------------------------------------\n发件人：${US}\n发送时间：2026年12月15日(星期二) 17:14\n收件人：Dana\n主　题：${SENT.subject}`,
  `-------- Original message --------From: ${US} Date: 12/15/26 9:14 AM (GMT+00:00) To: Dana Subject: ${SENT.subject}`,
])('under the header %j', (header) => {
  test('the new text alone is read, whether or not the quote is marked or known', () => {
    for (const quote of [SENT.text, marked(SENT.text)]) {
      for (const known of [context, { title: TITLE }]) {
        expect(readMail(mail({ text: `Yes\n\n${header}\n\n${quote}` }), known)).toEqual({
          kind: 'approve',
          text: 'Yes',
        });
        expect(kindOf({ text: `${header}\n\n${quote}\nApprove` }, known)).not.toBe(
          quote === SENT.text ? 'approve' : 'reject',
        );
        expect(kindOf({ text: `Yes\nafter 6pm\n${header}\n\n${quote}` }, known)).toBe('unclear');
      }
    }
  });
});

const typed = (remark) => SENT.text.replace('1 database migration', `1 database migration${remark}`);
const rewrapped = SENT.text.replace(/(.{30,40}) /g, '$1\n');
const colleague = (said) =>
  `On Tue, Dec 15, 2026 at 9:30 AM Sam <sam@example.com> wrote:\n${marked(`${said}\n\n${WROTE}\n${marked(SENT.text)}`)}`;

test.each([
  ['a remark typed into an unmarked quote', CLIENTS.outlook('Approved', typed('\nleave this one out')), 'unclear'],
  ['a remark at the end of a quoted line', CLIENTS.gmail('Approved', typed(' - leave it out')), 'unclear'],
  ['one word typed into a quote', CLIENTS.outlook('Approved', typed('\nno')), 'unclear'],
  ['a remark below an unmarked quote', CLIENTS.outlook('Yes', `${SENT.text}\n\nEU region, mind`), 'unclear'],
  [
    'a remark in a quote that we do not know',
    CLIENTS.outlook('Yes', 'Risk: high\n[DR] skip this\nReply "approve".'),
    'unclear',
  ],
  [
    'a postscript below a quote that we do not know',
    CLIENTS.outlook('Yes', 'Reply "approve".\n\nOnly after the backup.'),
    'unclear',
  ],
  [
    'a wrapped notice below a quote that we do not know',
    CLIENTS.outlook(
      'Yes',
      'Reply "approve".\n\nThis message and all of its attachments are confidential and meant\nonly for the person to whom they are addressed.',
    ),
    'approve',
  ],
  [
    'a wrapped subject',
    { text: `Yes\n\n${FIELDS.replace(' production', '\nproduction [k3j4h5x2]')}\n\n${SENT.text}` },
    'approve',
  ],
  ['a wrapped link', CLIENTS.outlook('Yes', SENT.text.replace('/a/', '/?url=x\n%2Fa&id=')), 'approve'],
  ['a rewrapped quote', CLIENTS.gmail('Yes', rewrapped), 'approve'],
  [
    'a rewritten link',
    CLIENTS.outlook('Yes', SENT.text.replace(/https.*/, 'https://safe.example.net/?url=x')),
    'approve',
  ],
  [
    'a banner inside the quote',
    CLIENTS.outlook('Yes', `Think before you click! Report odd mail to IT.\n\n${SENT.text}`),
    'approve',
  ],
  [
    'a signature below an unmarked quote',
    CLIENTS.outlook('Yes', `${SENT.text}\n\nDana Reyes\nExample Corp`),
    'approve',
  ],
  ['a yes under one detail', { text: `${WROTE}\n> Risk: high\n\nYes\n\n> Reply "approve" or "reject".` }, 'unclear'],
  ['a yes under the question', { text: `${WROTE}\n> Reply "approve" or "reject".\n\nYes\n\n> Risk: high` }, 'approve'],
  ['a yes under the title alone', { text: `> ${TITLE}\n\nok` }, 'approve'],
  ['agreement with a doubter', { text: `Agreed\n\n${colleague('I think we should wait.')}` }, 'unclear'],
  ['an approval over a doubter', { text: `Approved\n\n${colleague('Not before the backup?')}` }, 'approve'],
  ['a struck yes', { html: '<s>Approved</s>' }, 'unclear'],
  [
    'a struck yes that the text part keeps',
    { text: 'Approved', html: '<span style="text-decoration: line-through">Approved</span>' },
    'unclear',
  ],
  ['a struck "not"', { html: '<del>Not</del> approved' }, 'unclear'],
  ['a hidden yes', { html: '<div style="display: none">Approved</div><div>Thanks</div>' }, 'unclear'],
  ['a yes hidden by a class', { html: '<style>.x { display:none }</style><p class="x">Approved</p>' }, 'unclear'],
  ['a white yes', { html: '<font color="#FFFFFF">Approved</font>' }, 'unclear'],
  ['a hidden condition', { html: 'Approved<span style="font-size:0px"> for staging</span>' }, 'unclear'],
  ['a yes in a comment or a title', { html: '<title>Approved</title><!-- Approved -->' }, 'unclear'],
  ['a word split by tags', { html: '<p>App<b>roved</b></p><style>p { margin: 0 }</style>' }, 'approve'],
  ['"not" in its own tag', { html: '<p><b>Not</b>&nbsp;approved</p>' }, 'reject'],
  [
    'an indented condition',
    { html: 'Yes<blockquote style="margin:0 0 0 40px;border:none">EU region</blockquote>' },
    'unclear',
  ],
  [
    'a signature in a table',
    { html: '<p>Approved</p><table><tr><td><img src="cid:1"></td><td>Dana Reyes</td><td>CTO</td></tr></table>' },
    'approve',
  ],
  ['parts that disagree', { text: 'Approved', html: divs('Rejected') }, 'unclear'],
  ['a condition in the HTML alone', { text: 'Approved', html: divs('Approved after 6pm') }, 'unclear'],
  ['an empty text part', { text: '\n', html: divs('Approved') }, 'approve'],
  ['a condition in the subject', { text: 'Yes', subject: `Re: ${SENT.subject} - staging only` }, 'unclear'],
  ['a forward by its subject', { text: 'Approved', subject: `FW: ${SENT.subject}` }, 'unclear'],
  ['a forward by its body', { text: `OK\n\nBegin forwarded message:\n\n${FIELDS}\n\n${SENT.text}` }, 'unclear'],
  [
    'a reply run together with its quote',
    { text: `YesSent from my Galaxy-------- Original message --------From: ${US}` },
    'approve',
  ],
  ['a person who is away', { text: 'I am out of the office until Monday, but this is approved.' }, 'unclear'],
  ['an absence note with no header', { text: 'I am out of the office and will return on 4 January.' }, 'ignore'],
  ['a German absence note', { text: 'Ja', subject: `Automatische Antwort: ${SENT.subject}` }, 'ignore'],
  ['a Chinese absence note', { text: '好的', subject: `自動回覆: ${SENT.subject}` }, 'ignore'],
  ['a responder', { text: 'OK', headers: { 'X-Autorespond': 'yes' } }, 'ignore'],
  ['a ticket system by its header', { text: 'Approved', headers: { 'X-Zendesk-From-Account-Id': '1' } }, 'ignore'],
  ['a ticket system by its text', { text: 'Your request (4711) has been received and is being reviewed.' }, 'ignore'],
  ['a ticket system by its subject', { text: 'OK', subject: `[Ticket #4711] ${SENT.subject}` }, 'ignore'],
  ['a Chinese receipt', { text: '同意', subject: `已读: ${SENT.subject}` }, 'ignore'],
  ['a reaction', { text: '👍\n\nDana Reyes 通过 Gmail 做出了回应' }, 'ignore'],
  [
    'a person whose server suppresses receipts',
    { text: 'Yes', headers: { 'X-Auto-Response-Suppress': 'DR, OOF' } },
    'approve',
  ],
])('%s', (_name, parts, kind) => {
  expect(kindOf(parts)).toBe(kind);
});
