import { Resolver } from 'node:dns/promises';

/** Well below the time for which DNS itself lets a key be cached, so a revoked key lasts hardly longer. */
const KEPT_MS = 30_000;
const MOST_NAMES = 200;

/** Looks up TXT records. Mails that come close together share an answer. A failure is never kept. */
export function dnsText(servers: string[] | undefined): (name: string) => Promise<string[][]> {
  const kept = new Map<string, { until: number; records: Promise<string[][]> }>();
  return (name) => {
    const now = performance.now();
    for (const [each, { until }] of kept) {
      if (until > now && kept.size < MOST_NAMES) break;
      kept.delete(each);
    }
    const known = kept.get(name);
    if (known) return known.records;
    const dns = new Resolver({ timeout: 2_000, tries: 2 });
    if (servers) dns.setServers(servers);
    const records = dns.resolveTxt(name);
    kept.set(name, { until: now + KEPT_MS, records });
    records.catch(() => kept.delete(name));
    return records;
  };
}
