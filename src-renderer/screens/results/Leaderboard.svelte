<script lang="ts">
  import CopyPlus from '@lucide/svelte/icons/copy-plus';
  import FolderDown from '@lucide/svelte/icons/folder-down';
  import { onDestroy } from 'svelte';
  import { describeIndices, formatNumber, goalOf, numberIn, rank } from '$contract/sweeps';
  import type { Objective, Ranked, ResultCell, ResultTable, Sweep } from '$contract/sweeps';
  import { preferences } from '../../state/preferences.svelte';
  import Button from '../../ui/Button.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { describeParameters } from '../../ui/format';
  import { Selection } from '../../ui/selection.svelte';
  import { sortRows, widthFor, type Column, type Sort } from '../../ui/table';
  import { progressOf } from './leaderboard';

  interface Props {
    sweep: Sweep;
    table: ResultTable;
    objective: Objective;
    canvas?: HTMLCanvasElement | null;
    onshow: (run: number) => void;
    onclone: (ranked: Ranked) => void;
    onfetch: (runs: number[]) => void;
  }
  let { sweep, table, objective, canvas = $bindable(), onshow, onclone, onfetch }: Props = $props();

  type Row = Ranked & { place: number };
  const ROWS_MEASURED = 300;
  let sort = $state<Sort>({ key: '0', descending: false });
  let chart: { destroy(): void } | undefined;
  const selection = new Selection();
  const keyOf = ({ runs }: Row): string => String(runs[0]);
  const shown = (cell: ResultCell | undefined): string =>
    typeof cell === 'number' ? formatNumber(cell) : (cell ?? '');

  const name = $derived(goalOf(objective).name);
  const ranked = $derived(rank(table, objective).map((one, index): Row => ({ ...one, place: index + 1 })));
  const chosen = $derived(ranked.find((row) => selection.keys.has(keyOf(row))) ?? ranked[0]);
  const fields = $derived.by(() => {
    const field = (
      label: string,
      value: (row: Row) => ResultCell | undefined,
      text = (row: Row) => shown(value(row)),
    ) => ({ label, value, text });
    const isMean = ranked.some(({ runs, missing }) => runs.length + missing > 1);
    const countOf = ({ runs, missing, isFlattered }: Row): string =>
      `${runs.length}${missing > 0 ? ` of ${runs.length + missing}` : ''}${isFlattered ? ', the best' : ''}`;
    return [
      field('Rank', ({ place }) => place),
      field(name, ({ mean }) => mean),
      ...(isMean
        ? [field('Deviation', ({ deviation }) => deviation), field('Mean of', ({ runs }) => runs.length, countOf)]
        : []),
      ...Object.keys(ranked[0]?.parameters ?? {}).map((own) => field(own, ({ parameters }) => parameters[own])),
      ...Object.keys(ranked[0]?.values ?? {}).map((own) => field(own, ({ values }) => values[own])),
      ...(new Set(ranked.map(({ revision }) => revision)).size > 1
        ? [field('Revision', ({ revision }) => revision)]
        : []),
      field(
        isMean ? 'Runs' : 'Run',
        ({ runs }) => runs[0],
        ({ runs }) => describeIndices(runs),
      ),
    ];
  });
  const columns = $derived(
    fields.map(({ label, value, text }, index): Column<Row> => ({
      key: String(index),
      label,
      width: widthFor(`${label}  `, ranked.slice(0, ROWS_MEASURED).map(text)),
      grow: 0.5,
      align: ranked.every((row) => numberIn(value(row) ?? 0) !== null) ? 'right' : undefined,
      value: (row) => numberIn(value(row)) ?? value(row) ?? null,
    })),
  );

  $effect(() => {
    const drawn = { progress: progressOf(ranked, sweep.runs, objective), theme: preferences.isDark, canvas };
    void import('./chart-drawing').then(({ drawProgress }) => {
      if (canvas) chart = drawProgress(canvas, drawn.progress, onshow);
    });
  });
  onDestroy(() => chart?.destroy());
</script>

{#if chosen}
  <figure class="column fixed" aria-label="Best {name} so far">
    <div class="canvas-box"><canvas bind:this={canvas}></canvas></div>
  </figure>
  <div class="row fixed chosen" role="group" aria-label="Chosen configuration">
    <strong class="fixed">{chosen.place === 1 ? 'Best' : `Rank ${chosen.place}`}: {formatNumber(chosen.mean)}</strong>
    <span class="code soft clip grow" title={describeParameters(chosen)}>{describeParameters(chosen)}</span>
    <Button kind="ghost" onclick={() => onshow(chosen.runs[0] ?? 0)}>Open its run</Button>
    <Button icon={CopyPlus} onclick={() => onclone(chosen)}>Clone into the form</Button>
    <Button icon={FolderDown} onclick={() => onfetch(chosen.runs)}>Fetch its files</Button>
  </div>
  <DataTable
    label="Leaderboard"
    rows={sortRows(ranked, columns, sort)}
    {columns}
    {keyOf}
    bind:sort
    {selection}
    multiple={false}
  >
    {#snippet cell(row, key)}
      {const field = $derived(fields[Number(key)])}
      <span class="clip code" title={String(field?.value(row) ?? '')}>{field?.text(row)}</span>
    {/snippet}
  </DataTable>
{:else}
  <EmptyState title="Nothing to rank yet" text="No run has completed with a value of {name}." />
{/if}

<style>
  figure {
    height: 36%;
    padding: 0 12px;
  }
  canvas {
    position: absolute;
  }
  .chosen {
    padding: 6px var(--gutter);
    border-top: 1px solid var(--border);
  }
</style>
