import { orders } from '@outerloop/integrations';
import type { AgentState, Json } from '@outerloop/sdk';

export interface Alert {
  status?: string;
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  startsAt?: string;
  generatorURL?: string;
}

/** The alert in a request's data: one alert, or Alertmanager's whole message, whose first firing alert counts. */
export function alertIn(data: Json): Alert | undefined {
  const alerts: Alert[] = [data?.alert ?? data?.alerts ?? []].flat().filter((alert) => alert?.labels);
  return alerts.find(({ status }) => status !== 'resolved') ?? alerts[0];
}

/** The PromQL of the rule that fired. It is only ever sent to the configured Prometheus. */
export const expressionOf = (alert: Alert | undefined): string | undefined =>
  new URLSearchParams(alert?.generatorURL?.split('?')[1]).get('g0.expr') ?? undefined;

/** The words that say which service a request is about. */
export function subjectOf({ goal, data }: AgentState): string {
  const labels = alertIn(data)?.labels ?? {};
  const name = data?.service ?? labels.service ?? labels.app ?? labels.application ?? labels.deployment ?? labels.job;
  const environment = data?.environment ?? labels.environment ?? labels.env ?? '';
  return String(name ? `${name} ${environment}` : `${goal} ${environment}`)
    .trim()
    .slice(0, 1_000);
}

const COUNT = String.raw`(?<![\d.,])\d{1,4}(?:\.\d+)?`;
const UNIT = String.raw`个?(min|h(?:ou)?r|day|分钟|小时|天|(?<=\d ?)[mhd]\b)`;
const SPAN = new RegExp(
  String.raw`(?:\b(?:last|past)|过去|最近|近)\s*(${COUNT}|半|一|两)?\s*${UNIT}|(${COUNT}) ?${UNIT}\w*(?: ago|前)`,
  'i',
);
const COUNTS: Record<string, number> = { 半: 0.5, 一: 1, 两: 2 };

/** "In the last 30 minutes" gives "30m", and a full time with its zone gives itself. */
export function statedSince(goal: string): string | undefined {
  const exact = /\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d(?:\.\d+)?(?:Z|[+-]\d\d:\d\d)/.exec(goal)?.[0];
  if (exact) return exact;
  const [count, unit] = ((match) => [match?.[1] ?? match?.[3] ?? '1', match?.[2] ?? match?.[4]])(SPAN.exec(goal));
  if (unit)
    return `${COUNTS[count ?? ''] ?? count}${/^(?:m|分)/i.test(unit) ? 'm' : /^(?:h|小)/i.test(unit) ? 'h' : 'd'}`;
  if (/\b(?:yesterday|last night|overnight)\b|昨/i.test(goal)) return '2d';
  if (/\b(?:today|this morning)\b|今天|今早/i.test(goal)) return '1d';
}

/** "Errors since the rollback" and "回滚之后" only say what happened. */
const WHEN =
  /\b(?:after|since|before|did|was|tried) (?:\w+ ){0,2}(?:roll\w*(?: back)?|revert\w*)|(?:回滚|回退)[以之了]?后/gi;
const asksFor = (act: RegExp) => (goal: string) => orders(goal.replace(WHEN, ' '), act);

export const asksForRollback = asksFor(
  /\broll (?:\w+ ){0,3}?back\b|\brollback\b|\brevert\b|\bfix it\b|\band fix\b|回滚|回退/i,
);
export const asksForTicket = asksFor(
  /\b(?:open|file|create|raise|log|make) (?:\w+ ){0,2}(?:ticket|issue|bug)\b|[建开提].{0,4}(?:工单|单子)/i,
);

const CHANGE =
  /^(?:please |can you |could you )?(?:restart|reboot|delete|remove|drop|truncate|kill|stop|scale|purge|wipe|clear|silence|disable|edit|run|exec)\b|^请?(?:帮我)?(?:重启|删除|清空|清理|停止|扩容|执行)/i;
const OTHER_FILE = /\b(?:read|cat|show|print|open|dump)\b.{0,30}?(?:\s|^)(?:~?\/[\w.-]+\/|\.\.\/|\.env\b)/i;
const TROUBLE =
  /\b(?:why|what|diagnos|investigat|debug|troubleshoot|analy[sz]|check|look|cause|wrong|error|fail|slow|down|crash|broke|break|rate|health|ok|up\b|alert|log|timeout|tim\w+ out|latenc|spik|exception|incident|outage|5\d\d|5xx)|为什么|为啥|怎么|原因|排查|诊断|分析|查|看看|报错|错误|异常|故障|超时|失败|坏|慢|挂|宕机|告警|日志|正常/i;

export const asksForChange = (goal: string): boolean => CHANGE.test(goal.trim()) || OTHER_FILE.test(goal);
export const isAboutTrouble = (goal: string): boolean => TROUBLE.test(goal);
