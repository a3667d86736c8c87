import { anywhere, either, fold, LONGEST_LINE, list } from '../words/fold.ts';

const ORIGINAL = either(list`
  original(?: message| mail| email)? | reply message | replied message | 原始邮件 | 原邮件 | 回复的原邮件 | 原始讯息 | 原始信息 | 邮件原件
  ursprüngliche nachricht | original-?nachricht | message dorigine | message original | mensaje original | messaggio originale
  mensagem original | oorspronkelijk bericht | исходное сообщение | 元のメッセージ | 원본 메시지 | 원본 메일
`);
const FORWARDED = either(list`
  (?:begin )?forwarded message | forwarded by .* | 转发的?邮件(?:信息)? | 转寄的?邮件 | 下面是被转发的邮件 | weitergeleitete nachricht | message transféré | mensaje reenviado
`);
export const RULED = new RegExp(`^(?:[-_=—*]{2,} ?${ORIGINAL} ?[-_=—*]{2,}|(?:original message|原始邮件):?)$`, 'u');
export const FORWARD = new RegExp(`^[-_=— ]*${FORWARDED}[-_=—: ]*$`, 'u');

const field = (names: string[]): RegExp =>
  new RegExp(
    `^(?:\\*?${either(names)} ?\\*?:|\\| ?${either(names)} ?\\||${either(names)} (?=\\S*[<\\d@]|")|${either(names)}(?<=\\p{sc=Han}{2}) )`,
    'u',
  );
export const FROM = field(
  list`from | von | de | da | van | fra | från | od | от | 发件人 | 寄件者 | 寄件人 | 发信人 | 差出人 | 送信者 | 보낸 ?사람 | kimden | lähettäjä | feladó | від | από | từ | dari | จาก | מאת | من | nadawca`,
);
export const OTHER_FIELD = field(list`
  sent | date | to | cc | subject | reply-to | importance | sent at | gesendet | datum | an | betreff | envoyé | à | objet | enviado(?: el)? | enviada(?: em)? | fecha | para
  asunto | assunto | data | inviato | a | oggetto | verzonden | aan | onderwerp | skickat | sendt | till | til | ämne | emne | отправлено | дата | кому | тема
  发送时间 | 发送日期 | 时间 | 日期 | 收件人 | 收件者 | 抄送人? | 副本 | 主 ?题 | 主旨 | 寄件日期 | 已传送 | 传送时间 | 送信日时 | 日时 | 宛先 | 件名 | 보낸 ?날짜 | 날짜 | 받는 ?사람 | 제목
  wysłano | do | temat | odesláno | komu | předmět | gönderildi | kime | konu | lähetetty | vastaanottaja | aihe | elküldve | címzett | tárgy | надіслано | đã gửi | đến | chủ đề | dikirim | kepada | subjek
`);

export const WROTE = anywhere(list`
  wrote | writes | schrieb | a écrit | escribió | ha scritto | escreveu | schreef | skrev | kirjoitti | napisał\S* | pisze | napsal\S* | написал\S* | пишет?
  geschrieben | het volgende geschreven | wiadomość napisana przez | ezt írta | a scris | έγραψε | (?:tarihinde )?(?:şunu |şunları )?yazdı | menulis | đã viết | 写道 | 书きました | 書きました | のメール | 작성
`);
const DATE = /(?<!\d)(?:19|20)\d\d(?!\d)|\d[/.-]\d\d?[/.-]\d|\d:\d\d/;
const OPENS = /^(?:-+ ?)?(?:on|am|le|el|il|em|op|den|på|w dniu|dne|at|在) ?\S/;

/** "On Tuesday, Dana wrote:". Whatever was typed into one is found by `typedIntoHeader`. */
function isAttribution(line: string, beforeMarkedQuote: boolean): boolean {
  const closed = /(?::|-{2,})$/.test(line);
  if (!closed && !line.endsWith('wrote')) return false;
  const [dated, addressed, wrote] = [DATE.test(line), line.includes('@'), WROTE.test(line)];
  const short = beforeMarkedQuote && line.split(' ').length <= 6;
  const shaped = wrote
    ? (closed && (dated || addressed || short)) || (dated && OPENS.test(line) && line.endsWith('wrote'))
    : closed && addressed && (dated || line.startsWith('quoting '));
  // The date comes first or last. Words on its other side from the name were typed.
  const typed = /\bon (?:\w+,? ){1,2}\d/.test(line) && !/^[- ]*on /.test(line);
  return shaped && !typed;
}

export interface QuoteHeader {
  length: number;
  forward: boolean;
}

export interface Line {
  text: string;
  /** It began with ">". */
  marked: boolean;
}

/** Finds the headers with which mail clients open a quoted message. The function returned gives the one at a line. */
export function quoteHeaders(
  lines: readonly Line[],
  endsSubject: (line: string) => boolean,
): (at: number) => QuoteHeader | undefined {
  const folded = lines.map(({ text }) => (text.length > LONGEST_LINE ? '…' : text && fold(text)));
  const line = (at: number): string => folded[at] ?? '';

  function fieldsAt(at: number): number {
    if (!FROM.test(line(at)) && !OTHER_FIELD.test(line(at))) return 0;
    let [end, fields, from] = [at, 0, false];
    const isBareSubject = (next: number) =>
      line(next).startsWith('subject ') && !folded.slice(at, next).some((each) => each.includes('subject'));
    // A field may be wrapped, or followed by a blank line.
    for (let next = at; next < at + 16 && next <= end + 1; next++) {
      const isFrom = FROM.test(line(next));
      if (isFrom && from) break;
      if (!isFrom && !OTHER_FIELD.test(line(next)) && !(from && isBareSubject(next))) continue;
      [end, fields, from] = [next + 1, fields + 1, from || isFrom];
    }
    if (line(end - 1).length > 45 && !line(end - 1).includes(line(end)) && endsSubject(line(end))) end++;
    // "From: 6pm, To: 8pm" is no header.
    const named = folded.slice(at, end).some((each) => each.includes('@') || !/\d|day/.test(each));
    return from && named && fields >= (line(at).includes('@') ? 2 : 3) ? end - at : 0;
  }

  function attributionAt(at: number): number {
    let joined = '';
    for (let length = 1; length <= 3 && line(at + length - 1); length++) {
      const next = line(at + length - 1);
      if (length > 1 && (OPENS.test(next) || lines[at + length - 1]?.marked !== lines[at]?.marked)) return 0;
      joined = `${joined} ${next}`.trim();
      const marked = Boolean(lines[at + length]?.marked || lines[at + length + 1]?.marked);
      if (isAttribution(joined, marked && length === 1)) return length;
      // Only a line that has begun as a header, and is long enough to have been wrapped, goes on in the next.
      if (joined.length < 30 || !(DATE.test(joined) || joined.includes('@'))) return 0;
    }
    return 0;
  }

  return (at) => {
    if (!line(at)) return;
    const forward = FORWARD.test(line(at));
    if (forward || RULED.test(line(at))) {
      const gap = line(at + 1) ? 1 : 2;
      const fields = fieldsAt(at + gap) || Number(FROM.test(line(at + gap)));
      return { length: fields ? gap + fields : 1, forward };
    }
    const length = fieldsAt(at) || attributionAt(at);
    return length ? { length, forward: false } : undefined;
  };
}

/** Some clients run the reply, their signature and the quote's header together. GroupWise's header looks like a quote. */
export const unglue = (text: string): string =>
  text
    .replace(/^>>> ?(.{5,200}\d:\d\d.{0,10}?) ?>>> *$/gm, 'On $1 wrote:')
    .replace(/(?<!-)-{4,20} ?(?:Original [Mm]essage|原始邮件|原始郵件) ?-{4,20}/g, (rule, at) =>
      /(?:^|\n)[> ]*$/.test(text.slice(Math.max(0, at - 20), at))
        ? rule.replace(/$/, text[at + rule.length] === '\n' ? '' : '\n')
        : `\n${rule}\n`,
    )
    .replace(/(?<=[^\s>]) {2,8}(?=On \w+day, )|(?<=[\p{L}.!])(?=Sent from (?:my|Yahoo) )/gu, '\n');
