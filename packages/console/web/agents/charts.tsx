import { BarChart, LineChart } from '@mantine/charts';
import { ColorSwatch, Group, NativeSelect, SimpleGrid, Text } from '@mantine/core';
import type { AgentMetrics, Metrics } from '@outerloop/client';
import { options, useField } from '../parts/forms.tsx';
import { Panel } from '../parts/page.tsx';
import { day, dollars, duration, hour, number, percent, shortId, utcDay } from '../words/format.ts';
import { t } from '../words/index.ts';

const FORMATS: Record<keyof typeof t.metrics, (value: number) => string> = {
  taskSuccess: percent,
  toolChoiceAccuracy: percent,
  invalidArgumentRate: percent,
  meanSteps: number,
  loopRate: percent,
  interventionRate: percent,
  p95LatencyMs: duration,
  meanTokens: number,
  repeatedEffectRate: percent,
};
const VERSION_COLORS = ['indigo', 'teal', 'orange', 'grape', 'cyan', 'lime', 'pink'];
const FAILURE_COLORS = { perception: 'yellow', reasoning: 'grape', tool: 'red', state: 'cyan', goal: 'gray' };
/** A name for the keyboard's stop, and room for the top label of an axis. */
const chart = (name: string) => ({ 'aria-label': name, margin: { top: 16, right: 8 } });
const KINDS = Object.entries(FAILURE_COLORS).map(([name, color]) => ({
  name: name as keyof Metrics['failures'],
  label: t.failures[name as keyof Metrics['failures']],
  color: `${color}.6`,
}));

const Key = ({ items }: { items: { label: string; color: string }[] }) => (
  <Group gap="4px 14px">
    {items.map(({ label, color }) => (
      <Group key={label} gap={6}>
        <ColorSwatch size={9} withShadow={false} color={`var(--mantine-color-${color.replace('.', '-')})`} />
        <Text size="xs">{label}</Text>
      </Group>
    ))}
  </Group>
);

export default function Charts({ metrics, hourly }: { metrics: AgentMetrics; hourly: boolean }) {
  const chosen = useField();
  // The newest prompt has the first colour, so that each keeps its own as the range changes.
  const prompts = metrics.versions.flatMap(({ prompt }) => prompt ?? []).reverse();
  const all = metrics.versions.map((version) => ({
    ...version,
    name: `prompt-${version.prompt}`,
    label: version.prompt ? shortId(version.prompt) : t.agents.noPrompt,
    color: version.prompt ? `${VERSION_COLORS[prompts.indexOf(version.prompt) % VERSION_COLORS.length]}.6` : 'gray.6',
  }));
  const only = all.find(({ name }) => name === chosen.value);
  const versions = only ? [only] : all;
  const { total, points } = only ?? metrics;
  const series = versions.map(({ name, label, color }) => ({ name, label, color }));
  const rows = (cells: (index: number) => object | undefined) =>
    metrics.times.map((at, index) => ({ time: hourly ? `${day(at)}\n${hour(at)}` : utcDay(at), ...cells(index) }));
  const byVersion = (metric: keyof typeof FORMATS | 'threads') =>
    rows((index) => Object.fromEntries(versions.map(({ name, points }) => [name, points[index]?.[metric]])));
  const axes = {
    dataKey: 'time',
    tickLine: 'none',
    strokeDasharray: 0,
    gridColor: 'var(--line)',
    xAxisProps: { minTickGap: 36, tickFormatter: (time: string) => time.split('\n').at(-1) ?? '' },
  } as const;
  const bars = {
    ...axes,
    h: 150,
    mt: 'sm',
    type: 'stacked',
    valueFormatter: number,
    yAxisProps: { width: 44, allowDecimals: false, interval: 0 },
  } as const;
  const figure = (text: string) => <Text fw={650}>{text}</Text>;
  const failed = KINDS.map((kind) => ({ ...kind, label: `${kind.label} ${number(total.failures[kind.name])}` }));

  return (
    <>
      <Group gap="sm">
        <NativeSelect
          aria-label={t.agents.version}
          size="xs"
          data={options(t.agents.allVersions, Object.fromEntries(all.map(({ name, label }) => [name, label])))}
          {...chosen.props}
        />
        <Key items={series} />
      </Group>
      <SimpleGrid cols={{ base: 1, md: 2 }}>
        <Panel title={t.agents.ended} aside={figure(number(total.threads))}>
          <Key
            items={versions.map(({ label, color, total }) => ({ color, label: `${label}: ${number(total.threads)}` }))}
          />
          <BarChart {...bars} barChartProps={chart(t.agents.ended)} data={byVersion('threads')} series={series} />
        </Panel>
        <Panel
          title={t.agents.failures}
          aside={figure(number(KINDS.reduce((sum, { name }) => sum + total.failures[name], 0)))}
        >
          <Key items={failed} />
          <BarChart
            {...bars}
            barChartProps={chart(t.agents.failures)}
            data={rows((index) => points[index]?.failures)}
            series={KINDS}
          />
        </Panel>
      </SimpleGrid>
      <SimpleGrid cols={{ base: 1, xs: 2, lg: 3 }}>
        {(Object.keys(FORMATS) as (keyof typeof FORMATS)[]).map((metric) => {
          const format = FORMATS[metric];
          const cost = metric === 'meanTokens' && total.meanCost > 0 ? ` · ${dollars(total.meanCost)}` : '';
          const top = (most: number) => (most === 0 ? 1 : format === percent ? Math.ceil(most * 10) / 10 : most);
          const isFlat = versions.every((version) => version.total[metric] === 0);
          return (
            <Panel key={metric} title={t.metrics[metric]} aside={figure(format(total[metric]) + cost)}>
              <LineChart
                {...axes}
                h={130}
                data={byVersion(metric)}
                series={series}
                lineChartProps={chart(t.metrics[metric])}
                connectNulls={false}
                curveType="linear"
                valueFormatter={format}
                dotProps={{ r: 2.5, strokeWidth: 0 }}
                yAxisProps={{
                  width: 52,
                  tickCount: 3,
                  interval: 0,
                  domain: [0, format === percent || isFlat ? top : 'auto'],
                }}
              />
            </Panel>
          );
        })}
      </SimpleGrid>
    </>
  );
}
