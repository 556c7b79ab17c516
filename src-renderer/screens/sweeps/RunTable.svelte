<script lang="ts">
  import type { Run, Sweep } from '$contract/sweeps';
  import { now } from '../../state/clock';
  import type { JobBoardState } from '../../state/job-board.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import { formatNames, formatSpan } from '../../ui/format';
  import type { Selection } from '../../ui/selection.svelte';
  import { sortRows, type Sort } from '../../ui/table';
  import { elapsedNow } from '../jobs/elapsed-now';
  import { reasonOf } from '../jobs/job-words';
  import JobState from '../preemption/JobState.svelte';
  import { PARAMETER, runColumns } from './run-columns';

  interface Props {
    board: JobBoardState;
    sweep: Sweep;
    runs: Run[];
    selection: Selection;
    stale: boolean;
  }
  const { board, sweep, runs, selection, stale }: Props = $props();

  let sort = $state<Sort>({ key: 'index', descending: false });
  const columns = $derived(runColumns(sweep));
  const rows = $derived(sortRows(runs, columns, sort));

  function timeOf({ startedAt, endedAt, ended, state, jobId }: Run): number | null {
    const job = state === 'running' ? board.find(jobId) : undefined;
    if (job?.state === 'running') return elapsedNow(job, stale ? null : board.status.updatedAt);
    const end = endedAt ?? (ended ? null : stale ? sweep.updatedAt : now());
    return startedAt === null || end === null ? null : end - startedAt;
  }
</script>

<DataTable label="Runs" {rows} {columns} keyOf={({ index }) => String(index)} bind:sort {selection}>
  {#snippet cell(run, column)}
    {#if column.startsWith(PARAMETER)}
      {const value = $derived(run.parameters[column.slice(PARAMETER.length)])}
      <span class="clip code" title={value}>{value}</span>
    {:else if column === 'index' || column === 'repeat'}
      {run[column]}
    {:else if column === 'state'}
      <JobState preemption={board.preemption} job={run.ended ? undefined : board.find(run.jobId)} state={run.state} />
    {:else if column === 'name' || column === 'jobId'}
      <span class="clip" title={run[column]}>{run[column]}</span>
    {:else if column === 'nodes'}
      <span class="clip" title={run.nodes.join(', ')}>{formatNames(run.nodes)}</span>
    {:else if column === 'time'}
      {formatSpan(timeOf(run))}
    {:else}
      <span class="clip soft" title={reasonOf(run)}>{reasonOf(run)}</span>
    {/if}
  {/snippet}
</DataTable>
