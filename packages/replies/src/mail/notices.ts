import { anywhere, bare, exactly, list } from '../words/fold.ts';
import { areNames, fitsSlot, lengthOf, termsOf } from '../words/vocabulary.ts';
import { isClientLine } from './client-lines.ts';
import { strangeToForeignNotices, strangeToNotices } from './notice-words.ts';

const MAIL = '(?:e-?mail|mail|message|communication|transmission|correspondence)';
const THIS_MAIL = `(?:(?:this|these) (?:electronic |internet )?${MAIL}s?|the (?:information|contents?) (?:contained|transmitted|herein))`;

/** What a legal notice or a gateway's banner says of the mail itself. One of these opens each. */
const OPENING = anywhere(list`
  ${THIS_MAIL}.{0,120} (?:confidential|privileged?|private|proprietary|intended|meant|protected|property|belongs?|sole use|scanned|monitored|binding|contract|not an offer|for authori[sz]ed recipients|untrusted sender|constitutes?)
  (?:intended|named|designated) (?:recipient|reader|addressee)s? | addressees? | (?:if|should|in the event|in case) .{0,80}(?:received?|got|reached you|(?:sent|came) to you).{0,60} (?:in error|by (?:mistake|accident))
  (?:accepts?|assumes?|takes?) no (?:liability|responsibility) | (?:(?:not|cannot) (?:accept|be held|be)|(?:company|sender) is not) (?:any )?(?:liab|responsib)\w+ | ${MAIL}s?.{0,40} (?:may be|are|is) (?:monitored|recorded|archived) | (?:reject|disclaim|decline|exclude)s? (?:all |any )?(?:liability|responsibility)
  (?:checked|scanned|scan|swept) for (?:the presence of )?(?:computer )?(?:viruses|malware) | (?:views|opinions).{0,80} (?:author|sender|necessarily|own) | nothing (?:in this ${MAIL}|herein)
  registered (?:in|office|number|no) | regulated by | our privacy (?:policy|notice|statement) | ${MAIL}s?.{0,30} cannot be guaranteed
  ^\W*(?:(?:caution|warning|attention|notice)\W+)?external(?: sender| ${MAIL}|[\]:].{0,40} (?:links|attachments|${MAIL} did not come)) | (?:not|cannot) verify the sender of this | (?:originate[ds](?: from)?|(?:came|comes|sent|is) from|sender is) (?:outside|an external) | ${THIS_MAIL} is external
  confidentiality notice | e-?mail disclaimer | dont often get e-?mail from | phishing | (?:not|dont|never|before) (?:click|open)\w* (?:on )?(?:any )?(?:links|attachments) | think before you click | (?:not|dont) forward this ${MAIL}
  [本此该封](?:电子)?邮件.{0,40}(?:保密|机密|秘密|保护|仅供|仅限|只供|仅代表|不构成|外部|病毒扫描|所有权利) | (?:指定|预期)的?(?:收件|接收)[人者] | 误收 | 错收 | ^\P{L}*外部邮件 | 一封外部邮件 | 钓鱼 | [勿要]点击.{0,6}链接
`);

/** What the rest of a notice says. */
const SEQUEL = anywhere(list`
  prohibited | use is not permitted | (?:share|show) it (?:with|to) anyone | onward distribution | (?:use|distribution|disclosure) by others | (?:open|click) (?:links|attachments) from | communicat\w+ with us | report phish | orders are .{0,30}in writing | corresponded with | unlawful | unauthori[sz]ed | forbidden | liability | liable | virus\w* | malware | privileged? | copyright | rights reserved | (?:it|information) (?:is|may) .{0,20}(?:confidential|private|intended|meant|protected)
  (?:notify|tell|inform|contact|advise|alert) (?:the sender|us) | (?:delete|destroy|erase) (?:it|this|all|any|the (?:${MAIL}|original|material)) | if (?:that|this|it) (?:is|was) not (?:you|meant)
  (?:not|dont|never) (?:be )?(?:read|copy|copied|disclosed?|distributed?|disseminated?|forward|forwarded|rely) | (?:your|share|provide|enter) (?:user ?name|password|credentials)s?
  no (?:purchase|employee|contract|order|agreement|statement here) | contracts? (?:by|via) e-?mail | nothing (?:here|in it) | signed (?:agreement|order|contract) | links (?:or|and) attachments | (?:by|via) e-?mail.{0,40} (?:terms|binding|contract) | (?:calls|${MAIL}s).{0,40} (?:monitor|record|intercept)\w* | (?:may|to) monitor
  personal (?:data|information) | (?:vat|company) (?:registration )?(?:number|no) | suspicious | report.{0,20} to it | (?:careful|caution|cautious|care).{0,30} (?:links|attachments) | content is safe
  (?:禁止|严禁|不得|请勿|切勿|不要).{0,30}(?:使用|阅读|泄露|披露|复制|散发|传播|转发|打开|外传|透露) | 非收件人 | (?:通知|告知|联系)(?:发件人|发送人|发信人|寄件[人者]) | (?:删除|销毁).{0,4}邮件 | 法律责任 | 不代表本?公司 | 未经授权不得 | 著作权 | 不承担 | 病毒 | 谨慎(?:处理|点击|打开)
`);

/** A notice's heading or its last words. */
const FRAME = exactly(list`
  (?:(?:important|legal|confidentiality|privacy|security|e-?mail|confidential) ){0,3}(?:notice|disclaimer|warning|caution|attention|note|statement) | learn why this is important | (?:strictly )?(?:private|privileged) (?:and|&) confidential
  thank you(?: for your (?:cooperation|understanding))? | report suspicious | internal use only | (?:免责|保密|重要|安全|法律)(?:声明|提示|提醒) | (?:谢谢|感谢您?的?)(?:合作|配合)?
`);

const FOREIGN_THEME =
  /vertraulich|adressat|empfänger|absender|unbefugt|confidentiel|destinat[aá]|par erreur|expéditeur|interdite|confidencia|por error|por engano|remitente|prohibid|riservat|mittente|vertrouwelijk|geadresseerde|afzender/;

const SENTENCE_END = /(?<=[.!?])(?<!\b(?:Inc|Ltd|Co|Corp)\.) (?!\d)|(?<=[.!?])\n|(?<=[。！？])/;
const CHINESE_FIRM = /(?<=^|含有|属于|包含)\p{sc=Han}{2,14}?(?:公司|集团)/u;
const LONGEST_NOTICE = 4_000;
/** One rare word among this many cannot turn a sentence about the mail into one about the request. */
const WORDS_PER_RARE_ONE = 8;

/** All of its words are those of notices, but for names and the rare word of a long sentence. */
function isWorded(sentence: string, strangeTo: (folded: string) => string[]): boolean {
  const folded = bare(sentence);
  const hasCase = /\p{Ll}/u.test(sentence);
  const strange = strangeTo(folded.replace(CHINESE_FIRM, (firm) => (fitsSlot(firm.replace('有限', '')) ? '' : firm)));
  // A name stands inside the sentence: where it opens one, its capital shows nothing.
  const inside = sentence.replace(/^\W*\w+ (?=\p{Ll})/u, '');
  const isName = (word: string) => hasCase && /^\P{sc=Han}/u.test(word) && areNames([word], inside, 1);
  if (strange.length > 12 || !strange.every(fitsSlot)) return false;
  return lengthOf(strange.filter((word) => !isName(word))) * WORDS_PER_RARE_ONE <= lengthOf(termsOf(folded));
}

function roleOf(sentence: string): 'opening' | 'sequel' | undefined {
  const folded = bare(sentence);
  if (FRAME.test(folded.replace(/^\P{L}+|\P{L}+$/gu, ''))) return 'sequel';
  if (FOREIGN_THEME.test(folded) && folded.length > 40) {
    if (strangeToForeignNotices.some((strangeTo) => isWorded(sentence, strangeTo))) return 'opening';
  }
  const role = OPENING.test(folded) ? 'opening' : SEQUEL.test(folded) ? 'sequel' : undefined;
  // An answer that runs on into a notice is no part of it, nor is an order about a mail that the request would send.
  const answers =
    /^\W*(?:(?:yes|no|ok|approved?|reject(?:ed)?|同意|批准|拒绝) ?[,.!-]|(?:please )?(?:do not |dont )?send )/.test(
      folded,
    );
  return role && !answers && isWorded(sentence, strangeToNotices) ? role : undefined;
}

/** True if every sentence belongs to a legal notice or a banner. `continued` says that one stands just above. */
function isNotice(lines: readonly string[], continued = false): boolean {
  const joined = lines.join('\n');
  if (joined.length > LONGEST_NOTICE) return false;
  const sentences = joined
    // A short line ends a sentence, with or without a full stop. A long one was wrapped.
    .replace(/(?<=(?:^|\n)[^\n]{0,45}[^\n,，\p{sc=Han}])\n(?=\p{Lu})/gu, '. ')
    .replace(/(?<=\p{sc=Han})\n(?=\p{sc=Han})/gu, '')
    .split(SENTENCE_END)
    .map((sentence) => sentence.replaceAll('\n', ' '))
    .filter((sentence) => termsOf(bare(sentence)).length > 0);
  let opened = continued;
  for (const sentence of sentences) {
    const role = roleOf(sentence);
    if (!role) return false;
    opened ||= role === 'opening' || /disclaimer|confidentiality|and confidential|声明/i.test(sentence);
  }
  return opened && sentences.length > 0;
}

/** Signatures and notices are looked for in this many lines at each end of a passage. What lies between is kept. */
const EDGE_LINES = 80;
export const isNearEdge = (lines: readonly string[], at: number): boolean =>
  at < EDGE_LINES || at >= lines.length - EDGE_LINES;

/** The lines, with a blank in place of each that is part of a notice. */
export function withoutNotices(lines: readonly string[]): string[] {
  const kept: string[] = [];
  let continued = false;
  for (let at = 0; at < lines.length; ) {
    const line = lines[at] as string;
    let end = at;
    if (isNearEdge(lines, at)) {
      while (end < at + 30 && lines[end] && !isClientLine(lines[end] as string)) end++;
      // A line that is an answer or a name is no part of the notice next to it.
      if (end > at + 1 && !isNotice([line], continued) && line.length < 45) end = at;
      while (end > at && !isNotice(lines.slice(at, end), continued)) end = shorter(lines, at, end);
    }
    kept.push(...(end === at ? [line] : Array<string>(end - at).fill('')));
    if (line) continued = end > at;
    at = Math.max(end, at + 1);
  }
  return kept;
}

/** The last place before `end` where a line finishes a sentence. */
function shorter(lines: readonly string[], start: number, end: number): number {
  let at = end - 1;
  while (at > start && !/[.!。！>\]]$/.test(lines[at - 1] as string)) at--;
  return at;
}
