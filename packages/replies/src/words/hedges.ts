import { anywhere, list } from './fold.ts';

// No text is dropped only because it lacks these words. They keep a person's words out of a card, a notice or a name's slot,
// they screen a quoted mail that is not ours, and they say why a reply decided nothing.

const DAY = '(?:mon|tues|wednes|thurs|fri|satur|sun)day';
const WHEN = list`tomorrow | tonight | later | next (?:week|month|sprint) | 明天 | 明早 | 今晚 | 下周 | 稍后 | 晚点`;

/** Wording that sets a condition wherever it stands. */
const CONDITIONS = list`
  (?:only|not|just) (?:if|after|once|when|until|till|before|yet) | (?:as|so) long as | on (?:the )?condition
  but (?:only|not|wait|first|please|hold|do|dont|make|skip|use|after|no) | (?:provided|providing|assuming) (?:that|the|you|we|it)
  (?:staging|canary|dev|test|qa) (?:only|first) | only (?:to|on|in|for) (?:staging|canary|dev|test|qa)
  hold (?:off|on|it|this|until|till) | wait (?:for|until|till) | second thoughts? | scratch that | changed my mind
  但是? | 不过 | 前提 | 除非 | 只要 | 先别 | 先不 | 暂缓 | 等等 | 等一下 | [等待先].{1,30}[再才] | [后了]再 | 才[能可行] | [只仅][能发上] | 仅限(?:灰度|测试|预发)
`;
export const CONDITION = anywhere(CONDITIONS);

/** How a remark starts, unlike a line of a request or of a legal notice. */
export const REMARK = new RegExp(
  `^[-*(\\[ ]{0,4}${
    anywhere(list`
      p\.? ?s | btw | but | however | although | though | except | only | wait | hold | stop | actually | also | once | after
      provided | assuming | pending | subject to | make sure | please (?:wait|hold|make sure|check|run|skip|use) | skip | first
      that is | i | im | id | ill | lets | no[,.!] | nope | not | 另外 | 还有 | 补充 | 对了 | 注意先 | 等 | 先 | 只 | 我[^们司公]
    `).source
  }`,
  'u',
);

/** Talk of the work or of its timing, which no legal notice or banner has. */
export const SHOP_TALK = anywhere([
  ...CONDITIONS.filter((pattern) => !pattern.startsWith('但') && !pattern.startsWith('but')),
  ...WHEN,
  ...list`
    (?:re)?deploy\w* | roll ?(?:out|back) | ship | staging | canary | prod | production | migrat\w+ | back ?ups? | database | dba
    tests? | testing | qa | ci | freeze | refund\w* | wait\w* | sign(?:s|ed)?[ -]?off | go ahead | v?\d+\.\d+\.\d+ | instead
    \d{1,2}(?::\d\d)? ?[ap]m | \d{1,2}:\d\d | ${DAY} | noon | midnight | weekend | today | first | but (?:only|wait|hold|skip)
    i | im | ill | my (?:ok|go|approval) | this (?:approval|release|change|one) | (?:asks?|check with) | hold (?:the|back) | \d+ ?%
    上线 | 部署 | 发版 | 灰度 | 回滚 | 备份 | 迁移 | 压测 | 测试 | 预发 | 生产环境 | 退款 | [\d一两二三四五六七八九十]点 | 周[一二三四五六日末] | 再发 | 今天
  `,
]);

/** Any word that could limit, delay, doubt or redirect a yes. No name or job title has one. */
export const HEDGE = anywhere([
  ...CONDITIONS,
  ...WHEN,
  ...list`
    if | unless | until | till | til | once | after | afterwards | before | when | whenever | while | provided | providing | assuming
    but | however | though | although | except | excluding | without | only | just | first | then | instead | rather | yet | subject
    not | no | never | nope | dont | cant | wont | cannot | wait\w* | awaiting | hold(?:s|ing)? | stop\w* | pause\w* | cancel\w* | abort\w*
    reject\w* | den(?:y|ied) | declin\w+ | veto\w* | block(?:ed|er|ing)? | pending | conditional\w* | conditions? | contingent
    tentative\w* | provisional\w* | partial\w* | maybe | perhaps | probably | unsure | tbd | tbc | draft | depend\w* | kidding | joke
    must | should | needs? | needed | requires? | required | ask | check(?:s|ed|ing)? | verify | confirm\w* | ensure | make | skip | use | run | do
    reviewing | decides? | sign(?:s|ed)?[ -]?off | please | see | let | lets | is | are | has | have | be | was | we | you | i | it | this
    staging | canary | sandbox | dry | half | rollback | revert\w* | backup | migration | freeze | delay\w* | postpone\w* | defer\w*
    today | soon | noon | midnight | morning | afternoon | evening | overnight | weekend | eod | ${DAY} | \d{1,2}(?::\d\d)? ?[ap]m
    hours? | minutes? | days | weeks? | peak | window | nights? | phased? | gradual\w* | slowly | alone | minus | tenants? | clusters? | nodes? | servers | 高峰 | 低峰 | 夜间 | 凌晨 | 分批
    p\.?s | v\d[\d.]* | \d+\.\d+\.\d | \d+ ?% | actually | ignore | wrong | sorry
    tell | notify | inform | warn | ping | call | get | loop | exclude | keep | leave | limit | restrict | try | watch | beforehand | meanwhile
    approval | outstanding | missing | valid | effective | excluded | review(?! board) | 除外
    revoke\w* | withdraw\w* | retract\w* | void | disregard | oops | cc | consult | escalate | involve | 作废 | 撤 | 抄送 | 报备 | 上报 | 知会 | 联系 | 通知
    如 | 若 | 假 | 除 | 但 | 不 | 别 | 勿 | 没 | 未 | 否 | 拒 | 驳 | 等 | 待 | 先(?!生) | 再 | 才 | 只 | 仅 | (?<!有)限 | 需 | 须 | 要 | 请 | 暂 | 缓 | 停
    (?<!售)后(?![端台勤]) | 前(?![端台]) | 改 | 换 | 找 | 让 | 由 | 给 | 问(?!题)(?<!顾问) | 看 | 吗 | 呢 | 灰度 | 预发 | 回滚 | 备份 | 取消 | 确认 | 今天
    测试环境 | 周[一二三四五六日末] | [\d一两二三四五六七八九十]点 | 一半 | 部分 | 为准 | 转交
  `,
]);

export const QUESTION =
  /\?|[吗呢么](?![\p{L}])|是否|能否|可否|(?<!不)([是能可要行上批\p{Co}])不\1|有没有|为什么|怎么|什么时候|^(?:who|what|why|how|which|where|(?:is|are|can|could|should|shall|did|does|has|have) (?:it|this|that|the|we|you|i|there|anyone|someone))\b/mu;
