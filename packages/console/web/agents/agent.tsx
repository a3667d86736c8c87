import { Badge, Button, Group, Paper, SegmentedControl, Text, Title } from '@mantine/core';
import type { Range } from '@outerloop/client';
import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { ChartLine } from 'lucide-react';
import { lazy, Suspense, useState } from 'react';
import { api, useAgents, useMe } from '../api.ts';
import { Empty, Loaded, Page, Spinner } from '../parts/page.tsx';
import { href } from '../route.ts';
import { t } from '../words/index.ts';
import { AgentsPage, Health, Load, OwnSwitch } from './list.tsx';

/** An approver's phone never loads the chart library. */
const Charts = lazy(() => import('./charts.tsx'));

function Metrics({ name }: { name: string }) {
  const [range, setRange] = useState<Range>('24h');
  const query = useQuery({
    queryKey: ['metrics', name, range],
    queryFn: () => api.metrics(name, { range }),
    refetchInterval: 30_000,
    placeholderData: keepPreviousData,
  });
  const ranges = Object.entries(t.ranges).map(([value, label]) => ({ value, label }));
  return (
    <>
      <Group justify="space-between">
        <Title order={2} fz="md">
          {t.agents.metrics}
        </Title>
        <SegmentedControl size="xs" data={ranges} value={range} onChange={(value) => setRange(value as Range)} />
      </Group>
      <Loaded query={query}>
        {(metrics) =>
          metrics.total.threads === 0 ? (
            <Empty icon={ChartLine} title={t.agents.noData} hint={t.agents.noDataHint} />
          ) : (
            <Suspense fallback={<Spinner />}>
              <Charts metrics={metrics} hourly={range === '24h'} />
            </Suspense>
          )
        }
      </Loaded>
    </>
  );
}

export function AgentPage({ name }: { name: string }) {
  const owned = useMe().owns.includes(name);
  const agent = useAgents(true).data?.find((each) => each.name === name);
  if (!agent) return <AgentsPage />;
  const actions = (
    <>
      <Button component="a" href={href('/threads', { agent: name })} variant="default">
        {t.nav.threads}
      </Button>
      <OwnSwitch agent={agent} />
    </>
  );
  return (
    <Page
      title={name}
      within="agents"
      actions={actions}
      about={
        <Group gap="xs">
          <Health agent={agent} />
          <Badge color="gray">{t.agents.owner(agent.owner)}</Badge>
          {agent.description}
        </Group>
      }
    >
      <Paper p="md">
        <Load agent={agent} />
      </Paper>
      {owned ? (
        <Metrics name={name} />
      ) : (
        <Text size="sm" c="dimmed">
          {t.agents.ownersOnly}
        </Text>
      )}
    </Page>
  );
}
