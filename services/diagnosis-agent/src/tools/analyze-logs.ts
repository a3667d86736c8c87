import { httpClient, insidersOnly, MINUTE_MS } from '@outerloop/integrations';
import { defineTool, messageOf, ToolFailed, z } from '@outerloop/sdk';
import { compare } from '../logs/compare.ts';
import { scanFiles } from '../logs/files.ts';
import { scanLoki } from '../logs/loki.ts';
import { Tally } from '../logs/tally.ts';
import type { Settings } from '../options.ts';
import { periodFields } from '../time.ts';
import { findService, periodFor, targetFields } from './target.ts';

export function analyzeLogs(settings: Settings) {
  const { url, headers, tenant } = settings.loki ?? {};
  const loki = url && httpClient({ name: 'Loki', baseUrl: url, headers: { 'x-scope-orgid': tenant, ...headers } });
  return defineTool({
    name: 'analyze_logs',
    description:
      'Groups a service\'s logs into patterns, and compares the time from "since" on with the time before it. ' +
      'Gives the share of errors, and for each pattern its counts, a trend (new, rising, slower, steady, stopped; rare or ' +
      'uncompared if too little is logged to tell), when it began, its latency in "ms" if logged, and a real sample.',
    input: z.object({
      ...targetFields,
      ...periodFields,
      contains: z
        .string()
        .min(1)
        .max(200)
        .optional()
        .describe('Only entries with this plain text, such as a request id'),
    }),
    effect: 'read',
    timeoutMs: 5 * MINUTE_MS,
    policy: insidersOnly,
    async run(input, { signal, thread }) {
      const service = findService(settings, input);
      const hasFiles = service.logs.length > 0;
      if (!hasFiles && !service.loki)
        throw new ToolFailed(`Set "logs" or "loki" for ${service.name} in diagnosisAgent().`);
      const tally = new Tally(periodFor(service, input, thread), input.contains);
      if (loki && service.loki) {
        await scanLoki(loki, service.loki, tally, signal).catch((error) => {
          if (!hasFiles) throw error;
          tally.notes.push(messageOf(error));
        });
      }
      if (hasFiles) await scanFiles(service.logs, tally, { timeZone: service.timeZone, signal });
      return compare(tally);
    },
  });
}
