import { Anchor, Badge, Spoiler, Text } from '@mantine/core';
import type { Phase, Thread } from '@outerloop/client';
import { Fragment, type ReactNode } from 'react';
import { apiUrl } from '../api.ts';
import { dateTime, fromNow, visible } from '../words/format.ts';
import { t } from '../words/index.ts';

export const PHASE_COLORS: Record<Phase, string> = {
  planning: 'blue',
  acting: 'blue',
  observing: 'blue',
  waiting: 'orange',
  done: 'teal',
  failed: 'red',
  cancelled: 'gray',
};

export const PhaseBadge = ({ phase }: { phase: Phase }) => <Badge color={PHASE_COLORS[phase]}>{t.phases[phase]}</Badge>;

export const When = ({ at }: { at: string }) => (
  <Text component="time" dateTime={at} title={dateTime(at)} size="xs" c="dimmed" flex="none">
    {fromNow(at)}
  </Text>
);

/** The two lines of a row in a list. */
export const Lines = ({ title, note, clamp = 2 }: { title: ReactNode; note: ReactNode; clamp?: number }) => (
  <div className="grow">
    <Text size="sm" fw={500} lineClamp={clamp}>
      {title}
    </Text>
    <Text size="xs" c="dimmed" lineClamp={clamp} mt={2}>
      {note}
    </Text>
  </div>
);

/** Names and values. Those without a value are left out. */
export const Facts = ({ facts, code }: { facts: [string, ReactNode][]; code?: boolean }) => (
  <dl className={code ? 'facts code' : 'facts'}>
    {facts
      .filter(([, value]) => value !== undefined)
      .map(([name, value]) => (
        <Fragment key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </Fragment>
      ))}
  </dl>
);

const spelled = (value: unknown) =>
  visible(typeof value === 'string' && value ? value : JSON.stringify(value, null, 2));

export const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Any JSON value, whole. */
export function Value({ of }: { of: unknown }) {
  const entries = isRecord(of) ? Object.entries(of) : [];
  if (entries.length === 0) return <pre className="code">{spelled(of ?? null)}</pre>;
  return <Facts code facts={entries.map(([name, value]) => [visible(name), spelled(value)])} />;
}

export const Prose = ({ children, dimmed }: { children: string; dimmed?: boolean }) => (
  <Text size="sm" c={dimmed ? 'dimmed' : undefined} className="prose">
    {children}
  </Text>
);

export const Folded = ({ children, height = 132 }: { children: ReactNode; height?: number }) => (
  <Spoiler
    className="folded"
    maxHeight={height}
    showLabel={t.more}
    hideLabel={t.less}
    styles={{ control: { fontSize: 12 } }}
  >
    {children}
  </Spoiler>
);

export const Files = ({ threadId, files }: { threadId: string; files: Thread['files'] }) => (
  <Folded>
    {files.map(({ name, hash }) => (
      <Anchor key={hash + name} href={apiUrl(`/threads/${threadId}/files/${hash}`)} size="sm" display="block">
        {visible(name)}
      </Anchor>
    ))}
  </Folded>
);

export const Labelled = ({ label, children }: { label: string; children: ReactNode }) => (
  <div>
    <Text size="xs" fw={600} c="dimmed" mb={4}>
      {label}
    </Text>
    {children}
  </div>
);
