import { list } from '../words/fold.ts';
import { vocabulary } from '../words/vocabulary.ts';

const ENGLISH = `
  a about above absolute accept acceptance access accident accidental accordance according accuracy accurate act action addition
  additional address addressee administrator advice advise affect affiliate against agent agree agreement alert all alter alteration
  always amend an and another anti antivirus any anyone anything appear applicable apply appreciate appropriate approval approve archive
  are arise arrive as associate assume assurance at attach attachment attempt attention attorney author authorisation authorise
  authority authorization authorize automatic available avoid aware bank be because been behalf being believe belong below beware bind
  body both breach business button by call came can cannot care careful carry case cause caution cautious certain change check
  circumstance civil claim clean click client code come comment commercial commit commitment communicate communication company complete
  completeness compliance comply computer concern conclude conclusion conduct confidence confidential confidentiality confirm
  confirmation connection consent consequence consequential consider constitute construe contact contain content contract contractual
  control convey cooperation copy copyright corp corporate corporation correspondence corrupt could cover create credential criminal
  damage dangerous data deem defect delete deletion deliver delivery department desk destroy detail device direct director disclaim
  disclaimer disclose disclosure disseminate dissemination distribute distribution do doctrine document does dont doubt duplicate
  duplication e either electronic else email employ employee employer enclose encrypt endorse england ensure enter entire entirety
  entitle entity erase erroneous error even event every exclusive exempt exercise exist expect explicit express extent external fail
  federal feel file financial firm follow for forbidden form formal forward found fraud free from further general get give given got
  govern group guarantee harm harmful has have health help helpdesk her here hereby herein hereto him his how illegal immediate
  important in inadvertent inc include incomplete incorporate indirect individual infect inform information instruction integrity
  intellectual intend intent intercept interception interference internal internet into investment is it its itself kind know known law
  lawful learn legal legitimate liability liable limitation limited link list llc llp local look loss lost ltd made mail mailbox make
  malicious malware manager manner material matter may mean meant media message might mistake mistaken modify monitor more name nature
  necessarily neither network never no non nor not note nothing notice notification notify number obligation obtain odd of offence
  offer office officer official often omission on open opinion or order organisation organization origin original originate other
  otherwise our out outside own owner paper part party password penalty people permanent permission permit person personal phish
  place plc please policy possible precaution presence present print prior privacy private privilege procedure process product
  professional prohibit prompt proper property proprietary prosecution protect protection public publication publish purchase purpose
  pursuant quality reach read reader reason reasonable receipt receive receiver recipient recognise recognize recommend record reflect
  regard register registration regulate regulation regulatory reject relate reliance rely remove reply report represent representation
  reproduce reproduction reserve respect respond response responsibility responsible restrict result retain retention retransmission
  retransmit return review right risk rule safe safety said save say scan scotland secret section secure security see seem send sender
  sensitive sent service shall share sign signature so software sole solicitation someone source spam specific staff standard state
  statement storage store strict subsidiary such sure suspect suspicious sustain system take taken tamper telephone tell term than thank
  that the their them thereof therefore these they think this those through to trade train transit transmission transmit treat trust
  unauthorised unauthorized under understand unexpected unintended unknown unlawful unsolicited unusual unverified upon us use vat
  verification verify via view violate violation virus visit waive waiver wales warn warrant warranty was way we web website were what
  whatsoever where whether which who whole whom whose why will with within work would write written wrong you your yourself
  checked checks confirmed delayed acknowledge allow also arrange associated authentic authenticity beyond classified consult disregard domain due effect
  enable endorsement guideline host identify identity inappropriate inbox incur jurisdiction kindly locate macro
  maintain medium misuse necessary offensive omit originator particular phone printout provision refer
  regardless relevant remain remind request resend reveal scam solicit specify subsequent thereby thereto total transfer unencrypted
  unsafe untrusted provide onward freedom designate misdirect unfamiliar gateway filter pass occur future specified correspond previous did come unapproved decline user username value wary wholly wish
`;

const CHINESE = `
  本 此 该 这 封 一封 邮件 电子 电邮 附件 及 及其 其 其中 中 和 与 或 或者 以及 并 并且 且 的 之 是 为 系 有 含 含有 包含 包括 可能 均 都 所 所有 所含 所载 任何 其他 其它 一切
  保密 机密 秘密 商业 专有 特权 私人 隐私 敏感 内部 信息 资料 内容 数据 文件 性 性质 具 具有 属 属于 受 受到 法律 法规 依法 保护 知识产权 版权 权利 保留 相关 有关 适用
  公司 集团 单位 机构 组织 企业 我司 我行 个人 人 人士 人员 群组 实体 他人 第三方 作者 员工 您 你 阁下 我们 收件人 收件者 接收人 接收者 接收方 收信人 发件人 发送人 发送者 发信人 寄件人 寄件者
  指定 预期 特定 目标 上述 上面 以上 地址 列出 列明 发送 发给 发出 传送 传输 接收 收到 误收 错收 错误 误 意外 非 并非 不是 于 对 对于 向 从 以 将 把 在 因 而 被 地 了 到 至
  禁止 严禁 不得 不应 请勿 切勿 不要 不能 无权 未经 许可 授权 批准 同意 允许 书面 擅自 形式 方式 目的 用途 用于 全部 使用 利用 阅读 查阅 查看 泄露 泄漏 披露 透露 公开 复制 复印 抄送
  散发 散布 分发 传播 转发 保存 存储 打印 修改 依赖 采取 行动 行为 请 敬请 烦请 务必 立即 立刻 马上 及时 尽快 电话 通知 告知 联系 回复 退回 删除 销毁 永久 彻底 系统 电脑 计算机 副本 备份件 原件
  声明 免责 提示 提醒 警告 注意 重要 温馨 安全 特此 郑重 谢谢 感谢 合作 配合 责任 承担 负责 追究 违法 违反 损失 损害 造成 导致 引起 病毒 保证 完整 准确 观点 意见 立场 代表 构成 要约 承诺 合同
  外部 来自 点击 打开 链接 不明 可疑 陌生 未知 来源 谨慎 小心 警惕 谨防 防范 钓鱼 诈骗 处理 甄别 核实 身份 密码 账号 输入 提供 可信 互联网 邮箱 严格 遵守 义务 也 亦 则 应 可 会
  特别声明 特别提示 已 已经 经过 网关 扫描 查杀 外传 对外 归 所在 载有 恪守 勿 第三人 代理人 即 即刻 原始 复本 所指 永久性 拥有 著作权 解释权 侵权 侵犯 非法 专用 涉及 涉密 国家 用户 客户 本人 该等 此类 有意 无意 接受 视为 作为 依据 正式 效力 约束力 建议 投资 传递 拷贝 留存 扩散 清除
`;

/** The only ways in which a notice uses the words that set a condition. */
const PHRASES = list`
  (?:if|unless|should|in the event(?: that)?|in case) (?:you|youre|youve|(?:the (?:reader|recipient|receiver)(?: of this [\w-]+)?|that|this|it) (?:is|was) not|(?:it|this(?: [\w-]+)?) (?:has |was |is )?(?:been )?(?:reached|received|sent|not (?:intended|meant)|(?:looks|seems) (?:suspicious|odd|unusual))|received|in doubt|any(?=[,)])|verification)
  unless (?:(?:otherwise|expressly|explicitly|specifically|clearly) \w+|we say so|confirmed in writing|(?:it is |they are )?from a) | only (?:open|click) | outlooks | (?<=addressee )alone | (?<=orders are approved )only in writing | (?<=in (?:the )?message )only | requires? a signed
  (?<=(?:intended|meant|is|are) )only (?:for|to) | only (?:for|by|to) (?:the )?(?:use|named|intended|addressees?|recipients?) | only the (?:intended|named)
  (?<=(?:recipient|addressee|reader|use|purpose|above|person|author|sender|named|addressed|entity|individual)s?(?:\(s\))? )only | before (?:you )?(?:click|open|print|respond|reply)(?:ing)?
  (?:until|without) (?:a |an |the |our )?(?:(?:prior|express|explicit|written|signed|senders) )+\w+ | without (?:permission|consent|approval|authori[sz]ation|limitation|prejudice|reading|copying|making|retaining|keeping|disclosing)
  subject to (?:our |legal |the )?(?:standard |professional )?(?:terms(?: and conditions)?|privilege|copyright|monitoring|disclosure|attorney|confidentiality) | may be subject to | terms and conditions
  but (?:is )?not limited to | you (?:must|should) (?:not|delete|notify|check|scan|carry out) | (?:must|should) not be (?:copied|disclosed|used|read|forwarded|distributed|relied|construed) | recipients? should
  (?:although|while|whilst) (?:we|the company|this \w+|every|reasonable) | when (?:opening|clicking|responding) | let (?:us|the sender) know | stop reading | and then (?:please )?(?:delete|destroy) | total or partial | notify me | (?:be|not) held | may hold
  you are (?:hereby )?(?:requested|required) | arrive late | (?<=office(?::| is| at| is at| located at) )[\d-]+ | \d{4,} | \(s\) | zjqcmqryfpfpt\w+
  (?:如果?|若|假如|倘若?)(?:您|你|阁下)?(?:并?非|不是|并不是|错收|误收|错误|意外|误|收到|发现) | [仅只](?:限于?|供|用于|代表)?(?=发送|指定|收件|上述|上面|预期|特定|个人|作者|发件|本邮件) | 发送给 | (?<=以(?:正式|书面|正式书面)(?:文件|合同))为准 | 但不限于 | 部分地? | 事先
  除非(?:您|你)?(?:能够?)?(?:确认|认识|信任|另有) | 否则(?=请?(?:勿|不要)) | (?<=发件人身份)后再(?=打开|点击) | 不(?=承担|负|代表|构成|保证) | 无法(?=保证) | 确认(?=发件|来源|邮件|内容) | 由此 | 等(?=行为|信息|内容|[,。、)])
`;

/** The stock notice of each of these languages. None has a word for a time or for the work. */
const FOREIGN = [
  `diese dieser dieses e mail nachricht enthaelt geschuetzte irrtuemlich loeschen enthält enthalten kann können vertrauliche vertraulich und oder rechtlich geschützte informationen
  wenn falls sollten sie nicht der richtige beabsichtigte vorgesehene adressat empfänger sind sein irrtümlich versehentlich erhalten haben
  informieren benachrichtigen bitte sofort umgehend unverzüglich den absender vernichten löschen das unerlaubte kopieren sowie die unbefugte
  weitergabe ist gestattet untersagt darin enthaltenen inhalt anhänge ausschließlich für bestimmt jede`,
  `ce cet message courriel e mail et ses toutes les pièces jointes sont est confidentiel confidentiels confidentielles établis destinés à
  lintention lattention exclusive exclusivement de des destinataire si vous lavez avez recevez reçu par erreur merci veuillez le détruire
  supprimer den avertir informer immédiatement lexpéditeur toute utilisation diffusion ou publication copie non autorisée interdite peut
  peuvent contenir informations nêtes pas ci après`,
  `este mensaje correo electrónico y sus los archivos adjuntos es son confidencial confidenciales puede contener contiene información
  privilegiada se dirige dirigido exclusivamente a al su destinatario si usted no el lo ha recibido por error favor rogamos notifique
  comunique inmediatamente remitente elimine elimínelo queda está prohibida cualquier copia divulgación distribución o uso de la que`,
  `esta mensagem e mail seus anexos pode conter contém informação informações confidencial confidenciais ou privilegiada se você não for é
  o destinatário recebeu por engano favor avise imediatamente remetente apague a proibida divulgação cópia uso`,
  `questo questa messaggio e mail i suoi allegati è sono può contenere contiene informazioni riservato riservate confidenziali se non siete
  il al destinatario avete ricevuto per errore si prega di avvisare informare immediatamente mittente cancellarlo vietata ogni copia diffusione`,
  `dit deze bericht e mail is kan bevat bevatten vertrouwelijk vertrouwelijke informatie en uitsluitend bestemd voor de geadresseerde indien
  als u niet bent per abuis ontvangen heeft hebt wordt verzocht afzender te informeren het verwijderen`,
];

/** The words of a folded sentence that legal notices and security banners do not use. */
export const strangeToNotices = vocabulary(ENGLISH + CHINESE, PHRASES);
export const strangeToForeignNotices = FOREIGN.map((words) => vocabulary(words));
