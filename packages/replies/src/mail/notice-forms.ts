import { anywhere, EDGE, either, exactly, list } from '../words/fold.ts';

const MAIL = '(?:e-?mail|mail|message|communication|transmission|correspondence)';
const THIS_MAIL = `(?:(?:this|these) (?:electronic |internet )?${MAIL}s?|the (?:information|contents?) (?:contained|transmitted|herein))`;

/** What a legal notice or a gateway's banner says of the mail itself. One of these opens each. */
export const OPENING = anywhere(list`
  ${THIS_MAIL}.{0,120} (?:confidential|privileged?|private|proprietary|intended|meant|protected|property|belongs?|sole use|scanned|monitored|binding|contract|not an offer|for authori[sz]ed recipients|untrusted sender|constitutes?|may contain|addressed|legally|disclosure)
  (?:intended|named|designated) (?:recipient|reader|addressee)s? | addressees? | (?:if|should|in the event|in case) .{0,80}(?:received?|got|reached you|(?:sent|came) to you).{0,60} (?:in error|by (?:mistake|accident))
  (?:accepts?|assumes?|takes?) no (?:liability|responsibility) | (?:(?:not|cannot) (?:accept|be held|be)|(?:company|sender) is not) (?:any )?(?:liab|responsib)\w+ | ${MAIL}s?.{0,40} (?:may be|are|is) (?:monitored|recorded|archived) | (?:reject|disclaim|decline|exclude)s? (?:all |any )?(?:liability|responsibility)
  (?:checked|scanned|scan|swept) for (?:the presence of )?(?:computer )?(?:viruses|malware) | (?:views|opinions).{0,80} (?:author|sender|necessarily|own) | nothing (?:in this ${MAIL}|herein)
  registered (?:in|office|number|no) | regulated by | our privacy (?:policy|notice|statement) | ${MAIL}s?.{0,30} cannot be guaranteed
  ^\W*(?:(?:caution|warning|attention|notice)\W+)?external(?: sender| ${MAIL}|[\]:].{0,40} (?:links|attachments|${MAIL} did not come)) | (?:not|cannot) verify the sender of this | (?:originate[ds](?: from)?|(?:came|comes|sent|is) from|sender is) (?:outside|an external) | ${THIS_MAIL} is external
  (?:diese|ce|cet|est[ae]|quest[ao]|dit|deze) (?:e-?mail|nachricht|message|courriel|mensa(?:je|gem)|correo|messaggio|bericht).{0,120} (?:vertraulich|confiden|riservat|vertrouwelijk)\p{L}*
  confidentiality notice | e-?mail disclaimer | dont often get e-?mail from | phishing | (?:not|dont|never|before) (?:click|open)\w* (?:on )?(?:any )?(?:links|attachments) | think before you click | (?:not|dont) forward this ${MAIL}
  [本此该封](?:电子)?邮件.{0,40}(?:保密|机密|秘密|保护|仅供|仅限|只供|仅代表|不构成|外部|病毒扫描|所有权利) | (?:指定|预期)的?(?:收件|接收)[人者] | 误收 | 错收 | ^\P{L}*外部邮件 | 一封外部邮件 | 钓鱼 | [勿要]点击.{0,6}链接
`);

/** What the rest of a notice says. */
export const SEQUEL = anywhere(list`
  (?:find out|learn) more,? (?:please )?(?:visit|click) | prohibited | use is not permitted | (?:share|show) it (?:with|to) anyone | onward distribution | (?:use|distribution|disclosure) by others | (?:open|click) (?:links|attachments) from | communicat\w+ with us | report phish | orders are .{0,30}in writing | corresponded with | unlawful | unauthori[sz]ed | forbidden | liability | liable | virus\w* | malware | privileged? | copyright | rights reserved | (?:it|information) (?:is|may) .{0,20}(?:confidential|private|intended|meant|protected)
  (?:notify|tell|inform|contact|advise|alert) (?:the sender|us) | (?:delete|destroy|erase) (?:it|this|all|any|the (?:${MAIL}|original|material)) | if (?:that|this|it) (?:is|was) not (?:you|meant)
  (?:not|dont|never) (?:be )?(?:read|copy|copied|disclosed?|distributed?|disseminated?|forward|forwarded|rely) | (?:your|share|provide|enter) (?:user ?name|password|credentials)s?
  no (?:purchase|employee|contract|order|agreement|statement here) | contracts? (?:by|via) e-?mail | nothing (?:here|in it) | signed (?:agreement|order|contract) | links (?:or|and) attachments | (?:by|via) e-?mail.{0,40} (?:terms|binding|contract) | (?:calls|${MAIL}s).{0,40} (?:monitor|record|intercept)\w* | (?:may|to) monitor
  personal (?:data|information) | (?:vat|company) (?:registration )?(?:number|no) | suspicious | report.{0,20} to it | (?:careful|caution|cautious|care).{0,30} (?:links|attachments) | content is safe
  (?:禁止|严禁|不得|请勿|切勿|不要).{0,30}(?:使用|阅读|泄露|披露|复制|散发|传播|转发|打开|外传|透露) | 非收件人 | (?:通知|告知|联系)(?:发件人|发送人|发信人|寄件[人者]) | (?:删除|销毁).{0,4}邮件 | 法律责任 | 不代表本?公司 | 未经授权不得 | 著作权 | 不承担 | 病毒 | 谨慎(?:处理|点击|打开)
`);

/** A notice's heading or its last words. */
export const FRAME = exactly(list`
  (?:(?:important|legal|confidentiality|privacy|security|e-?mail|confidential) ){0,3}(?:notice|disclaimer|warning|caution|attention|note|statement) | learn why this is important | (?:strictly )?(?:private|privileged) (?:and|&) confidential
  thank you(?: for your (?:cooperation|understanding))? | report suspicious | internal use only | (?:免责|保密|重要|安全|法律)(?:声明|提示|提醒) | (?:谢谢|感谢您?的?)(?:合作|配合)?
`);

/** The stems of what notices are about: the mail, its reader, the law and security. */
const TOPICS = list`
  e?-?mail | messag | communicat | transmi | correspond | attach | link | sender | recipient | addressee | intended | reader | content | information | error | mistake | accident
  confiden | privileg | priva | proprietary | secret | disclos | distribut | cop[yi] | forward | delet | destroy | notif | receiv | prohibit | forbid | (?:un)?authori[sz] | (?:un)?law | legal | liab | responsib
  regist | england | scotland | regulat | compan | offer | contract | agreement | binding | terms | writ | views | opinion | expressed | author | monitor | record | damage | penalt | right | personal | polic | notice | disclaim
  (?:anti)?virus | malware | scan | secur | safe | phish | suspicious | password | username | credential | click | external | outside | organi[sz]ation | caution | warning | report | trust | fraud
  vertraulich | adressat | empfänger | absender | unbefugt | unerlaubt | weitergabe | destinat | erreur | expéditeur | interdit | diffusion | détruire | engano | reme?[it]+ente | pro?h?ibid | divulga | riservat | mittente | vertrouwelijk | geadresseerde | afzender
  邮件 | 附件 | 链接 | [收发寄]件[人者] | [保机秘]密 | 信息 | 误收 | 错收 | 删除 | 销毁 | 复制 | 转发 | 传播 | [泄披透]露 | 外传 | 禁止 | 法律 | 责任 | 授权 | 许可 | 声明 | 合同 | 病毒 | 钓鱼 | 诈骗 | 外部 | 密码 | 点击 | 告知 | 传输
`;
export const TOPIC = new RegExp(
  `(?<![a-z])${either(TOPICS)}|${either(TOPICS.filter((stem) => /\p{sc=Han}/u.test(stem)))}`,
  'gu',
);

/** The rest of a clause, up to a word that shows it to be about the mail or its reader. */
const ABOUT_MAIL = `(?=[^,.;]{0,70}(?:recipient|addressee|intended|meant for|in error|mistake|accident|sender|source|safe|suspicious|astray|the person|writing|stated?|e-?mail|message))`;

/** The only ways in which a notice uses a word that could set a condition or give an answer. */
export const SET_PHRASE = new RegExp(
  `${EDGE}${either(list`
    (?:if|unless|should|in the event(?: that)?|in case)(?= (?:you|youre|youve|the (?:reader|recipient|receiver)|this|received|it (?:has|was|is not|reached|looks|seems)) )${ABOUT_MAIL} | if (?:that (?:is|was) not you|in doubt|any(?=[,)]))
    unless (?:otherwise|expressly|explicitly|specifically|clearly|we say so|confirmed in writing|(?:it is |they are )?from a) | only (?:open|click) | (?<=orders are )approved only in writing | (?<=(?:intended|meant|is|are) )only (?:for|to)${ABOUT_MAIL}
    (?<=intended )only | (?<=purposes )only | only (?:(?:for|by|to) )?(?:the )?(?:use|named|intended|addressees?|recipients?) | (?<=(?:recipient|addressee|reader|use|purpose|above|person|author|sender|named|addressed|entity|individual|message|information)s?(?:\(s\))? )only(?= ?(?:[,.;]|and|$))
    (?:before|when) (?:you )?(?:click|open|print|respond|reply)(?:ing)? | (?:until|without) (?:a |an |the |our )?(?:(?:prior|express|explicit|written|signed|senders) ?)+(?:approval)? | without (?:a licen[cs]e|permission|consent|approval|authori[sz]ation|limitation|prejudice|reading|copying|making|retaining|keeping|disclosing)
    subject to(?= (?:\w+ ){0,4}(?:terms|change without|privilege|copyright|monitoring|disclosure|attorney|confidentiality|restrictions?|laws?|information act)) | but (?:is )?not limited to | and then (?:please )?(?:delete|destroy) | notify me | at once | (?:never|not) asks? (?:you )?for | without notice | may hold | i suoi | (?:information|advice) provided(?= (?:in|is|by|here))
    any approval given | (?<=(?:nothing|no (?:statement|agreement|contract|order|purchase)) .{0,40})approv(?:al|ed) | (?:reject|decline)s? (?:all|any|liability|responsibility) | unless you (?:(?:were|are) expecting|expected|recogni[sz]e|trust) | (?<=office:? )\d+
    (?:如果?|若|假如|倘若?)(?:您|你|阁下)?(?:并?非|不是|并不是|错收|误收|错误|意外|误|收到|发现) | [仅只](?:限于?|供|用于|代表|为)?(?=发送|指定|收件|上述|上面|预期|特定|个人|作者|发件|本邮件|参考) | 但不限于 | 事先 | 以(?:正式|书面|正式书面)(?:文件|合同)为准
    除非(?:您|你)?(?:能够?)?(?:确认|认识|信任|另有) | (?<=发件人身份)后再(?=打开|点击) | (?<=未经.{0,10}|不代表.{0,6})(?:同意|批准) | 等(?=行为|信息|内容|[,。、)])
  `)}${EDGE}`,
  'gu',
);

/** What a person says and a notice does not: a condition, an order of events, a verdict, or anything about themselves. */
export const PERSONAL = anywhere(list`
  if | unless | until | till | once | after\w* | before\w* | when(?:ever)? | provided | providing | assuming | only | but | without | pending | subject to | then | yet | so (?:keep|leave|do|dont|please)
  me | my | mine | ive | id | lets | p\.?s | btw | actually | half | hold | skip | leave | exclude the | now | soon | morning | evening | night | week | (?:dis)?approv\w+ | reject\w* | yes | ok | okay | countersign\w*
  如果? | 若 | 除非 | 但 | [仅只先再才等待] | [之以][前后] | 我(?![们司行方公]) | 同意 | 批准 | 拒绝 | 审批 | 暂 | 晚上 | 另外 | \?
`);
