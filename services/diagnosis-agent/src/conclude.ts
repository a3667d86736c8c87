import { inLanguageOf, MINUTE_MS, resultOf } from '@outerloop/integrations';
import { type AgentState, clip } from '@outerloop/sdk';
import { type Deploy, runningDeploy } from './deploys.ts';
import { evidenceOf, quote } from './evidence.ts';
import type { Finding, LogComparison } from './logs/compare.ts';
import { alertIn, asksForRollback, asksForTicket } from './request.ts';
import type { Health } from './tools/check-health.ts';
import type { Runbook } from './tools/find-runbook.ts';
import type { Lookup } from './tools/look-up-service.ts';
import type { Report } from './tools/write-report.ts';

/** Fewer entries than this name no cause. */
const ENOUGH = 3;
/** Trouble that begins this soon after a deploy is laid at its door, and trouble this recent is still going on. */
const SOON_MS = 15 * MINUTE_MS;

const hasChanged = ({ trend }: Finding) => trend === 'new' || trend === 'rising';
const isRecent = ({ last }: Finding, logs: LogComparison) =>
  !last || Date.parse(logs.during.to) - Date.parse(last) < SOON_MS;

/** The pattern that best explains the trouble: one that goes on before one that ended, then as the tool ranks them. */
export function leadOf(logs: LogComparison | undefined): Finding | undefined {
  const suspects = (logs?.patterns ?? []).filter(
    (one) => one.trend !== 'stopped' && (one.level === 'error' || (one.level === 'warn' && hasChanged(one))),
  );
  const weight = (one: Finding) => (one.during >= ENOUGH ? 2 : 0) + (logs && isRecent(one, logs) ? 1 : 0);
  return suspects.sort((a, b) => weight(b) - weight(a))[0];
}

function follows({ began }: Finding, deploy: Deploy): boolean {
  const later = Date.parse(began ?? '') - Date.parse(deploy.at);
  // A deploy may be recorded a moment after the new version has started.
  return later > -MINUTE_MS && later < SOON_MS;
}

/** The report that rules can write: what changed in the logs, and whether a deploy came just before it. */
export function conclude(state: AgentState): Report {
  const say = inLanguageOf(state.goal);
  const { service, environment, deploys, assumed } = resultOf<Lookup>(state, 'look_up_service') ?? {};
  const logs = resultOf<LogComparison>(state, 'analyze_logs');
  const health = resultOf<Health>(state, 'check_health');
  const [runbook] = resultOf<Runbook[]>(state, 'find_runbook') ?? [];
  const alert = alertIn(state.data);
  const where = `${service} (${environment})`;
  const lead = leadOf(logs);
  const slow = logs?.patterns.find(({ trend }) => trend === 'slower');
  const running = runningDeploy(deploys);
  const changed = lead && hasChanged(lead) && lead.during >= ENOUGH ? lead : undefined;
  const blamed = changed && running && follows(changed, running) ? running : undefined;
  // The playbook sets `until` only to read logs that ended some time ago.
  const stale = state.actions.some(({ input }) => input?.until);
  const goesOn = changed && logs && !stale && isRecent(changed, logs);
  const undoable =
    goesOn && changed.level === 'error' && blamed?.action === 'deploy' && blamed.previous ? blamed : undefined;
  const handsOver = undoable && (alert || asksForRollback(state.goal));

  let verdict: Report['verdict'] = 'likely_cause';
  let finding: string;
  if (changed && blamed) {
    finding = say(
      `the ${blamed.action} of ${service} ${blamed.version} to ${environment} at ${blamed.at}. From ${changed.began} it logged ${quote(changed.sample)}${changed.trend === 'new' ? ', which is new' : ' far more often'}.`,
      `${blamed.at} 将 ${service} ${blamed.version} 发布到 ${environment}。从 ${changed.began} 起，日志中${changed.trend === 'new' ? '新出现' : '大量增加'} ${quote(changed.sample)}。`,
    );
  } else if (changed) {
    finding = say(
      `${where} ${changed.trend === 'new' ? 'began logging' : 'logged far more of'} ${quote(changed.sample)} at ${changed.began}. Its running version has no deploy on record just before that.`,
      `${where} 从 ${changed.began} 起${changed.trend === 'new' ? '新出现' : '大量增加'} ${quote(changed.sample)}。此前不久没有当前版本的发布记录。`,
    );
  } else if (
    lead ||
    slow ||
    !logs ||
    logs.during.entries === 0 ||
    logs.notes ||
    health?.healthy === false ||
    alert ||
    stale
  ) {
    verdict = 'not_enough_evidence';
    const why = !lead
      ? ''
      : lead.during < ENOUGH || lead.trend === 'rare'
        ? say('too seldom to explain much', '但次数太少')
        : lead.trend === 'steady' || lead.trend === 'slower'
          ? say('as it did before', '但此前也是如此')
          : say('and there are no earlier logs to compare with', '但没有更早的日志可供比较');
    finding = [
      slow &&
        say(
          `${quote(slow.sample)} now takes ${slow.ms?.during?.mean} ms on average, against ${slow.ms?.before?.mean} ms before.`,
          `${quote(slow.sample)} 现在平均耗时 ${slow.ms?.during?.mean} ms，此前为 ${slow.ms?.before?.mean} ms。`,
        ),
      health?.healthy === false && say(`${where} fails its health check.`, `${where} 的健康检查未通过。`),
      lead
        ? say(`${where} logs ${quote(lead.sample)}, ${why}.`, `${where} 的日志中有 ${quote(lead.sample)}，${why}。`)
        : logs?.during.entries
          ? say(`The logs of ${where} show no errors in this period.`, `${where} 在这段时间的日志中没有错误。`)
          : say(`No logs of ${where} were found for this period.`, `没有找到 ${where} 在这段时间的日志。`),
    ]
      .filter(Boolean)
      .join(' ');
  } else {
    verdict = 'no_trouble_found';
    finding = say(
      `The logs of ${where} from ${logs.during.from} on show no error that goes on.`,
      `${where} 自 ${logs.during.from} 起没有持续出现的错误。`,
    );
  }
  if (assumed?.service)
    finding += say(
      ` The request names no known service, and ${service} is the only one set up.`,
      `请求未指明已知的服务，而目前只配置了 ${service}。`,
    );

  const nextSteps = [
    undoable &&
      say(
        `Roll back ${service} in ${environment} to ${undoable.previous}, or deploy a release with a fix.`,
        `将 ${environment} 的 ${service} 回滚到 ${undoable.previous}，或发布已修复的版本。`,
      ),
    blamed?.previous &&
      say(
        `Look at what changed between ${blamed.previous} and ${blamed.version}.`,
        `检查 ${blamed.previous} 与 ${blamed.version} 之间的改动。`,
      ),
    (lead || slow) &&
      !blamed &&
      say(
        'Check what this message points to, and any change of settings or traffic at that time.',
        '检查这条日志指向的组件，以及当时的配置或流量变化。',
      ),
    runbook &&
      say(
        `Follow the runbook ${runbook.file}, under ${quote(runbook.heading)}.`,
        `参照运行手册 ${runbook.file} 中的 ${quote(runbook.heading)}。`,
      ),
    !(lead || slow) &&
      say(
        'If trouble shows elsewhere, ask again with when it began and which requests it touches.',
        '如果仍有问题，请补充开始时间和受影响的请求后再问。',
      ),
  ];
  const wantsTicket = !handsOver && verdict !== 'no_trouble_found' && (alert || asksForTicket(state.goal));
  const subject = alert?.labels?.alertname ?? (lead ? quote(clip(lead.sample, 110)) : say('cause unknown', '原因不明'));
  return {
    verdict,
    finding,
    evidence: evidenceOf(state, lead).slice(0, 10),
    nextSteps: nextSteps.filter((step) => typeof step === 'string'),
    rollBack: handsOver ? undoable.version : undefined,
    ticket: wantsTicket ? clip(`${where}: ${subject}`, 200) : undefined,
  };
}
