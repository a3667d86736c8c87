import {
  ActionIcon,
  AppShell,
  Avatar,
  Badge,
  Burger,
  Button,
  Divider,
  Group,
  Indicator,
  NavLink,
  Text,
  useMantineColorScheme,
} from '@mantine/core';
import { useDisclosure } from '@mantine/hooks';
import { Bot, Brain, Inbox, ListTree, LogOut, Mail, ScrollText, SunMoon, TriangleAlert } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { StopBanner } from '../agents/stop.tsx';
import { api, useAttention, useChange, useMe, useRequests } from '../api.ts';
import { href, useRoute } from '../route.ts';
import { switchLanguage, t } from '../words/index.ts';
import { Problem } from './page.tsx';
import { Lines } from './values.tsx';

const ICON = document.querySelector<HTMLLinkElement>('link[rel=icon]')?.href;

export const Logo = ({ size }: { size: number }) => <img src={ICON} alt="" width={size} height={size} />;

const Brand = () => (
  <Group gap={10}>
    <Logo size={26} />
    <Text fw={700}>Outerloop</Text>
  </Group>
);

export function Preferences() {
  const { toggleColorScheme } = useMantineColorScheme();
  return (
    <Group gap={4}>
      <Button variant="subtle" color="gray" size="compact-sm" fw={500} onClick={switchLanguage}>
        {t.otherLanguage}
      </Button>
      <ActionIcon
        variant="subtle"
        color="gray"
        aria-label={t.switchTheme}
        title={t.switchTheme}
        onClick={toggleColorScheme}
      >
        <SunMoon size={18} />
      </ActionIcon>
    </Group>
  );
}

const tally = (count = 0, more = false) => (count > 0 ? `${count}${more ? '+' : ''}` : undefined);

function Links({ section, onPick }: { section: string; onPick(): void }) {
  const me = useMe();
  const requests = useRequests();
  const attention = useAttention().data;
  const links = [
    {
      to: 'requests',
      icon: Inbox,
      count: tally(requests.data?.length, requests.hasMore),
    },
    {
      to: 'attention',
      icon: TriangleAlert,
      hidden: !me.oversees,
      color: 'red',
      count: tally(attention?.items.length, attention?.more),
    },
    { to: 'threads', icon: ListTree },
    { to: 'agents', icon: Bot },
    { to: 'memories', icon: Brain },
    { to: 'audit', icon: ScrollText, hidden: !me.isAdmin },
    { to: 'mailbox', icon: Mail, hidden: !me.mailbox },
  ];
  return links
    .filter(({ hidden }) => !hidden)
    .map(({ to, icon: Icon, count, color }) => (
      <NavLink
        key={to}
        href={href(`/${to}`)}
        label={t.nav[to as keyof typeof t.nav]}
        aria-current={to === section ? 'page' : undefined}
        mb={2}
        leftSection={<Icon size={18} />}
        rightSection={
          count && (
            <Badge variant="filled" radius="xl" px={7} color={color}>
              {count}
            </Badge>
          )
        }
        onClick={onPick}
      />
    ));
}

export function Shell({ children }: { children: ReactNode }) {
  const me = useMe();
  const [opened, menu] = useDisclosure();
  const { path } = useRoute();
  const signOut = useChange(api.signOut, () => location.reload());
  const [waiting, troubles] = [useRequests().data?.length ?? 0, useAttention().data?.items.length ?? 0];
  const main = useRef<HTMLElement>(null);
  const place = path.join('/');
  // A new page starts at its top, for the eye and for the keyboard.
  useEffect(() => {
    if (!place) return;
    scrollTo(0, 0);
    main.current?.focus({ preventScroll: true });
  }, [place]);

  return (
    <AppShell
      header={{ height: { base: 52, sm: 0 } }}
      navbar={{ width: 240, breakpoint: 'sm', collapsed: { mobile: !opened } }}
      padding={{ base: 'sm', sm: 'lg' }}
    >
      <AppShell.Header hiddenFrom="sm">
        <Group h="100%" px="sm" justify="space-between">
          <Brand />
          <Indicator
            disabled={opened || troubles + waiting === 0}
            color={troubles > 0 ? 'red' : undefined}
            size={9}
            offset={3}
          >
            <Burger opened={opened} onClick={menu.toggle} size="sm" aria-label={t.menu} aria-expanded={opened} />
          </Indicator>
        </Group>
      </AppShell.Header>
      <AppShell.Navbar p="sm" data-closed={opened ? undefined : true}>
        <AppShell.Section visibleFrom="sm" p="xs" mb="sm">
          <Brand />
        </AppShell.Section>
        <AppShell.Section grow>
          <Links section={path[0] ?? 'requests'} onPick={menu.close} />
        </AppShell.Section>
        <Problem error={signOut.error} />
        <Preferences />
        <Divider my="xs" color="var(--line)" />
        <Group gap="xs" wrap="nowrap" px={4}>
          <Avatar name={me.name ?? me.id} color="indigo" size={32} />
          <Lines title={me.name ?? me.id} note={me.roles.join(', ')} clamp={1} />
          <ActionIcon
            variant="subtle"
            color="gray"
            aria-label={t.signOut}
            title={t.signOut}
            onClick={() => signOut.mutate()}
          >
            <LogOut size={17} />
          </ActionIcon>
        </Group>
      </AppShell.Navbar>
      <AppShell.Main ref={main} tabIndex={-1}>
        <StopBanner />
        {children}
      </AppShell.Main>
    </AppShell>
  );
}
