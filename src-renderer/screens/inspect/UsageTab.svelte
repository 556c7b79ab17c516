<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import type { Subject } from '$contract/api';
  import { isLinkProblem, toProblem, type Problem } from '$contract/problem';
  import type { Point, TelemetryStream } from '$contract/telemetry';
  import { formatBytes, plural } from '$contract/units';
  import { now } from '../../state/clock';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { repeat } from '../../state/repeat';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatAge } from '../../ui/format';
  import LineChart from '../../ui/LineChart.svelte';
  import Notice from '../../ui/Notice.svelte';

  interface Props {
    subject: Subject;
    live: boolean;
    nodes: string[];
  }
  const { subject, live, nodes }: Props = $props();

  const POINTS = 1200;
  const PAUSE_MS = 2000;
  const CHARTS = [
    {
      title: 'CPU',
      metric: 'cpuPercent',
      atLeast: 100,
      colour: '--fill-running',
      format: (value: number) => `${Math.round(value)} %`,
    },
    { title: 'Memory', metric: 'rssBytes', atLeast: 2 ** 20, colour: '--fill-odd', format: formatBytes, binary: true },
  ];

  let streams = $state.raw<TelemetryStream[] | null>(null);
  let readAt = $state(0);
  let problem = $state.raw<Problem | null>(null);
  const isLive = $derived(live);

  $effect(() => {
    const follows = isLive;
    return repeat(async (signal) => {
      try {
        const telemetry = await api.readTelemetry({ subject, points: POINTS });
        if (!signal.aborted) ({ streams, readAt, problem } = telemetry);
      } catch (error) {
        problem = toProblem(error);
      }
      return follows || isLinkProblem(problem) ? PAUSE_MS : null;
    });
  });

  /** A run that was requeued onto another node has a stream for each, and they share one time axis. */
  function chartOf({ metric, ...look }: (typeof CHARTS)[number], all: TelemetryStream[]) {
    const origin = Math.min(...all.map(({ startedAt }) => startedAt));
    const found = all.flatMap((stream) => (stream.metrics[metric] ? [{ stream, ...stream.metrics[metric] }] : []));
    const series = found.map(({ stream, points = [] }) => ({
      label: stream.node ?? '',
      points: points.map(([seconds, value]): Point => [seconds + stream.startedAt - origin, value]),
    }));
    const samples = found.reduce((sum, { stream }) => sum + stream.samples, 0);
    const mean = found.reduce((sum, each) => sum + each.mean * each.stream.samples, 0) / samples;
    const peak = Math.max(...found.map(({ max }) => max));
    const duration = Math.max(...all.map((stream) => stream.startedAt + stream.durationSeconds)) - origin;
    return {
      summary: samples > 0 ? `mean ${look.format(mean)} · peak ${look.format(peak)}` : 'no samples',
      content: { ...look, series, duration },
    };
  }
</script>

{#if problem && !(streams && isLinkProblem(problem))}<Notice banner {problem} />{/if}
{#if streams?.length}
  <div class="charts">
    {#each CHARTS as chart (chart.metric)}
      <LineChart title={chart.title} {...chartOf(chart, streams)} theme={preferences.isDark} />
    {/each}
  </div>
  <p class="soft clip">
    {#if problem}<strong>Out of date: last seen {formatAge(now() - readAt)}.</strong>{/if}
    {plural(
      streams.reduce((sum, { samples }) => sum + samples, 0),
      'sample',
    )} on {streams.map(({ node }) => node).join(', ')}{nodes.length > 1 ? `, the first of ${nodes.length} nodes` : ''}.
    100 % is one busy core.
  </p>
{:else if streams}
  <EmptyState
    icon={ChartLine}
    title={live ? 'No samples yet' : 'No samples'}
    text={live
      ? 'The first comes a second after the run starts, unless recording is off.'
      : 'The run lasted under a second, never started, or had recording off.'}
  />
{:else if !problem}
  <EmptyState title="Reading the samples…" />
{/if}

<style>
  .charts {
    display: flex;
    flex: 1;
    gap: 28px;
    min-height: 0;
    padding: 12px var(--gutter) 0;
  }
  strong {
    color: var(--waiting);
    font-weight: 560;
  }
  p {
    flex: none;
    padding: 4px var(--gutter) 8px;
    font-size: 11.5px;
  }
</style>
