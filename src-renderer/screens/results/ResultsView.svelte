<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import GitCompare from '@lucide/svelte/icons/git-compare';
  import ScanText from '@lucide/svelte/icons/scan-text';
  import SlidersVertical from '@lucide/svelte/icons/sliders-vertical';
  import Table2 from '@lucide/svelte/icons/table-2';
  import Trophy from '@lucide/svelte/icons/trophy';
  import { untrack, type Snippet } from 'svelte';
  import { isLinkProblem, plural, toProblem, type Problem } from '$contract/common';
  import type { ResultView } from '$contract/preferences';
  import { isSearching, type Ranked, type ResultTable, type Sweep } from '$contract/sweeps';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { repeat } from '../../state/repeat';
  import { sweeps } from '../../state/sweeps.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import { choicesOf } from '../../ui/choices';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import Select from '../../ui/Select.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import { setUpChart, type Row } from './chart-choices';
  import { chartModel } from './chart-model';
  import { withScaling } from './chart-scaling';
  import ChartControls from './ChartControls.svelte';
  import CompareDialog from './CompareDialog.svelte';
  import ExportMenu from './ExportMenu.svelte';
  import FilteredRows from './FilteredRows.svelte';
  import Leaderboard from './Leaderboard.svelte';
  import { readResults } from './read-results';
  import ReadingDialog from './ReadingDialog.svelte';
  import ResultChart from './ResultChart.svelte';
  import ResultRows from './ResultRows.svelte';

  interface Props {
    sweep: Sweep;
    views: Snippet;
    onshow: (run: number) => void;
    onclone: (ranked: Ranked) => void;
    onfetch: (runs: number[]) => void;
  }
  const { sweep, views, onshow, onclone, onfetch }: Props = $props();

  const LIVE_PAUSE_MS = 3000;
  const REDUCTIONS = { all: 'Every value, over time', last: 'Last value', min: 'Lowest value', max: 'Highest value' };
  const { id, search } = untrack(() => sweep);
  const first: ResultView = preferences.resultViewOf(id) ?? {
    ...{ sweep: id, shape: 'chart', others: [], final: { filters: {} }, overTime: { filters: {} } },
    ...(search && { reduce: 'best' }),
  };
  const settings = $state(structuredClone(first));
  $effect(() => {
    const view = $state.snapshot(settings);
    untrack(
      () =>
        JSON.stringify(view) !== JSON.stringify(preferences.resultViewOf(id) ?? first) &&
        preferences.setResultView(view),
    );
  });

  let read = $state.raw<{ table: ResultTable; reduce: ResultView['reduce']; isJoined: boolean } | null>(null);
  let failure = $state.raw<Problem | null>(null);
  let readings = $state(0);
  let dialog = $state<'reading' | 'compare' | null>(null);
  let filter = $state('');
  let canvas = $state<HTMLCanvasElement | null>();
  let svg = $state<SVGSVGElement | null>();

  const table = $derived(read?.table);
  const mode = $derived(read?.reduce === 'all' ? 'overTime' : 'final');
  const setup = $derived(read && setUpChart(read.table, settings[mode], mode === 'overTime'));
  const plain = $derived(setup && chartModel(setup));
  const model = $derived(plain && withScaling(plain, settings[mode]));
  const isRanking = $derived(settings.shape === 'ranks');
  const wanted = $derived(isRanking ? 'best' : settings.reduce);
  /** As one text, so that it changes only with its content. */
  const others = $derived(isRanking ? '' : settings.others.filter((other) => sweeps.find(other)).join());
  const problem = $derived(failure ?? table?.problem);
  const isLive = $derived(
    sweep.active ||
      sweep.isRetrying ||
      isSearching(sweep) ||
      others.split(',').some((other) => sweeps.find(other)?.active),
  );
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
    const [reduce, compared, follows] = [wanted, others.split(',').filter(Boolean), isLive, readings];
    // What was fetched before is shown at once.
    let fetch = untrack(() => read !== null);
    return repeat(async (signal) => {
      const startedAt = Date.now();
      try {
        const next = await readResults(id, compared, fetch, reduce);
        const isWorthShowing = fetch || next.columns.some(({ role }) => role === 'value');
        const isNew = reduce !== read?.reduce || JSON.stringify(next) !== JSON.stringify(read?.table);
        if (!signal.aborted && isWorthShowing && isNew) read = { table: next, reduce, isJoined: compared.length > 0 };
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

  /** A run of another sweep opens that sweep. */
  function show(row: Row): void {
    const other = sweeps.find(String(row[table?.columns.findIndex(({ fact }) => fact === 'sweep') ?? -1]));
    if (other && other.id !== id) preferences.go({ cluster: other.cluster, screen: 'sweeps', sweep: other.id });
    else onshow(Number(row[0]));
  }
</script>

<Toolbar>
  {@render views()}
  <Segmented
    label="Shape of the results"
    bind:value={settings.shape}
    options={[
      { value: 'chart', label: 'Chart', icon: ChartLine },
      { value: 'rows', label: 'Table', icon: Table2 },
      { value: 'parallel', label: 'Parallel coordinates', icon: SlidersVertical },
      { value: 'ranks', label: 'Leaderboard', icon: Trophy },
    ]}
  />
  {#if table?.repeated.length && !isRanking}
    <Select
      aria-label="Values printed many times"
      style="flex: 0 1 auto; width: auto"
      choices={choicesOf({
        ...(named.length > 0 && { '': `At ${named.join(', ')}` }),
        ...(table.objective && { best: 'Best step' }),
        ...REDUCTIONS,
      })}
      bind:value={
        () =>
          (settings.reduce === 'best' && !table.objective ? undefined : settings.reduce) ??
          (named.length > 0 ? '' : usualReduction),
        (reduce) => (settings.reduce = reduce || undefined)
      }
    />
  {/if}
  {#if settings.shape === 'rows'}<SearchBox label="Filter results" bind:value={filter} />{/if}
  <span class="grow"></span>
  {#if !isRanking}<Button icon={GitCompare} label="Compare with…" onclick={() => (dialog = 'compare')}>
      <span class="wide">Compare with…</span>
    </Button>{/if}
  <Button icon={ScanText} label="Reading" disabled={!table} onclick={() => (dialog = 'reading')}>
    <span class="wide">Reading</span>
  </Button>
  <ExportMenu name={id} {table} {canvas} {svg} />
</Toolbar>

{#if others}
  <p class="row fixed small soft compared">
    <span class="clip">Compared with {plural(others.split(',').length, 'sweep')}: {others.replaceAll(',', ', ')}</span>
    <button type="button" class="link fixed" onclick={() => (settings.others = [])}>Show this one alone</button>
  </p>
{/if}
{#if problem && (others || !isLinkProblem(problem))}
  <Notice banner {problem} />
{:else if table?.warnings.length && !sweep.problem}
  <Notice banner tone="waiting" problem={{ message: table.warnings.join('\n') }} />
{/if}

{#if !table || (isRanking && (read?.reduce !== 'best' || read.isJoined))}
  {#if !failure}<EmptyState title="Reading the results…" />{/if}
{:else if settings.shape === 'rows'}
  <ResultRows {table} {filter} onshow={show} />
{:else if isRanking && table.objective}
  <Leaderboard {sweep} {table} objective={table.objective} bind:canvas {onshow} {onclone} {onfetch} />
{:else if isRanking && model}
  <EmptyState
    icon={Trophy}
    title="Which is best?"
    text="Beside the chart, pick a value and say whether its lowest or highest is best."
  >
    <Button onclick={() => (settings.shape = 'chart')}>Show the chart</Button>
  </EmptyState>
{:else if settings.shape === 'parallel' && model}
  <FilteredRows {table} {filter} bind:svg onshow={show} />
{:else if model && plain}
  <div class="chart">
    <ResultChart {model} {table} bind:canvas onshow={show} />
    <ChartControls
      model={plain}
      isLog={model.setup.logY}
      bind:choices={settings[mode]}
      overTime={mode === 'overTime'}
      onobjective={(direction) => chooseObjective(plain.setup.y.name, direction)}
    />
  </div>
{:else}
  <EmptyState
    icon={ChartLine}
    title="No values yet"
    text="Benchmark tables, JSON, the logs of common trainers and lines such as loss=0.31 are found by themselves, and appear here as runs print them."
  >
    <Button onclick={() => (dialog = 'reading')}>Read values another way</Button>
  </EmptyState>
{/if}

{#if dialog === 'compare'}
  <CompareDialog
    sweep={id}
    others={settings.others}
    onchosen={(chosen) => (settings.others = chosen)}
    onclose={() => (dialog = null)}
  />
{/if}
{#if dialog === 'reading' && table}<ReadingDialog
    {sweep}
    initial={table.spec}
    onsaved={() => (readings += 1)}
    onclose={() => (dialog = null)}
  />{/if}

<style>
  @media (width < 1280px) {
    .wide {
      display: none;
    }
  }
  .compared {
    padding: 4px var(--gutter);
  }
  .chart {
    display: flex;
    flex: 1;
    min-height: 0;
  }
</style>
