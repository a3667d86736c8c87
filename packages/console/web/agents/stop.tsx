import { Alert, Anchor, Button, type ButtonProps, Group, Text } from '@mantine/core';
import { OctagonPause, Play } from 'lucide-react';
import { api, useAgents, useChange, useMe } from '../api.ts';
import { ConfirmButton } from '../parts/forms.tsx';
import { Problem } from '../parts/page.tsx';
import { href } from '../route.ts';
import { t } from '../words/index.ts';

/** The switch of one agent, or with the name `*` the one for all. */
export function StopSwitch({ name, stopped, ...button }: ButtonProps & { name: string; stopped: boolean }) {
  const all = name === '*';
  const resume = useChange(() => api.resumeAgent(name));
  if (stopped) {
    return (
      <>
        <Button leftSection={<Play size={15} />} loading={resume.isPending} onClick={() => resume.mutate()} {...button}>
          {all ? t.agents.resumeAll : t.agents.resume}
        </Button>
        <Problem error={resume.error} />
      </>
    );
  }
  const ask = {
    title: all ? t.agents.stopAll : t.agents.stopOne(name),
    hint: t.agents.stopHint,
    act: () => api.stopAgent(name),
  };
  return (
    <ConfirmButton ask={ask} leftSection={<OctagonPause size={16} color="var(--mantine-color-red-text)" />} {...button}>
      {all ? t.agents.stopAll : t.agents.stop}
    </ConfirmButton>
  );
}

/** On every page, so that nobody wonders why nothing runs. */
export function StopBanner() {
  const { isAdmin } = useMe();
  const stopped = useAgents().data?.filter((agent) => agent.stopped && !agent.retired) ?? [];
  const all = stopped[0]?.allStopped;
  if (stopped.length === 0) return null;
  return (
    <Alert color="red" p="sm" mb="md" maw={1200} mx="auto">
      <Group gap="xs">
        <OctagonPause size={18} />
        <Text size="sm" fw={500} flex="1 1 160px">
          {all ? t.agents.allStopped : t.agents.someStopped(stopped.map(({ name }) => name).join(', '))}
        </Text>
        {all && isAdmin && <StopSwitch name="*" stopped size="xs" />}
        {!all && (
          <Anchor href={href('/agents')} size="sm" c="inherit" underline="always">
            {t.nav.agents}
          </Anchor>
        )}
      </Group>
    </Alert>
  );
}
