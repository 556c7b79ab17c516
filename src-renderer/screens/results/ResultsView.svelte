<script lang="ts" module>
  import { isLinkProblem, toProblem, type Problem, type Reduction } from '$contract/common';
  import { choicesOf } from '../../ui/choices';
  import Select from '../../ui/Select.svelte';
  import { setUpChart, type ChartChoices } from './chart-choices';

  interface Settings {
    shape: 'chart' | 'rows';
    /** By default as the sweep says. */
    reduce?: Reduction | 'all';
    final: ChartChoices;
    overTime: ChartChoices;
  }
  /** By sweep. */
  const remembered = $state<Record<string, Settings | undefined>>({});
</script>

<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import Download from '@lucide/svelte/icons/download';
  import ScanText from '@lucide/svelte/icons/scan-text';
  import Table2 from '@lucide/svelte/icons/table-2';
  import { untrack, type Snippet } from 'svelte';
  import { resultCsv, resultRecords, type ResultTable, type Sweep } from '$contract/sweeps';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Menu from '../../ui/Menu.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { saveCsv, saveFile } from '../../ui/save-file';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import { chartModel } from './chart-model';
  import ChartControls from './ChartControls.svelte';
  import ReadingDialog from './ReadingDialog.svelte';
  import ResultChart from './ResultChart.svelte';
  import ResultRows from './ResultRows.svelte';

  const { sweep, views, onshow }: { sweep: Sweep; views: Snippet; onshow: (run: number) => void } = $props();

  const LIVE_PAUSE_MS = 3000;
  const REDUCTIONS = { all: 'Every value, over time', last: 'Last value', min: 'Lowest value', max: 'Highest value' };
  const id = untrack(() => sweep.id);
  const settings = $state<Settings>(
    remembered[id] ?? { shape: 'chart', final: { filters: {} }, overTime: { filters: {} } },
  );
  remembered[id] = settings;

  let read = $state.raw<{ table: ResultTable; overTime: boolean } | null>(null);
  let failure = $state.raw<Problem | null>(null);
  let readings = $state(0);
  let editing = $state(false);
  let filter = $state('');
  let canvas = $state<HTMLCanvasElement | null>();

  const table = $derived(read?.table);
  const mode = $derived(read?.overTime ? 'overTime' : 'final');
  const setup = $derived(read && setUpChart(read.table, settings[mode], read.overTime));
  const model = $derived(setup && chartModel(setup));
  const problem = $derived(failure ?? table?.problem);
  const isLive = $derived(sweep.active);
  /** The sweep's own way, where it reduces values by name. */
  const named = $derived(
    Object.entries(typeof table?.spec.reduce === 'object' ? table.spec.reduce : {}).map(
      ([name, how]) => `${how} ${name}`,
    ),
  );
  const usualReduction = $derived(
    typeof table?.spec.reduce === 'string'
      ? table.spec.reduce
      : table?.columns.some(({ role }) => role === 'key')
        ? 'all'
        : 'last',
  );

  $effect(() => {
    const [reduce, follows] = [settings.reduce, isLive, readings];
    // What was fetched before is shown at once.
    let fetch = untrack(() => read !== null);
    return repeat(async (signal) => {
      const startedAt = Date.now();
      try {
        const next = await api.readResults({ sweep: id, fetch, reduce });
        const isWorthShowing = fetch || next.columns.some(({ role }) => role === 'value');
        const isNew = JSON.stringify(next) !== JSON.stringify(read?.table);
        if (!signal.aborted && isWorthShowing && isNew) read = { table: next, overTime: reduce === 'all' };
        failure = null;
      } catch (error) {
        failure = toProblem(error);
      }
      const isFirst = !fetch;
      fetch = true;
      const goesOn = (follows && problem?.kind !== 'input') || isLinkProblem(problem);
      return isFirst
        ? 0
        : goesOn
          ? Math.max(model ? LIVE_PAUSE_MS : LIVE_PAUSE_MS / 3, 4 * (Date.now() - startedAt))
          : null;
    });
  });

  function chooseObjective(value: string, direction: string): void {
    if (!read) return;
    const goal = direction === 'lowest' ? { minimize: value } : { maximize: value };
    const objective = direction === '' ? null : { ...goal, over: read.table.objective?.over };
    settings[mode].y = value;
    read = { ...read, table: { ...read.table, objective } };
    api.setObjective({ sweep: id, objective }).then(() => (readings += 1), toasts.report);
  }

  const exports = $derived([
    { label: 'CSV', run: () => table && saveCsv(id, resultCsv(table)) },
    {
      label: 'JSON',
      run: () => table && saveFile(`${id}.json`, JSON.stringify(resultRecords(table), null, 2), 'application/json'),
    },
    {
      label: 'PNG of the chart',
      disabled: !canvas,
      run: () => canvas?.toBlob((png) => png && saveFile(`${id}.png`, png, png.type)),
    },
  ]);
</script>

<Toolbar>
  {@render views()}
  <Segmented
    label="Shape of the results"
    bind:value={settings.shape}
    options={[
      { value: 'chart', label: 'Chart', icon: ChartLine },
      { value: 'rows', label: 'Table', icon: Table2 },
    ]}
  />
  {#if table?.repeated.length}
    <Select
      aria-label="Values printed many times"
      style="flex: 0 1 auto; width: auto"
      choices={choicesOf({ ...(named.length > 0 && { '': `At ${named.join(', ')}` }), ...REDUCTIONS })}
      bind:value={
        () => settings.reduce ?? (named.length > 0 ? '' : usualReduction),
        (reduce) => (settings.reduce = reduce || undefined)
      }
    />
  {/if}
  {#if settings.shape === 'rows'}<SearchBox label="Filter results" bind:value={filter} />{/if}
  <span class="grow"></span>
  <Button icon={ScanText} disabled={!table} onclick={() => (editing = true)}>Reading</Button>
  <Menu label="Export" icon={Download} items={exports} />
</Toolbar>

{#if problem && !isLinkProblem(problem)}
  <Notice banner {problem} />
{:else if table?.warnings.length && !sweep.problem}
  <Notice banner tone="waiting" problem={{ message: table.warnings.join('\n') }} />
{/if}

{#if !table}
  {#if !failure}<EmptyState title="Reading the results…" />{/if}
{:else if settings.shape === 'rows'}
  <ResultRows {table} {filter} {onshow} />
{:else if model}
  <div class="chart">
    <ResultChart {model} runs={sweep.runs} bind:canvas {onshow} />
    <ChartControls
      setup={model.setup}
      bind:choices={settings[mode]}
      overTime={mode === 'overTime'}
      onobjective={(direction) => chooseObjective(model.setup.y.name, direction)}
    />
  </div>
{:else}
  <EmptyState
    icon={ChartLine}
    title="No values yet"
    text="Benchmark tables, JSON, the logs of common trainers and lines such as loss=0.31 are found by themselves, and appear here as runs print them."
  >
    <Button onclick={() => (editing = true)}>Read values another way</Button>
  </EmptyState>
{/if}

{#if editing && table}<ReadingDialog
    {sweep}
    initial={table.spec}
    onsaved={() => (readings += 1)}
    onclose={() => (editing = false)}
  />{/if}

<style>
  .chart {
    display: flex;
    flex: 1;
    min-height: 0;
  }
</style>
