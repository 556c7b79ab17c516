<script lang="ts">
  import { onDestroy } from 'svelte';
  import type { Run } from '$contract/sweeps';
  import { preferences } from '../../state/preferences.svelte';
  import { offering, type Action } from '../../ui/actions';
  import { describeParameters } from '../../ui/format';
  import type { ResultDrawing } from './chart-drawing';
  import { formatValue, type ChartModel } from './chart-model';

  interface Props {
    model: ChartModel;
    runs: Run[];
    canvas?: HTMLCanvasElement | null;
    onshow: (run: number) => void;
  }
  let { model, runs, canvas = $bindable(), onshow }: Props = $props();
  let chart: ResultDrawing | undefined;
  const best = $derived(
    model.best && { ...model.best, parameters: describeParameters(runs[model.best.run] ?? { parameters: {} }) },
  );

  $effect(() => {
    const shown = { model, theme: preferences.isDark };
    // Loaded late, since the job table does not need it.
    void import('./chart-drawing').then(({ drawResults }) => {
      if (canvas) chart = drawResults(canvas, shown.model, onshow);
    });
  });
  onDestroy(() => chart?.destroy());

  /** What a click on the legend does. */
  const togglesOfLines = (): Action[] =>
    (model.setup.series.length > 0 ? (chart?.data.datasets ?? []) : []).map(({ label = '' }, index) => ({
      label: `${chart?.isDatasetVisible(index) ? 'Hide' : 'Show'} the line ${label}`,
      run() {
        chart?.setDatasetVisibility(index, !chart.isDatasetVisible(index));
        chart?.update();
      },
    }));
</script>

<figure class="column" aria-label={model.title} {@attach offering(togglesOfLines)}>
  <div class="canvas-box"><canvas bind:this={canvas}></canvas></div>
  <figcaption class="row small">
    {#each best ? [best] : [] as { run, y, parameters }, index (index)}
      <span>
        {model.setup.kind === 'heat' ? '★' : '◯'} Best:
        <button type="button" class="link" onclick={() => onshow(run)}>run {run}</button>
        with <strong>{formatValue(model.setup.y, y)}</strong>
        {#if parameters}at <span class="code soft">{parameters}</span>{/if}
      </span>
    {/each}
    <span class="soft">{model.notes.join(' ')}</span>
  </figcaption>
</figure>

<style>
  figure {
    flex: 1;
    min-width: 0;
    padding: 6px 12px 10px;
  }
  canvas {
    position: absolute;
  }
  figcaption {
    flex-wrap: wrap;
    justify-content: space-between;
    gap: 2px 16px;
    padding: 4px 8px 0;
  }
</style>
