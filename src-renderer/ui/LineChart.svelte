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

<figure class="column tabular" aria-label={title}>
  <figcaption class="row"><strong>{title}</strong><span class="soft clip">{summary}</span></figcaption>
  <div class="canvas-box"><canvas bind:this={canvas}></canvas></div>
</figure>

<style>
  figure {
    flex: 1;
    gap: 8px;
    min-width: 0;
  }
  canvas {
    position: absolute;
  }
</style>
