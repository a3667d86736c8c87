import { anywhere, fold, list, literal } from '../words/fold.ts';
import { vocabulary } from '../words/vocabulary.ts';

const ROLES = `
  lead leader manager mgr director head chief officer president vp svp evp avp ceo cto cfo coo cio ciso cpo founder cofounder owner partner
  engineer developer architect analyst administrator admin specialist consultant coordinator supervisor controller accountant counsel scientist
  designer associate assistant executive sre chair treasurer secretary auditor advisor professor researcher technician programmer master dba
  leiter leiterin teamleiter teamleiterin geschäftsführer geschäftsführerin responsable directeur directrice ingénieur gerente directora jefe jefa responsabile
  经理 协理 副理 课长 总监 主管 主任 组长 部长 处长 科长 总裁 负责人 工程师 架构师 专家 专员 顾问 助理 会计 出纳 董事长 创始人 合伙人 首席
`;

const FIELDS = `
  of and for the at senior sr junior jr staff principal vice deputy acting interim general managing global regional emea apac americas group co ii iii technical
  tech engineering operation ops devops platform infrastructure infra security finance financial accounting account payable receivable technology
  product service system solution software reliability site team department dept division office programme program project board advisory change
  management support sale marketing data analytics cloud release delivery quality assurance qa development research application backend frontend
  mobile web network digital information enterprise corporate business customer client success experience people human resource hr legal risk
  compliance audit procurement purchasing supply chain logistics payment billing commerce growth strategy innovation transformation core
  production treasury tax vendor scrum machine learning ai ml science design database desk center centre hq headquarters approved certified
  productivity enablement tooling rotation incident response observability cyber cybersecurity governance control planning integration automation architecture computing transport retail unit betrieb entwicklung technique de des
  phd mba msc bsc ms cpa pmp cissp cfa itil dr
  部 部门 组 中心 团队 处 科 室 办公室 事业部 事业群 平台 技术 研发 开发 运维 运营 产品 测试 质量 保障 安全 信息 数据 系统 网络 软件 基础 架构 设施 工程 项目 管理 财务 人力 资源
  行政 法务 合规 风控 审计 采购 市场 销售 客户 服务 业务 支付 交易 后端 前端 算法 云 计算 高级 资深 副 总 一 二 三 官 执行 科技 互联网 数字化 交付 效能 资讯 运行 业务线 产品线 值班 应用 中台 创新 综合 商务 供应链 电商 金融
`;

/** Those that are neither a country's name nor a time zone's. */
const PLACES = `
  usa us uk england scotland wales manchester munich frankfurt san francisco seattle boston austin atlanta beijing shenzhen bangalore bengaluru
  mumbai pune hyderabad chennai 中国 北京 上海 深圳 广州 杭州 成都 南京 武汉 香港 台北
`;

function countriesAndCities(): string[] {
  const regions = new Intl.DisplayNames('en', { type: 'region', fallback: 'none' });
  const letters = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'];
  const countries = letters.flatMap((first) => letters.flatMap((second) => regions.of(first + second) ?? []));
  const cities = Intl.supportedValuesOf('timeZone').flatMap(
    (zone) => /^(?:Africa|America|Asia|Australia|Europe)\/(\w+)$/.exec(zone)?.[1]?.replaceAll('_', ' ') ?? [],
  );
  return [...countries, ...cities].map((name) => literal(fold(name))).sort((a, b) => b.length - a.length);
}

const SLOGANS = `
  a the of for to your our and build building made making simple easy better smarter together tool people love world future everyone every
  power powering empower connect connecting deliver trusted innovation excellence life tomorrows possible help helping grow transform great
  专业 专注 诚信 创新 务实 高效 共赢 合作 卓越 客户 至上 追求 品质 服务 未来 成就 科技 美好 生活
`;

export const ROLE = anywhere(
  ROLES.trim()
    .split(/\s+/)
    .map((role) => `${role}s?`),
);
export const strangeToJobs = vocabulary(ROLES + FIELDS, list`on[ -]call | 24x7 | r ?& ?d | [a-z] ?\. ?[a-z]`);
let places: ReturnType<typeof vocabulary> | undefined;
export function strangeToPlaces(folded: string): string[] {
  places ??= vocabulary(PLACES, countriesAndCities());
  return places(folded);
}
export const strangeToSlogans = vocabulary(
  SLOGANS + FIELDS.replace(/approved|release|production|database|change/g, ''),
);

/** After a team or a job, the name of a field is a verb: 安全部审计 tells that team to audit. */
export const SET_TO_WORK = /(?:[部组处科室]|经理|总监|主管)(?:审计|测试|执行|管理|交付|开发|采购|支付|保障)$/;

/** What ends the name of a firm. */
export const LEGAL_FORM =
  /(?:(?:^| )(?:(?:(?:pvt|pty|pte|co)\.? ?)?(?:corp|corporation|inc|ltd|limited|llc|llp|plc|gmbh|ag|b\.?v|n\.?v|s\.?a|ab|oy|k\.k|s\.?r\.?l|s\.?p\.?a|s\.l|sas|sarl|ltda|kg)\.?)|(?:股份)?有限(?:责任)?公司)$/;
export const TRADE =
  /(?: (?:co|company|holdings|bank|labs?|university|partners|technologies|systems|solutions|software|industries|traders|capital|health|healthcare|insurance|media|consulting|international|energy|utilities|logistics|foundation|institute)|公司|集团|科技|银行|研究院|大学)$/;

const STREET =
  '(?:street|st|road|rd|avenue|ave|boulevard|blvd|lane|ln|drive|dr|way|square|place|plaza|parkway|pkwy|highway|hwy|ct|pl|circle|terrace|crescent|quay|court|wharf|park|house|tower|building)';

/** The parts of a postal address. What they leave over is the name of a street, a house or a town. */
export const POSTAL = anywhere(list`
  ^\d{1,5}[a-z]? (?=.* ${STREET}(?![a-z])) | ${STREET}\.?(?: [ns]?[ew]?)?$ | (?:suite|ste|floor|level|unit|room|po box)\.? #?\d+[a-z]? | \d+(?:st|nd|rd|th) floor
  [a-z]{2} \d{5}(?:-\d{4})?$ | [a-z]{1,2}\d[a-z\d]? \d[a-z]{2}$ | [a-z]\d[a-z] \d[a-z]\d$ | ^\d{4,5}(?= \p{L}+$) | ^(?:avenue|rue|via|calle) (?=.* \d+$) | ^\d{1,4} (?:rue|avenue|boulevard)(?: (?:de|du|des|la))* | \d{6}$ | \p{L}+(?:straße|strasse|str\.|weg|platz|straat|gracht) \d+[a-z]?
  ^\p{sc=Han}{2,8}[市区]\p{sc=Han}{1,16}(?:路|街|道|大厦|园) ?[a-z\d]+ ?[号座栋层楼](?: ?(?:[a-z\d-]+ ?[号座栋幢层楼室]{0,2}|\p{sc=Han}{2,6}(?:大厦|中心|广场|园))){0,4}
`);
