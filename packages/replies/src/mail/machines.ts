import type { Email } from 'postal-mime';
import type { Bounce, Machine } from '../reading.ts';
import { ADDRESS, anywhere, either, fold, list } from '../words/fold.ts';

const prefix = (words: string[]): RegExp =>
  new RegExp(`^(?:\\[[^\\]]{1,30}\\] ?)*[[(【]?${either(words)} ?(?:[:\\])】-]|re:|$)`, 'u');

const SUBJECTS: [Machine, RegExp][] = [
  [
    'auto_reply',
    prefix(list`
      auto(?:matic|mated)?[ -]?(?:reply|response|responder) | auto | out of (?:the )?office(?: auto ?reply| reply)? | (?:ooo|out of (?:the )?office) (?:until|till|through) [\w ./]{1,20}? | ooo | (?:on )?vacation(?: reply)? | away | on leave
      automatische antwort | abwesenheitsnotiz | abwesend | réponse automatique | respuesta automática | resposta automática | risposta automatica | automatisch antwoord | autosvar
      fuera de la oficina | absente? du bureau | absence | fuori (?:sede|ufficio) | ausente | afwezig | automatiskt? svar | automaattinen vastaus | odpowiedź automatyczna | автоматический ответ | автоответ | 休假中? | 外出 | 不在
      .{0,8}自动[回答]复 | 自动応答 | 不在办公室 | 자동 ?회신
    `),
  ],
  [
    'receipt',
    prefix(
      list`read | not read | delivered | relayed | (?:read|return|delivery) receipt(?: \(\w+\))? | recall | gelesen | lu | leído | 已读取? | 未读 | 已送达 | 已?阅?读回执 | 已传递`,
    ),
  ],
  [
    'ticket',
    /^\[?(?:request received|ticket (?:received|created)|\[jira\]|工单已)|^(?:re: )?\[(?:ticket|case|request|工单) ?#? ?[\w-]*\d/,
  ],
];
const BOUNCE_SUBJECT =
  /^(?:undeliver(?:able|ed)|delivery (?:status notification|has failed|failure|delayed)|mail delivery (?:failed|failure)|returned mail|failure notice|unzustellbar|(?:系统|来自.{1,30}的)?退信|未送达|无法(?:投递|传递|送达))/;
const DELAY = /\bdelay|still (?:trying|being retried)|延迟/;
const TICKET_HEADER =
  /^(?:x-(?:zendesk|jira|atlassian|freshdesk|freshservice|servicenow|otrs|helpscout|sfdc|intercom|zammad|rt-|github-reason|gitlab)|rt-ticket)/;
const AUTO_HEADER =
  /^x-(?:auto-?(?:reply|respond|responder|generated)|qq-auto-reply|vacation|ms-exchange-(?:inbox-rules-loop|generated-message-source))/;
const ROBOT = /^(?:no-?reply|do-?not-?reply|auto-?reply)[@+.-]|-bounces[@+]/;

/** How a machine's text starts, where no header gives it away. */
const OPENINGS: [Machine, RegExp][] = [
  [
    'reaction',
    /^.{0,100}(?:reacted (?:to your message|via gmail)|(?:reaccionó|reagiu|reagiert|réagi|reagito|gereageerd).{0,20} gmail|gmail (?:reagiert|gereageerd)|(?:对[你您]的(?:邮件|消息)|通过 ?gmail).{0,6}(?:回应|反应)|回应了[你您]的邮件)/s,
  ],
  // Outlook names the emoji in English, whatever the language of the sentence after it.
  ['reaction', /^\[(?:like|heart|celebrate|laugh|surprised|sad)\] .{1,150}:$/],
  [
    'receipt',
    /^(?:your message\b.{0,400}\bwas (?:read|displayed|deleted without)|this is a (?:read |return )?receipt|这是.{0,10}(?:回执|收条))/s,
  ],
  [
    'ticket',
    anywhere(list`
      (?:type your reply|reply|write) above this line | (?:your|a|a new) (?:support )?(?:ticket|case|request|incident) \(?#?[a-z-]*\d+\)? (?:has been|was) (?:received|created|opened|logged|updated)
      a (?:new )?(?:support )?(?:ticket|case) has been (?:created|opened) | 工单.{0,20}已(?:创建|受理|生成)
      your (?:ticket|case|reference) (?:number|id) is:? #?[a-z-]*\d+ | (?:powered|delivered) by (?:jira|zendesk|freshdesk|freshservice|help scout) | [你您]的工单(?:编?号)
    `),
  ],
  [
    'auto_reply',
    anywhere(
      list`this is an? auto(?:matic|mated|-generated)?[ -]?(?:reply|response|message|e-?mail|notification|notice) | (?:was|is) (?:automatically generated|(?:generated|sent) automatically) | [这此][是为].{0,12}自动(?:回复|发送) | 系统自动(?:回复|发送)`,
    ),
  ],
];

/** An absence note with no mark of a machine. It is one only if it also says when its writer is back, or that nobody reads it. */
const AWAY =
  /\b(?:im|i am|i will be) (?:currently )?(?:out of (?:the )?office|on (?:annual |parental )?(?:leave|vacation|holiday)|away|ooo|travell?ing)\b.{0,200}(?:return|back on|when im back|limited access|until|urgent matters)|this (?:mailbox|inbox|address) is no longer (?:read|monitored|in use)|(?:休.?假|出差)中?.{0,60}(?:(?:无法|不能|可能不)及时|紧急|急事)/s;

const header = (mail: Email, name: string): string | undefined =>
  mail.headers
    .find(({ key }) => key === name)
    ?.value.trim()
    .toLowerCase();
const subjectOf = (mail: Email): string => fold((mail.subject ?? '').slice(0, 300));
const fromOf = (mail: Email): string => mail.from?.address?.toLowerCase() ?? '';
const part = (mail: Email, type: RegExp) => mail.attachments.find(({ mimeType }) => type.test(mimeType));

/** A mail server's report on a delivery, which shows without a look at the text. */
export function reportIn(mail: Email): 'receipt' | 'bounce' | undefined {
  const type = header(mail, 'content-type') ?? '';
  if (type.includes('disposition-notification') || part(mail, /disposition-notification/)) return 'receipt';
  const report = deliveryReport(mail);
  if (report && !/^action: *(?:failed|delayed)/m.test(report) && /^action:/m.test(report)) return 'receipt';
  const daemon = /^(?:mailer-daemon|postmaster)(?:@|$)/.test(fromOf(mail));
  if (report || daemon || header(mail, 'x-failed-recipients') || BOUNCE_SUBJECT.test(subjectOf(mail))) return 'bounce';
}

/** Which kind of machine wrote this mail, if one did. `text` is its new text. */
export function machineBehind(mail: Email, text: string): Machine | undefined {
  const [subject, from] = [subjectOf(mail), fromOf(mail)];
  const opening = fold(text.slice(0, 600));

  const report = reportIn(mail);
  if (report) return report;
  if (part(mail, /email-reaction/) || header(mail, 'content-disposition') === 'reaction') return 'reaction';
  // Exchange puts x-ms-reactions on ordinary mail, to forbid reacting to it.
  if (mail.headers.some(({ key }) => key.includes('reaction') && key !== 'x-ms-reactions')) return 'reaction';
  if (mail.headers.some(({ key }) => TICKET_HEADER.test(key))) return 'ticket';

  const automatic = mail.headers.some(
    ({ key, value }) => (key === 'auto-submitted' || AUTO_HEADER.test(key)) && !/^\s*(?:no|false)\b/i.test(value),
  );
  const precedence = header(mail, 'precedence') ?? header(mail, 'x-precedence') ?? '';
  if (automatic || /^(?:auto|bulk|junk)/.test(precedence) || header(mail, 'return-path') === '<>') return 'auto_reply';
  // A group address, such as support@, passes people's mail on with list headers. Only the list's own mail is ignored.
  const listed = precedence === 'list' || header(mail, 'list-id') !== undefined;
  if (listed && (/-(?:bounces|owner|request|admin)[@+]/.test(from) || /moderat|your (?:post|message) to/.test(opening)))
    return 'list';
  if (ROBOT.test(from) || part(mail, /^text\/calendar/)?.method === 'REPLY') return 'auto_reply';

  const found =
    SUBJECTS.find(([, pattern]) => pattern.test(subject)) ?? OPENINGS.find(([, pattern]) => pattern.test(opening));
  return (
    found?.[0] ??
    (AWAY.test(opening) && !/approv|reject|go ahead|同意|批准|拒绝/.test(opening) ? 'auto_reply' : undefined)
  );
}

function deliveryReport(mail: Email): string | undefined {
  const content = part(mail, /delivery-status/)?.content;
  if (content === undefined) return;
  return (typeof content === 'string' ? content : new TextDecoder().decode(content)).slice(0, 100_000).toLowerCase();
}

/** Whom a bounce could not reach: by its report, else by its header, else the first address in its text. */
export function bounceOf(mail: Email, text: string): Bounce {
  const addresses = (source = '') => source.toLowerCase().match(ADDRESS) ?? [];
  const entries = (deliveryReport(mail) ?? '').split(/\r?\n\r?\n/).filter((entry) => entry.includes('-recipient:'));
  const failed = entries.filter((entry) => /^action: *failed/m.test(entry));
  if (entries.length > 0) {
    const fields = (failed.length > 0 ? failed : entries).flatMap(
      (entry) => entry.match(/^(?:final|original)-recipient:.*/gm) ?? [],
    );
    return { recipients: [...new Set(fields.flatMap((field) => addresses(field)))], permanent: failed.length > 0 };
  }
  const parties = [mail.from, ...(mail.to ?? [])].map((party) => party?.address?.toLowerCase());
  const named = addresses(text.slice(0, 5_000)).filter((address) => !parties.includes(address));
  const listed = addresses(header(mail, 'x-failed-recipients'));
  const permanent = !DELAY.test(fold(`${mail.subject?.slice(0, 60)} ${text.slice(0, 300)}`));
  return { recipients: listed.length > 0 ? listed : named.slice(0, 1), permanent };
}
