<script lang="ts">
  import { onDestroy } from 'svelte';
  import type { ResultTable } from '$contract/sweeps';
  import { preferences } from '../../state/preferences.svelte';
  import { offering, type Action } from '../../ui/actions';
  import { textOf, variablesOf, type Row } from './chart-choices';
  import type { ResultDrawing } from './chart-drawing';
  import { formatValue, type ChartModel } from './chart-model';

  interface Props {
    model: ChartModel;
    table: ResultTable;
    canvas?: HTMLCanvasElement | null;
    onshow: (row: Row) => void;
  }
  let { model, table, canvas = $bindable(), onshow }: Props = $props();
  let chart: ResultDrawing | undefined;
  const describe = (row: Row): string =>
    variablesOf(table)
      .flatMap((variable) =>
        ['origin', 'parameter'].includes(variable.role) ? `${variable.name}=${textOf(row, variable)}` : [],
      )
      .join('  ');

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
    {#each model.best ? [model.best] : [] as { row, y }, index (index)}
      {const parameters = $derived(describe(row))}
      <span>
        {model.setup.kind === 'heat' ? '★' : '◯'} Best:
        <button type="button" class="link" onclick={() => onshow(row)}>run {row[0]}</button>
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
