<script lang="ts">
  import type { Chart } from 'chart.js';
  import { onDestroy } from 'svelte';
  import type { ChartContent } from './line-chart';

  interface Props {
    title: string;
    /** The figures that the curve comes to, which also serve those who cannot see it. */
    summary: string;
    content: ChartContent;
    /** Any change of it redraws the chart in the new colours. */
    theme: unknown;
  }
  const { title, summary, content, theme }: Props = $props();
  let canvas = $state<HTMLCanvasElement | null>(null);
  let chart: Chart | undefined;

  $effect(() => {
    const shown = { content, theme };
    // Loaded late, since the job table does not need it.
    void import('./line-chart').then(({ drawChart }) => {
      if (canvas) chart = drawChart(canvas, shown.content);
    });
  });
  onDestroy(() => chart?.destroy());
</script>

<figure aria-label={title}>
  <figcaption class="row"><strong>{title}</strong><span class="soft clip">{summary}</span></figcaption>
  <div><canvas bind:this={canvas}></canvas></div>
</figure>

<style>
  figure {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 8px;
    min-width: 0;
    font-variant-numeric: tabular-nums;
  }
  strong {
    font-weight: 620;
  }
  div {
    position: relative;
    flex: 1;
    min-height: 0;
  }
  canvas {
    position: absolute;
  }
</style>
