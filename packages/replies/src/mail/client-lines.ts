import { bare, either, exactly, fold, LINK, LONGEST_LINE, list } from '../words/fold.ts';
import { areNames, termsOf, vocabulary } from '../words/vocabulary.ts';
import { DOMAIN } from './card-parts.ts';

const DEVICE = exactly(list`
  iphone | ipad | ipod | android | i(?:pad)?os | mac(?:os)? | windows | samsung | galaxy | pixel | google | huawei | xiaomi | blackberry | mobile | cell | wireless | smart | (?:smart|cell)?phone
  small | tiny | screen | keyboard | device | tablet | desktop | web(?:mail)? | outlook | e?-?mail | gmail | yahoo | aol | proton | spark | superhuman | k-9 | thunderbird | bluemail | nine | zoho | apple | watch | network | client
  verizon | t-mobile | at&t | [45]g | lte | app | secure | encrypted | pro | for | on | with | using | an? | the | my | new | all | [a-z]?\d{1,2} | [a-z]+\.(?:com|net)
  für | para | pour | per | voor | för | til | dla | для
`);
const APOLOGY =
  '(?:(?:so |please |pls |kindly ){0,2}(?:excuse|forgive|pardon|ignore|apologies for|sorry for) (?:any |my |the )?(?:brevity|typos|(?:spelling )?(?:errors|mistakes))(?:(?:,| and| or) (?:any )?(?:brevity|typos|autocorrect))*)';
const APOLOGY_AT_END = new RegExp(`[.,;]? (?:[-–—] )?${APOLOGY}$`, 'i');

/** "Sent from…" and "Get…" in any language, around the name of a device or an app. */
const ADVERT = new RegExp(
  `^${either(list`
    (?:sent|sent securely) (?:from|via|with|using|by|on) | secured with | get | download | (?:gesendet )?(?:von|mit)(?: meinem| der)? | envoyé (?:de|depuis|à partir de|avec)(?: mon)? | obtenir | télécharger
    enviado (?:desde|do|de|con|com)(?: mi| meu)? | obtener | obter(?: o)? | inviato da(?:l mio)? | scarica | ottieni | verzonden (?:vanaf|vanuit|met)(?: mijn)? | verstuurd vanaf mijn
    skickat från(?: min)? | sendt fra(?: min)? | wysłane z(?: mojego)? | отправлено (?:с|из)
  `)} (.{2,80}?)(?: gesendet)?$`,
  'iu',
);
const CHINESE_ADVERT =
  /^(?:[本此该]邮件)?(?:发送?自|来自|签名由|从|获取|取得|下载|使用|由|通过) ?(?:我的)?(.{2,30}?) ?(?:定制|发送|传送|发出|发来的邮件)?$/u;
const strangeToChineseAdverts = vocabulary(`
  邮箱 邮件 手机 智能 客户端 版 大师 应用 平板 电脑 移动 企业 专属 商务 微信 飞书 钉钉 网易 腾讯 新浪 搜狐 阿里 云 华为 小米 红米 荣耀 魅族 三星 一加 安卓 苹果 适用于 的
  qq 126 139 163 189 vivo oppo foxmail mate
`);

const LABEL = '(?:general|public|restricted|proprietary|confidential|internal|business)(?: use)?(?: only)?';
/** The words of a plea not to print. */
const PLEA =
  '(?:please|consider|think|of|about|the|environment|before|printing|print|this|e-?mail|message|save|a|trees?|paper|do|not|dont|unless|you|your|really|absolutely|need|to|its|it|is|necessary|go|be|green|environmental|responsibility)\\b';
/** What an app says of itself, after its name. */
const BOAST =
  /(?:[,;] | - )(?:(?:the|best|free|e-?mail|app|for|work|enjoy|secure|private|fast|ad-free|emails|and|&) ?){3,9}:?$/i;

const STOCK_LINE = exactly(list`
  ${APOLOGY} | (?:acked|reviewed|signed-off)-by: [\p{L}.]+(?: [\p{L}.]+){0,2} <address> | (?:iphone|ipad|android)から送信 | outlook for \w+ ?を(?:入手|取得) | 나의 \w+에서 보냄
  \[?(?:external|ext|external (?:e-?mail|sender|message)|外部邮件)\]? | (?:information |data )?(?:classification|sensitivity):? (?:${LABEL}|unclassified|official|normal|low|high) | c\d[ -]+${LABEL} | (?:internal|confidential)(?: use(?: only)?)?
  (?=.*print)(?:${PLEA}[ .,!:–—-]{0,3}){3,25} | (?=.*打印)(?:请|考虑|环保|保护环境|节约|用纸|纸张|如|若|非|无|必要|勿|不要|打印|[此本]?邮件|之?前|[,。!]){3,20} | virus-free | (?:pronouns: )?(?:he|she|they) ?/ ?(?:him|her|them)(?: ?/ ?(?:his|hers|theirs))?
  (?:visit|find) us(?: at| online)?:? | for (?:more|further) (?:information|details),? (?:please )?visit(?: us| our website)?(?: at)?:? | (?:time ?zone|tz):? (?:[a-z]{1,3}t|utc|[a-z]+/[a-z_]+)(?: ?\(?(?:utc|gmt) ?[+-][\d:]{1,5}\)?)? | (?:wechat|skype|微信号?|钉钉号?) ?: ?[\w.-]{4,30}
  (?:upcoming|planned) (?:pto|ooo|leave|vacation|holidays?|time off|out of office):? (?:(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}|st|nd|rd|th|to|[\d ,./&–-]){3,40}
  (?:iso(?:/iec)? ?\d{4,5}(?::\d{4})?|soc ?2(?: type (?:ii|2))?) (?:certified|compliant) | great place to work(?: certified)?(?: 20\d\d)?
  you received this message because you are subscribed to the google groups "[^"]{1,60}" group | 祝您?(?:(?:工作顺利|生活愉快|身体健康|万事如意|一切顺利),?){1,3}
  (?:book|schedule) (?:a )?(?:time|meeting|call)(?: (?:to meet )?with me)?:? | (?:were|we are) hiring | (?:(?:follow|find|connect with) (?:us|me)(?: on)?:? )?(?:(?:linkedin|twitter|x|facebook|instagram|youtube|github|website|blog)[ |,·•]{0,4}){2,6}
  (?:follow|find|connect with) (?:us|me) on (?:linkedin|twitter|x|facebook|instagram|youtube|github)
  (?:(?:my )?(?:working|office) (?:hours|days)(?: are)?:?|i work|(?:工作|办公)时间)(?: |周[一二三四五]|至|and|&|[\d:,.–-]|[ap]m|to|(?:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri)(?:days?)?|[a-z]{1,2}t|utc){3,40}
  my working (?:hours|day) may (?:not be|differ from) your(?:s| working (?:hours|day))(?:\. please (?:do not|dont) feel (?:obliged|obligated|pressured) to (?:reply|respond) outside (?:of )?your(?: normal| own| working| work){0,2}(?: hours| schedule)?)?
`);

/** German law has a firm name its officers in each mail. */
const OFFICERS = /^(?:geschäftsführ\p{L}+|vorstand):/iu;

const isDevice = (word: string): boolean => DEVICE.test(word.toLowerCase());

/** No list has every product, so two names may stand beside a device that we know, and one after "Sent with". */
function isAdvert(line: string): boolean {
  const chinese = CHINESE_ADVERT.exec(fold(line))?.[1];
  if (chinese) return strangeToChineseAdverts(chinese).every(isDevice);
  const words =
    ADVERT.exec(
      line
        .replace(APOLOGY_AT_END, '')
        .replace(BOAST, '')
        .replace(/ ?\([^\p{L}\d]*$/u, ''),
    )?.[1]?.match(/[^\s,®™!]+/g) ?? [];
  const others = termsOf(fold(words.filter((word) => !isDevice(word)).join(' ')));
  const isNamed = words.some((word) => word.length > 3 && isDevice(word));
  if (/^sent /i.test(line)) return words.length > 0 && areNames(others, line, isNamed ? 2 : 1);
  return isNamed && areNames(others, line, /^(?:get|download) /i.test(line) ? 0 : 1);
}

/** A rule, a picture, or the line that a mail client adds by itself. */
export function isClientLine(line: string): boolean {
  if (line.length > LONGEST_LINE) return false;
  if (/^(?:[-_=*~—─━|·•\s]|\[(?:cid|image):[^\]]*\])*$/.test(line)) return true;
  const trimmed = (text: string) => text.replace(/^[-–—*( ]+|[.:!。*)\][( ]+$/g, '').replace(/\s+/g, ' ');
  if (OFFICERS.test(line) && areNames(termsOf(fold(line)), line, 12)) return true;
  return (
    STOCK_LINE.test(trimmed(bare(line).replace(DOMAIN, ' ')).replace(/^\[/, '')) ||
    isAdvert(trimmed(line.replace(LINK, ' ')))
  );
}
