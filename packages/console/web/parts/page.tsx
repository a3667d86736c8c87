import { Alert, Anchor, Button, Center, Group, Loader, Paper, Stack, Text, ThemeIcon, Title } from '@mantine/core';
import { useDocumentTitle } from '@mantine/hooks';
import { OuterloopError } from '@outerloop/client';
import { ChevronLeft, CircleAlert, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { statusOf, type usePages } from '../api.ts';
import { href } from '../route.ts';
import { date } from '../words/format.ts';
import { t } from '../words/index.ts';

interface PageProps {
  title: string;
  about?: ReactNode;
  /** The list that this page is one item of. */
  within?: keyof typeof t.nav;
  actions?: ReactNode;
  children: ReactNode;
}

export function Page({ title, about, within, actions, children }: PageProps) {
  useDocumentTitle(`${title.slice(0, 80)} · Outerloop`);
  return (
    <Stack gap="md" maw={1200} mx="auto">
      <div>
        {within && (
          <Anchor
            href={href(`/${within}`)}
            size="sm"
            c="dimmed"
            display="inline-flex"
            mb={6}
            ml={-4}
            style={{ alignItems: 'center' }}
          >
            <ChevronLeft size={16} /> {t.nav[within]}
          </Anchor>
        )}
        <Group justify="space-between" align="flex-start" gap="sm">
          <Stack gap={4} flex="1 1 200px" miw={0}>
            <Title order={1} fz={22}>
              {title}
            </Title>
            {about && (
              <Text component="div" size="sm" c="dimmed">
                {about}
              </Text>
            )}
          </Stack>
          {actions && <Group gap="xs">{actions}</Group>}
        </Group>
      </div>
      {children}
    </Stack>
  );
}

export const Panel = ({ title, aside, children }: { title: string; aside?: ReactNode; children: ReactNode }) => (
  <Paper component="section" aria-label={title} p="md">
    <Group justify="space-between" mb="sm">
      <Title order={2} fz="sm">
        {title}
      </Title>
      {aside}
    </Group>
    {children}
  </Paper>
);

export const Empty = ({
  icon: Icon,
  title,
  hint,
  children,
}: {
  icon: LucideIcon;
  title: string;
  hint: string;
  children?: ReactNode;
}) => (
  <Paper py={64} px="md">
    <Stack align="center" gap={6} ta="center">
      <ThemeIcon size={48} radius="xl" variant="light" mb={6}>
        <Icon size={22} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed" maw={380} style={{ textWrap: 'balance' }}>
        {hint}
      </Text>
      {children}
    </Stack>
  </Paper>
);

export const Problem = ({ error }: { error: Error | null }) =>
  error && (
    <Alert color="red" p="sm" icon={<CircleAlert size={18} />}>
      {error instanceof OuterloopError && error.status === 0 ? t.offline : t.server.barred(error.message)}
    </Alert>
  );

export const Spinner = () => (
  <Center p="xl">
    <Loader size="sm" aria-label={t.loading} />
  </Center>
);

/** What was last read stays in view under an error, so an outage never looks like an empty list. */
export function Loaded<T>({
  query,
  within,
  children,
}: {
  query: { data: T | undefined; error: Error | null };
  /** Where this is a whole page: the list to go back to if there is no such item. */
  within?: keyof typeof t.nav;
  children(data: T): ReactNode;
}) {
  if (within && statusOf(query.error) === 404)
    return (
      <Page title={t.notFound.title} within={within}>
        <Empty icon={SearchX} title={t.notFound.none} hint={t.notFound.hint} />
      </Page>
    );
  return (
    <>
      <Problem error={query.error} />
      {query.data === undefined ? !query.error && <Spinner /> : children(query.data)}
    </>
  );
}

/** The foot of a list: that it is not whole yet, or the way to its next page. */
export function More({ of: list }: { of: ReturnType<typeof usePages> }) {
  if (list.lookedBackTo && !list.error)
    return (
      <Group role="status" justify="center" gap="xs" p="sm">
        <Loader size="xs" />
        <Text size="sm" c="dimmed">
          {t.stillLooking(date(list.lookedBackTo))}
        </Text>
      </Group>
    );
  return (
    list.hasMore && (
      <Button variant="default" mx="auto" loading={list.isLoadingMore} onClick={list.showMore}>
        {t.more}
      </Button>
    )
  );
}
