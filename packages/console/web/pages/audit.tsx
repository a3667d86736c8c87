import { Button, Group, Paper, SimpleGrid, TextInput } from '@mantine/core';
import { Download } from 'lucide-react';
import { apiUrl } from '../api.ts';
import { AgentSelect, useField } from '../parts/forms.tsx';
import { Page } from '../parts/page.tsx';
import { withQuery } from '../route.ts';
import { t } from '../words/index.ts';

const FORMATS = { csv: 'CSV', jsonl: 'JSON Lines' };

/** A day in the reader's time zone. */
const instant = (day: string, time: string) =>
  /^\d{4}-/.test(day) ? new Date(`${day}T${time}`).toISOString() : undefined;

export function AuditPage() {
  const [agent, since, until] = [useField(), useField(), useField()];
  const filter = {
    agent: agent.value,
    since: instant(since.value, '00:00'),
    until: instant(until.value, '23:59:59.999'),
  };
  return (
    <Page title={t.nav.audit} about={t.audit.about}>
      <Paper p="md">
        <SimpleGrid cols={{ base: 1, xs: 3 }} maw={720}>
          <AgentSelect label={t.agent} {...agent.props} />
          <TextInput type="date" label={t.audit.since} {...since.props} />
          <TextInput type="date" label={t.audit.until} {...until.props} />
        </SimpleGrid>
        <Group gap="xs" mt="md">
          {Object.entries(FORMATS).map(([format, name]) => (
            <Button
              key={format}
              component="a"
              download
              w={{ base: '100%', xs: 'auto' }}
              href={apiUrl(withQuery('/audit', { format, ...filter }))}
              variant={format === 'csv' ? 'filled' : 'default'}
              leftSection={<Download size={16} />}
            >
              {t.audit.download(name)}
            </Button>
          ))}
        </Group>
      </Paper>
    </Page>
  );
}
