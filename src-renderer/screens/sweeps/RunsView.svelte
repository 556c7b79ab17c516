<script lang="ts">
  import Ban from '@lucide/svelte/icons/ban';
  import Repeat from '@lucide/svelte/icons/repeat';
  import SearchX from '@lucide/svelte/icons/search-x';
  import type { Snippet } from 'svelte';
  import type { Run, Sweep } from '$contract/sweeps';
  import type { ClusterView } from '../../state/clusters.svelte';
  import type { Shown } from '../../state/opened-telemetry.svelte';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { describeParameters } from '../../ui/format';
  import SearchBox from '../../ui/SearchBox.svelte';
  import type { Selection } from '../../ui/selection.svelte';
  import { matcher } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import JobActions from '../jobs/JobActions.svelte';
  import CompareButton from '../metrics/CompareButton.svelte';
  import { searchText } from './run-columns';
  import RunGrid from './RunGrid.svelte';
  import RunPane from './RunPane.svelte';
  import RunTable from './RunTable.svelte';

  interface Props {
    cluster: ClusterView;
    sweep: Sweep;
    asGrid: boolean;
    selection: Selection;
    stale: boolean;
    /** The switch between the sweep's views. */
    views: Snippet;
    onretry: (runs: Run[]) => void;
    oncancel: (runs: Run[]) => void;
  }
  const { cluster, sweep, asGrid, selection, stale, views, onretry, oncancel }: Props = $props();

  let filter = $state('');
  const all = $derived(sweep.runs);
  const matches = $derived(matcher(filter));
  const runs = $derived(matches ? all.filter((run) => matches(searchText(run))) : all);
  const selected = $derived(runs.filter(({ index }) => selection.keys.has(String(index))));
  const open = $derived(selected.filter((run) => !run.ended));
  const again = $derived(selected.filter((run) => run.ended || run.state === 'unsent'));
  const jobs = $derived(
    open.flatMap(({ jobId, state, ended }) =>
      jobId && state !== 'unsent' && state !== 'pruned'
        ? [{ id: jobId, state, ended, user: null, refusedActions: cluster.board.find(jobId)?.refusedActions ?? [] }]
        : [],
    ),
  );
  const opened = $derived(selection.keys.size === 1 ? all[Number([...selection.keys][0])] : undefined);
  const shownRun = (run: Run): Shown => ({
    label: `Run ${run.index} ${describeParameters(run)}`.trim(),
    source: { sweep: sweep.id, run: run.index },
  });
</script>

<Toolbar>
  {@render views()}
  <SearchBox label="Filter runs" bind:value={filter} />
  <span class="grow soft clip right">
    {selected.length > 1 ? `${selected.length.toLocaleString('en')} selected` : ''}
  </span>
  <CompareButton shown={selected.length > 1 ? selected.filter((run) => run.attempts > 0).map(shownRun) : []} />
  {#if jobs.length > 0 && !sweep.isPacked}<JobActions {cluster} {jobs} except="cancel" />{/if}
  {#if open.length > 0}<Button icon={Ban} onclick={() => oncancel(open)}>Cancel</Button>{/if}
  {#if again.length > 0}<Button icon={Repeat} onclick={() => onretry(again)}>Retry</Button>{/if}
</Toolbar>
<div class="split">
  {#if runs.length === 0}
    <EmptyState icon={SearchX} title="No run matches">
      <Button onclick={() => (filter = '')}>Show all runs</Button>
    </EmptyState>
  {:else if asGrid}
    <RunGrid {runs} parameterNames={sweep.parameterNames} {selection} />
  {:else}
    <RunTable board={cluster.board} {sweep} {runs} {selection} {stale} />
  {/if}
  {#each opened ? [opened] : [] as run, index (index)}
    <RunPane view={cluster} sweep={sweep.id} {run} onclose={() => selection.set([])} />
  {/each}
</div>
