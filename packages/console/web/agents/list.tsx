import { Anchor, Badge, Group, Paper, SimpleGrid, Stack, Text } from '@mantine/core';
import type { Agent } from '@outerloop/client';
import { Bot } from 'lucide-react';
import { useAgents, useMe } from '../api.ts';
import { Empty, Loaded, Page } from '../parts/page.tsx';
import { href } from '../route.ts';
import { fromNow, number } from '../words/format.ts';
import { t } from '../words/index.ts';
import { StopSwitch } from './stop.tsx';

export const Health = ({ agent: { retired, stopped, workers } }: { agent: Agent }) => (
  <>
    {stopped && <Badge color="red">{t.agents.stopped}</Badge>}
    {retired && <Badge color="gray">{t.agents.retired}</Badge>}
    {workers === 0 && !retired && <Badge color="orange">{t.agents.noWorker}</Badge>}
    {!stopped && workers > 0 && <Badge color="teal">{t.agents.up}</Badge>}
  </>
);

export function Load({ agent: { name, workers, backlog, active, waiting } }: { agent: Agent }) {
  const figures = [
    { label: t.agents.workers, count: workers },
    { label: t.agents.backlog, count: backlog.count },
    { label: t.phases.active, count: active, phase: 'active' },
    { label: t.phases.waiting, count: waiting, phase: 'waiting' },
  ];
  return (
    <div>
      <SimpleGrid cols={4} spacing="xs">
        {figures.map(({ label, count, phase }) => (
          <div key={label}>
            <Text size="xs" c="dimmed">
              {label}
            </Text>
            <Text fz={20} fw={600}>
              {phase && count > 0 ? (
                <Anchor inherit href={href('/threads', { agent: name, phase })} aria-label={`${label}: ${count}`}>
                  {number(count)}
                </Anchor>
              ) : (
                number(count)
              )}
            </Text>
          </div>
        ))}
      </SimpleGrid>
      {backlog.oldestAt && (
        <Text size="xs" c="dimmed" mt={4}>
          {t.agents.oldest(fromNow(backlog.oldestAt))}
        </Text>
      )}
    </div>
  );
}

export function OwnSwitch({ agent, size }: { agent: Agent; size?: string }) {
  return (
    useMe().owns.includes(agent.name) &&
    !agent.allStopped && <StopSwitch name={agent.name} stopped={agent.stopped} size={size} />
  );
}

const Card = ({ agent }: { agent: Agent }) => (
  <Paper component="section" aria-label={agent.name} p="md">
    <Stack h="100%" gap="sm">
      <Group gap="xs" mih={30}>
        <Anchor href={href(`/agents/${agent.name}`)} fw={650}>
          {agent.name}
        </Anchor>
        <Health agent={agent} />
        <Group ml="auto">
          <OwnSwitch agent={agent} size="xs" />
        </Group>
      </Group>
      <Text size="sm" c="dimmed" lineClamp={2}>
        {agent.description}
      </Text>
      <Load agent={agent} />
    </Stack>
  </Paper>
);

export function AgentsPage() {
  const query = useAgents();
  const mayStopAll = useMe().isAdmin && query.data?.some(({ allStopped }) => !allStopped);
  return (
    <Page title={t.nav.agents} about={t.agents.about} actions={mayStopAll && <StopSwitch name="*" stopped={false} />}>
      <Loaded query={query}>
        {(agents) =>
          agents.length === 0 ? (
            <Empty icon={Bot} title={t.agents.none} hint={t.agents.noneHint} />
          ) : (
            <SimpleGrid cols={{ base: 1, md: 2, xl: 3 }}>
              {agents.map((agent) => (
                <Card key={agent.name} agent={agent} />
              ))}
            </SimpleGrid>
          )
        }
      </Loaded>
    </Page>
  );
}
