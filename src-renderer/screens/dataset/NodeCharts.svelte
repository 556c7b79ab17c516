<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import { NODE_METRIC_NAMES, NODE_METRICS } from '$contract/telemetry';
  import { plural } from '$contract/common';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import LineChart from '../../ui/LineChart.svelte';
  import Notice from '../../ui/Notice.svelte';
  import LoadingBar from '../metrics/LoadingBar.svelte';
  import { Answer } from './answer.svelte';
  import type { DatasetSource } from './dataset-browser.svelte';
  import { formatFigure, formatUtc } from './words';

  interface Props {
    source: DatasetSource;
    node: string;
    range: { from: number; to: number } | undefined;
    /** Called when data has come, which means that the file is indexed. */
    onread?: () => void;
  }
  const { source, node, range, onread }: Props = $props();

  const answer = new Answer(
    () => ({ ...source, node, range, points: 600 }),
    async (question, token) => {
      const data = await api.readDatasetNode({ ...question, token });
      onread?.();
      return data;
    },
  );
  const data = $derived(answer.value);
</script>

<LoadingBar load={answer.load} />
{#if answer.problem && !answer.isAsking}
  <Notice banner problem={answer.problem}><Button onclick={() => answer.askAgain()}>Try again</Button></Notice>
{:else if data?.samples}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <div class="charts" tabindex="0">
    {#each NODE_METRIC_NAMES as name (name)}
      {const metric = $derived(data.metrics[name])}
      {#if metric}
        <LineChart
          title={NODE_METRICS[name]}
          summary="mean {formatFigure(metric.mean)} · max {formatFigure(metric.max)}"
          content={{
            label: NODE_METRICS[name],
            points: metric.points ?? [],
            duration: data.durationSeconds,
            format: formatFigure,
          }}
          theme={preferences.isDark}
        />
      {/if}
    {/each}
  </div>
  <p class="soft small">
    {plural(data.samples, 'sample')}; time counts from {formatUtc(data.startedAt)} UTC. The dataset gives no sure unit for
    free memory or latency.
    {#if data.skippedRows > 0}Skipped {plural(data.skippedRows, 'row')} of the file that could not be read.{/if}
  </p>
{:else if data}
  <EmptyState
    icon={ChartLine}
    title="No samples"
    text="The node data has none for {data.node}{range ? ' in this span' : ''}."
  />
{:else}
  <EmptyState title="Reading the node data…" text="The first time, the whole file is indexed." />
{/if}

<style>
  .charts {
    display: grid;
    flex: 1;
    grid-auto-rows: minmax(130px, 1fr);
    grid-template-columns: repeat(auto-fill, minmax(max(280px, 30%), 1fr));
    gap: 10px 24px;
    min-height: 0;
    padding: 10px var(--gutter) 0;
    overflow: auto;
  }
  p {
    padding: 6px var(--gutter);
  }
</style>
