/** Traditional characters and their simplified forms, in pairs: those that the phrases here use. */
const PAIRS =
  '準准發发佈布沒没問问題题議议異异見见謝谢請请絕绝駁驳過过執执確确認认審审線线產产環环計计劃划畫划繼继續续進进這这個个們们麼么' +
  '嗎吗暫暂緩缓後后時时間间測测試试驗验證证無无誤误檢检閱阅讀读許许贊赞對对開开應应該该還还會会則则僅仅須须務务備备遷迁庫库' +
  '據据數数滾滚風风險险變变單单訂订項项內内順顺頌颂視视總总經经監监師师術术團团隊队負负責责員员專专運运維维資资訊讯電电話话' +
  '機机郵邮傳传網网號号區区樓楼層层聲声為为獲获權权刪删複复製制轉转並并於于與与來来從从動动覆复寫写說说給给讓让幫帮點点週周' +
  '條条決决棄弃將将當当結结辦办處处際际質质設设財财構构業业銷销灣湾臺台聯联繫系報报馬马現现氣气長长難难錯错實实禮礼評评補补' +
  '體体態态預预況况戶户簽签達达夥伙啟启統统謹谨慮虑詢询係系關关歸归屬属護护義义輕轻擊击鏈链連连遞递爾尔腦脑勞劳煩烦帳账擱搁' +
  '張张劉刘陳陈楊杨黃黄趙赵吳吴孫孙羅罗鄭郑葉叶蘇苏協协課课';
const SIMPLIFIED = new Map(PAIRS.match(/../g)?.map(([traditional, simplified]) => [traditional, simplified]));

/** Drops what a reader cannot see. Node 20 leaves windows-1252 punctuation as control characters: those are put right. */
export const tidy = (text: string): string =>
  text
    .replace(/\r\n?|[\u2028\u2029]/g, '\n')
    .replace(/[\u200b-\u200f\u202a-\u202c\u2060-\u2069\ufeff\u00ad\ufffc]|\u034f/g, '')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/[\x91-\x97]/g, (control) => '‘’“”•–—'.charAt(control.charCodeAt(0) - 0x91));

/** One spelling for matching: lower case, half width, simplified, single spaces, and no apostrophes ("wont"). */
export const fold = (text: string): string =>
  text
    .replace(/(?<=\p{L})['’‘`´ʼ](?=\p{L})/gu, '')
    .normalize('NFKC')
    .toLowerCase()
    .replace(/\p{sc=Han}/gu, (character) => SIMPLIFIED.get(character) ?? character)
    .replace(/[^\S\n]+/g, ' ')
    .trim();

/** A long line that runs on in lower case was broken by the mail client, not by its writer. */
export const unwrap = (text: string): string => text.replace(/\n(?<=[^\n]{54}[^\n.!?。]\n)(?=[a-z\p{sc=Han}])/gu, ' ');

/** Chinese has no spaces, so each of its characters counts as a word. So does a question mark or an emoji. */
export const wordsOf = (folded: string): string[] =>
  folded.match(/[\p{sc=Han}\p{Extended_Pictographic}?]|[^\p{sc=Han}\p{P}\p{S}\p{Z}\p{C}\p{M}]{1,200}/gu) ?? [];

export const literal = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');

/** Patterns, written one to a line or with ` | ` between them. */
export const list = (source: TemplateStringsArray, ...parts: string[]): string[] =>
  String.raw(source, ...parts)
    .split(/\n| \| /)
    .map((pattern) => pattern.trim())
    .filter(Boolean);

export const either = (patterns: readonly string[]): string => `(?:${patterns.join('|')})`;

/** Matches anywhere except inside a Latin word or a number. */
export const EDGE = '(?:(?<![a-z0-9])|(?![a-z0-9]))';

/** Finds any of the patterns, as whole words. */
export const anywhere = (patterns: readonly string[]): RegExp => new RegExp(EDGE + either(patterns) + EDGE, 'u');

/** Matches a text that is one of the patterns and nothing else. */
export const exactly = (patterns: readonly string[]): RegExp => new RegExp(`^${either(patterns)}$`, 'u');

export const LINK = /<?(?:https?:\/\/|mailto:|tel:|www\.)[!#-;=?-~]{1,2000}>?|\[(?:cid|image):[^\]\n]{0,200}\]/gi;
export const ADDRESS = /(?<![\w.+=-])[\w.+=-]{1,64}@[\w-]{1,63}(?:\.[\w-]{1,63}){1,6}/g;

/** Folded, without links, and with the word "address" for each address. */
export const bare = (text: string): string => fold(text.replace(LINK, ' ').replace(ADDRESS, 'address'));

/** No signature, header or yes has a longer line. Past it, patterns are not tried, which keeps the time linear. */
export const LONGEST_LINE = 400;
