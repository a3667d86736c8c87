import type { Context } from '../reading.ts';
import { kindsIn } from '../verdict.ts';
import { ADDRESS, fold, LINK, list } from '../words/fold.ts';
import { CONDITION } from '../words/hedges.ts';
import { areNames, termsOf, vocabulary } from '../words/vocabulary.ts';
import { FORWARD, FROM, OTHER_FIELD, RULED, WROTE } from './quote-headers.ts';

/** The request's code, or a ticket's number. */
const CODE = String.raw`\[#?(?:[a-z]{2}- ?)?(?:(?=[a-z]*\d)[a-z\d]{8,}|[a-z]{16,})\]`;

/** The subject that swaks writes where it is given none. */
const SWAKS = String.raw`^test [a-z]{3}, \d\d [a-z]{3} \d{4} [\d:]{8} [+-]\d{4}$`;

/** What clients and gateways add to a subject, and what a request's has before its title. */
const strangeToSubjects = vocabulary(
  `re aw sv vs antw odp ynt res rif r fw fwd wg tr external ext extern externe email e mail sender message caution warning spam suspected
  secure secured encrypt encrypted approvals bulk unverified internal confidential reminder urgent a the your request approval reply answer response
  回复 答复 回信 转发 外部 邮件 提醒 紧急 待 需要 审批 请求 申请 无主题 返信 회신`,
  list`(?:approval|action) (?:needed|required|requested) | no subject | spam\? | ${CODE} | re\[\d+\] | re\(\d+\) | ${SWAKS}`,
);

const strangeToHeaders = vocabulary(
  `on at am pm um le à el a las la il giorno alle ore em às de op om den kl på w dniu o dne г в quoting utc gmt from to cc date sent subject
  hat heeft dnia godz użytkownik klo kello v odesílatel időpont în vào lúc pada tanggal pukul р о στις π μ ο η s m בתאריך ב מאת
  年 月 日 时 点 分 秒 在 于 於 上午 下午 中午 晚上 凌晨 早上 午前 午後 午后 无 년 월 일 오전 오후 님이 mailto 月 火 水 木 金 土`,
  list`\d+(?:st|nd|rd|th|[ap]m)? | (?:星期|周)[一二三四五六日天] | (?:do not|no)[ -]?reply | on behalf of | no dia | by(?= *:) | 代表 | (?<=\d)[년월일]`,
);

const LOCALES = 'en de fr es pt it nl sv da nb fi pl cs hu ro tr ru uk el he id vi ko'.split(' ');
const calendars = new Map<string, Set<string>>();

/** The names of the months and the days, in full and short. */
function calendarOf(locale: string): Set<string> {
  const dates = Array.from({ length: 12 }, (_, month) => new Date(2027, month, 1 + (month % 2) * 4));
  const week = Array.from({ length: 7 }, (_, day) => new Date(2027, 0, 1 + day));
  const names = (['long', 'short'] as const).flatMap((width) =>
    [...dates, ...week].map(new Intl.DateTimeFormat(locale, { weekday: width, month: width, day: 'numeric' }).format),
  );
  const words = termsOf(fold(names.join(' ')));
  return new Set([...words, ...words.map((word) => word.slice(0, 3)), ...words.map((word) => word.slice(0, 2))]);
}

const isCalendarWord = (word: string, locale: string): boolean =>
  (calendars.get(locale) ?? calendars.set(locale, calendarOf(locale)).get(locale))?.has(word) === true;

/** Whether a folded subject has words that neither we nor a mail system put there, other than a yes. */
export function typedIntoSubject(subject: string, { title, sent }: Context): boolean {
  const ours = [...(sent ?? []).map((mail) => mail.subject), title].map((own) => fold(own?.slice(0, 1_000) ?? ''));
  const rest = ours.reduce((text, own) => (own ? text.replaceAll(own, ' ') : text), subject);
  if (!sent) return CONDITION.test(rest);
  // A subject may have been wrapped or cut short.
  const whole = ours.join('\n');
  const typed = strangeToSubjects(rest).filter((word) => rest !== subject || !whole.includes(word));
  return typed.length > 0 && !kindsIn(typed.join(' '), title);
}

/** Whether a folded line is what a client wrapped off the end of our subject. */
export function isEndOfSubject(line: string, { title = '', sent = [] }: Context): boolean {
  const end = line.replace(new RegExp(CODE), '').trim();
  return [title, ...sent.map(({ subject = '' }) => subject)].some(
    (own) => fold(own).endsWith(end) && fold(own) !== end,
  );
}

const SUBJECT =
  /(?:^|[ *|])(?:subject|betreff|objet|asunto|assunto|oggetto|onderwerp|ämne|emne|тема|主 ?题|主旨|件名|제목|temat|předmět|konu|aihe|tárgy|chủ đề|subjek)(?: ?\*?[:|]| )/u;
const MOST_NAMES = 60;

/** The lines of a quote's header that have more than labels, a date, names, addresses and our subject. */
export function typedIntoHeader(header: string, context: Context): string {
  const fields = header.split('\n').reduce<string[]>((all, line) => {
    const isField = FROM.test(fold(line)) || OTHER_FIELD.test(fold(line)) || SUBJECT.test(fold(line));
    if (RULED.test(fold(line)) || FORWARD.test(fold(line))) return all;
    all.push(isField ? line : `${all.pop() ?? ''} ${line}`);
    return all;
  }, []);
  const mailboxes = [...(header.match(ADDRESS) ?? []), context.address ?? '', ...(context.names ?? [])];
  const known = new Set(termsOf(fold(mailboxes.join(' '))));
  const title = fold(context.title?.slice(0, 100) ?? '');
  const isTyped = (field: string): boolean => {
    const [parties = '', ...subject] = fold(field.replace(LINK, ' ').replace(ADDRESS, ' ')).split(SUBJECT);
    // Another mail's subject is not ours to compare.
    const isOurs = title !== '' && subject.join(' ').includes(title);
    if (subject.length > 0 && typedIntoSubject(subject.join(' '), isOurs ? context : { title: context.title }))
      return true;
    const rest = parties.replace(FROM, ' ').replace(OTHER_FIELD, ' ').replace(WROTE, ' ');
    const strange = strangeToHeaders(rest.replace(/(?<=\d)(?=\p{sc=Hang})/gu, ' ')).filter((word) => !known.has(word));
    const isIn = (locale: string) =>
      areNames(
        strange.filter((word) => !isCalendarWord(word, locale)),
        field,
        rest === parties.replace(WROTE, ' ') ? 6 : MOST_NAMES,
      );
    return !areNames(strange, field, 2) && !LOCALES.some(isIn);
  };
  return fields.filter(isTyped).join('\n');
}
