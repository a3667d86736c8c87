import { ADDRESS, anywhere, exactly, fold, LINK, list } from '../words/fold.ts';
import { HEDGE, SHOP_TALK } from '../words/hedges.ts';
import { lengthOf, termsOf } from '../words/vocabulary.ts';
import type { Signer } from './signature.ts';

/**
 * What a part of a card's line is, by its form. The first four show by themselves what they are, and a `job` (or a team) does
 * by its last noun. A `title` (capitalised words) and a `phrase` (any words) could as well be a limit: only their place can tell.
 */
export type Part = 'own name' | 'contact' | 'link' | 'firm' | 'job' | 'title' | 'phrase';

const PHONE = /(?<![\w.])\+?\(?\d[\d ().-]{5,20}\d(?: ?(?:x|ext\.?|转|#) ?\d{1,5})?/g;
const EXTENSION = /(?:邮编|\bext(?:ension|n)?\.?|\bpager|分[机機]|[内內][线線])[:： ]{0,2}\d{2,6}/gi;
const KEY =
  /\b(?:gpg|pgp|openpgp)(?: key| fingerprint| id){0,2}:? (?:(?:\d{4}[rd]|rsa\d{4}|ed25519)\/)?(?:0x)?[\da-f /]{8,60}/gi;
const DATE_OR_TIME =
  /^\(?(?:20\d\d[-.]\d\d?[-.]\d\d?|\d\d?[-.]\d\d?[-.]\d{1,4}|\d\d?\.?[03]0 ?- ?\d\d?\.?[03]0)(?: |$)/;
export const DOMAIN =
  /(?<![\w.-])(?:[a-z0-9-]{1,63}\.){1,4}(?:com|org|net|io|dev|co|cn|uk|de|ai|tw|hk|nl|fr|ca|au|in|edu|gov|app|example)\b(?:\/[\w/.-]{0,100})?|(?<=(?:slack|twitter|github|instagram|x|teams):? |\| )@[\w.-]{2,30}/gi;
const PRONOUNS = /\b(?:pronouns: )?(?:he|she|they) ?\/ ?(?:him|her|them)(?: ?\/ ?(?:his|hers|theirs))?/gi;
/** Letters around a name, and an abbreviated label. */
const ORNAMENT =
  /\b(?:Dr|Prof|Mr|Mr?s|[JS]r|Esq|Ph\.?D|[MB]Sc|[PC]\.?Eng)\b\.?|(?<=^|\s)(?:[A-Za-z]:|[A-Za-z]\.?(?= +\|))|[📞📱📧✉☎🌐📍]\uFE0F?/gu;
const BETWEEN_PARTS =
  /[|｜·•,，:：/()（）<>[\]*]| [-–—@] | at (?=\p{Lu})|^[-–—~]+|\s{2,}|(?<=\p{sc=Han}) (?![\dA-Z]\d*\s?[号座层楼]|[号座层楼])/u;

const ROLES = list`
  lead(?:er)? | manager | mgr | director | head | chief | officer | president | [sea]?vp | c[a-z]{1,2}o | (?:co)?founder | owner | partner | engineer | developer
  architect | analyst | admin(?:istrator)? | specialist | consultant | coordinator | supervisor | controller | accountant | counsel | scientist | designer
  associate | assistant | executive | sre | dba | chair | treasurer | secretary | auditor | advis[eo]r | professor | researcher | technician
  \p{L}*leiter(?:in)? | responsab(?:i?le) | directeur | directrice | gerente | jef[ea]
`;
const ROLE = anywhere(ROLES);
const ROLE_LAST = new RegExp(`${ROLE.source}(?:$| of | i{1,3}$)`, 'u');
/** What ends the name of a team, a Chinese job or a Chinese firm. */
const UNIT =
  /(?: (?:team|dept\.?|department|division|programme|office|operations|engineering|services|cent(?:er|re))|(?<!全)部|部门|[组处科室]|中心|团队|事业群|业务线|[经协副襄助]理|总监|主[管任]|[部组处科课事院]长|总裁|负责人|[程构计析]师|专[家员]|顾问|会计|创始人|合伙人|官|公司|集团|科技|银行|研究[院所]|医院|大学|[工物商农置药实]业|教育|汽车|电子|医药|证券|保险|物流|能源|传媒)$/u;
const LEGAL_FORM =
  /(?:(?:^| )(?:(?:(?:pvt|pty|pte|co)\.? ?)?(?:corp|corporation|inc|ltd|limited|llc|llp|plc|gmbh|ag|b\.?v|n\.?v|s\.?a|ab|oy|k\.k|s\.?r\.?l|s\.?p\.?a|s\.l|sas|sarl|ltda|kg)\.?)|(?:股份)?有限(?:责任)?公司)$/;

/** A street with a number, a postcode, or the number of a firm in a register. */
const POSTAL = anywhere(list`
  \d+[a-z]? .*(?<![a-z])(?:street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|drive|way|square|place|plaza|parkway|pkwy|highway|hwy|court|quay|park|house|tower|building|rue)
  (?:suite|ste|floor|level|room|box)\.? #?\d+[a-z]? | \d+(?:(?:st|nd|rd|th) floor|/f) | [a-z]{2,3} \d{4,5}(?:-\d{4})?$ | [a-z]{1,2}\d[a-z\d]? \d[a-z]{2} | [a-z]\d[a-z] \d[a-z]\d
  (?<=^|, )\d{4,5} \p{L}+$ | ,.* \d{6}$ | (?:av|avenue|via|calle|rua)\.? .* \d+ | \p{L}+(?:straße|strasse|str\.|weg|platz|straat|gracht) \d+[a-z]? | [市区].*\d ?[号座栋层楼室]
  (?:hr[ab]|abn|kvk|vat|siret|licen[sc]e)[ :#no.]{1,6}[a-z]{0,2}\d[\d .]{3,}
`);

/** The small words that a title leaves in lower case. */
const PARTICLE = exactly(
  list`of | and | for | the | in | on | d[aeiou]s? | del | der | la | van | von | und | et | y | e | rue | plc | \d.*`,
);
/** What a clause has and a name does not, beyond the hedges: pronouns, modals, prepositions, and words of time or amount. */
const CLAUSE = anywhere(list`
  me | my | im | ill | youre | they | he | she | them | these | those | will | can | could | would | might | shall | or | because | so | also | too | goes | gets
  ^(?:with|to|for|from|by|via|on|in|at|as|per|and|up|off|over|under|within|behind|during|outside|not?e?|nb|fyi) | (?:to|on|in|at|for|the)$ | ^(?:ring|text|page) | next | last | second | early | late | now | asap
  lunch\w* | eve | weekdays? | (?:max|min|cap) \d+ | capped | skip\w+ | caveats? | exceptions? | mandatory | (?:de|re)ferred | unapproved
  ^(?:交(?![易付通互])|经(?![理营济销])|用(?!户)|[报送转与跟在从到按把将向叫带走去另]) | [我你您他她吧了] | 同步 | 避 | 记得 | 注意 | 务必 | 备注 | 签字 | 审批
`);
/** Names and trades that are spelt like a hedge. */
const HOMONYM =
  /\b(?:IT|[Oo]n[ -][Cc]all|Call(?= Cent)|No\.(?= ?\d)|First(?= \p{Lu}\p{Ll}+ \p{Lu}))\b|No\.(?= ?\d)|有限|改变|未来|前海|部分(?=公司)/gu;

export const isTitle = (text: string): boolean =>
  /^[^\p{Ll}]|^\p{Ll}\p{Lu}/u.test(text) &&
  (text.match(/(?<![\p{L}\d'’.-])\p{Ll}+(?![\p{L}\d])/gu) ?? []).every((word) => PARTICLE.test(word));

/** Whether a person may be saying something here, whatever the other words are. */
function isSpoken(folded: string): boolean {
  return HEDGE.test(folded) || CLAUSE.test(folded) || termsOf(folded).some((word) => !/^[\p{L}\d]/u.test(word));
}

function partOf(text: string, known: Signer, isOfJob: boolean): Part | undefined {
  const folded = fold(text);
  if (known.isOwnName(text)) return 'own name';
  const plain = fold(text.replace(HOMONYM, 'X'));
  if (isSpoken(plain) || DATE_OR_TIME.test(folded)) return;
  const length = lengthOf(termsOf(folded));
  const titled = isTitle(text) && length <= 10 && !/[!;。"“]|\p{L}{5}\.(?: |$)/u.test(text);
  if (titled && (LEGAL_FORM.test(folded) || known.isEmployer(folded))) return 'firm';
  if (titled && (ROLE_LAST.test(folded) || UNIT.test(folded))) return 'job';
  // Only a job may share a word with the request: "Production Support Lead".
  if (!ROLE.test(folded) && !isOfJob && (SHOP_TALK.test(plain) || known.isAboutRequest(folded))) return;
  return titled ? 'title' : length <= 12 ? 'phrase' : undefined;
}

/** "Senior site reliability engineer" and "Product Owner Checkout": a job only right under a whole name. */
export const hasRole = (line: string): boolean =>
  isTitle(line)
    ? ROLE.test(fold(line))
    : ROLE_LAST.test(fold(line)) && !/\b(?:the|an?|our|your|with|to|by)\b/i.test(line);

/** The parts of a line, or nothing if one of them has no place in a card. */
export function partsOf(line: string, known: Signer): Part[] | undefined {
  const details: Part[] = [];
  const take = (detail: string) => {
    details.push(/\w\/\w/.test(detail) && !/linkedin|^\[|^<?mailto/i.test(detail) ? 'link' : 'contact');
    return '|';
  };
  const rest = [LINK, ADDRESS, DOMAIN, EXTENSION, KEY]
    .reduce((text, detail) => text.replace(detail, take), line)
    .replace(PHONE, (number) => (DATE_OR_TIME.test(number) || /^\d{1,6}$/.test(number) ? number : take(number)))
    .replace(PRONOUNS, '|')
    .replace(ORNAMENT, '|')
    // A Chinese company has its city in brackets, in the middle of its name.
    .replace(/(?<=\p{sc=Han})[（(](\p{sc=Han}{2,3})[）)](?=\p{sc=Han})/u, '$1')
    .replace(/,(?= (?:Inc|Ltd|LLC)\b)/, '')
    .replace(/[联聯][系繫絡](?=电话|電話|方式|地址)|\b[Ee]-?mail\b/g, '');
  const texts = rest
    .split(BETWEEN_PARTS)
    .map((text) => text.trim())
    .filter((text) => /[^\s.;]/.test(text));
  const isPostal = texts.length <= 12 && POSTAL.test(fold(rest)) && texts.every(isTitle);
  const parts = texts.map((text, at): Part | undefined => {
    const part = partOf(text, known, at > 0 && isTitle(text) && hasRole(texts[0] as string));
    if (part !== 'title' && part !== 'phrase') return part;
    // One word beside a number or an address is its label, and capitals after a name are a degree.
    const isLabel = details.includes('contact') && lengthOf(termsOf(fold(text))) <= (/\p{sc=Han}/u.test(text) ? 2 : 1);
    const name = texts[at - 1] ?? '';
    const isAlias = /^\p{sc=Han}+$/u.test(name) && /^\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+$/u.test(text);
    if ((isAlias || /^[A-Z]{3,5}$/.test(text)) && known.isOwnName(texts[0] as string)) return 'own name';
    return isPostal || isLabel ? 'contact' : part;
  });
  const all = [...parts, ...details];
  return all.length > 0 && all.every((part) => part !== undefined) ? all : undefined;
}
