import { DAY_MS, MINUTE_MS, readDeployLog } from '@outerloop/integrations';
import type { ToolContext } from '@outerloop/sdk';
import type { Service } from './options.ts';
import { iso } from './time.ts';

const LOOK_BACK_MS = 7 * DAY_MS;
const MOST = 5;

export interface Deploy {
  at: string;
  action: string;
  version: string;
  previous?: string | undefined;
  /** As the deploy agent recorded it. A failed deploy was put back. */
  outcome: string;
}

/** A service's deploys and rollbacks of the last week, newest first, from the deploy agent's threads and the file. */
export async function recentDeploys(
  service: Service,
  file: string | undefined,
  { history }: Pick<ToolContext, 'history'>,
) {
  const since = new Date(Date.now() - LOOK_BACK_MS);
  const keys = [`${service.name}/${service.environment}`];
  const past = await Promise.all(['deploy', 'rollback'].map((tool) => history({ tool, keys, since, limit: MOST })));
  const recorded = past.flat().map(
    ({ at, tool, pinned, outcome }): Deploy => ({
      at: iso(at.getTime()),
      action: tool,
      version: pinned?.version,
      previous: pinned?.from?.version,
      outcome,
    }),
  );
  const { entries = [], notes = [] } = file ? await readDeployLog(file, service.name, service.environment) : {};
  const isRecorded = (line: Deploy) =>
    recorded.some(({ version, at }) => {
      const later = Date.parse(line.at) - Date.parse(at);
      return version === line.version && later >= 0 && later < 30 * MINUTE_MS;
    });
  const others = entries
    .map(
      ({ at, action, version, previous }): Deploy => ({
        at: iso(at.getTime()),
        action,
        version,
        previous: previous ?? undefined,
        outcome: 'succeeded',
      }),
    )
    .filter((line) => !isRecorded(line))
    .reverse();
  const deploys = [...recorded, ...others].filter(({ at }) => new Date(at) >= since);
  return { deploys: deploys.sort((a, b) => b.at.localeCompare(a.at)).slice(0, MOST), notes };
}

/** A deploy within a day is the first suspect, so logs and metrics are compared before and after it. */
export function recentDeployTime({ deploys, now }: { deploys?: Deploy[]; now?: string }): string | undefined {
  const at = runningDeploy(deploys)?.at;
  return at && Date.parse(now ?? at) - Date.parse(at) < DAY_MS ? at : undefined;
}

/** The deploy or rollback that put the running version there. */
export const runningDeploy = (deploys: Deploy[] = []): Deploy | undefined =>
  deploys.find(({ outcome }) => outcome !== 'failed');
