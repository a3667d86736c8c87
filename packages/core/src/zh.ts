// The runtime's sentences in Chinese, as `@outerloop/core/zh`. A browser loads this, so it imports no library.
import { BARRED, LABEL, SAY, STUCK } from './sentences.ts';
import type { Outcome } from './thread.ts';
import { translator } from './translate.ts';

export const outcome: Record<Outcome, string> = {
  pending: '进行中',
  succeeded: '成功',
  failed: '失败',
  denied: '被禁止',
  rejected: '未获批准',
  unknown: '结果未知',
};

export const say: typeof SAY = {
  didThisHappen: (what) => `此操作是否已发生？${what}`,
  outcomeUnknown: '操作已发起，但结果未知。',
  workerStopped: '工作进程在得到结果前已停止。',
  mayStillLand: '它仍可能生效，重试前请先核实。',
  changedSinceStart: '发起之后，该工具已被修改。',
  couldNotAsk: (error) => `无法向外部系统查询：${error}`,
  nobodyFoundOut: '每个尝试查明结果的工作进程都已停止。',

  howToGoOn: (goal) => `“${goal}”应如何继续？`,
  setAside: (goal) => `“${goal}”已被搁置，是否继续？`,
  stepsFailed: (count) => `已连续 ${count} 步失败。`,
  repeating: (tools) => `智能体反复执行 ${tools}，没有新的进展。`,
  noDecider: (agent) => `“${agent}”没有适用于下一步的规则，也未设置模型（OPENAI_MODEL）。`,
  lastStep: (tool, how) => `上一步：${tool}，${outcome[how as Outcome] ?? how}。`,
  crashed: (count) => `工作进程在处理它时已连续停止 ${count} 次。`,

  whichAgent: (goal) => `“${goal}”应该交给哪个智能体？`,
  modelPickedNone: '模型没有选出智能体。',
  likeNoAgent: '它与可用智能体的示例都不够相似。',
  otherAgents: (names) => `也可以指定：${names}。`,

  repeats: '相同的操作已经执行过（或可能执行过），本次为重复执行。',
  notApproved: '此前的请求未获批准。',
  argumentsChanged: '工具已修改，参数随之改变。',
  pinsChanged: '批准之后，参数所指的对象已改变。',
  newRule: '已批准的操作现在受到一条规则的限制。',
  approvalLapsed: '此前的批准已不符合策略或角色的要求。',
};

export const system = translator(SAY, say);

const labels: typeof LABEL = { tryAgain: '重试', stop: '停止', noneOfThese: '都不是' };
const byLabel = new Map(Object.entries(LABEL).map(([name, label]) => [label, labels[name as keyof typeof LABEL]]));

export const label = (text: string): string => byLabel.get(text) ?? text;

export const barred = translator(BARRED, {
  wrongRole: (role) => `只有“${role}”角色可以答复。`,
  wrongPerson: (person) => `此请求应由 ${person} 答复。`,
  excluded: '策略不允许您对此作出决定。',
  ownRequest: '这是您发起的，须由他人决定。',
});

export const stuck = translator(STUCK, {
  noSuchPerson: (person) => `配置的人员中没有“${person}”。请添加此人，或取消任务。`,
  noHolder: (role) => `没有人拥有“${role}”角色。请在配置中把它授予某人，或取消任务并更正角色名。`,
  tooFew: '有权答复的人数不足。',
  belowQuorum: (quorum, role, holders) => `需要 ${quorum} 位“${role}”角色的人员，配置中只有 ${holders} 位。`,
  ownRequest: '发起人不能批准自己的请求。',
  excluded: '策略排除了拥有该角色的部分人员。',
  addHolders: '请在配置中把该角色授予更多人，或取消任务。',
});
