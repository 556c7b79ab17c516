<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import { MediaQuery } from 'svelte/reactivity';
  import { countStates, type Job } from '$contract/jobs';
  import type { SchedulerInfo } from '$contract/clusters';
  import { foldHistory, formatHours, matchingEntries } from '$contract/history';
  import { formatDuration } from '$contract/common';
  import DataTable from '../../ui/DataTable.svelte';
  import { formatInstant } from '../../ui/format';
  import StateBadge from '../../ui/StateBadge.svelte';
  import StateCounts from '../../ui/StateCounts.svelte';
  import { gpusOf, reasonOf } from '../jobs/job-words';
  import { formatMoment } from './dates';
  import { arrayKeyOf, columnsFor, keyOf, visibleRows, type HistoryRow } from './history-rows';
  import type { HistoryView } from './history-view.svelte';

  interface Props {
    jobs: Job[];
    matches: ((job: Job) => boolean) | null;
    info: SchedulerInfo | null;
    hasGpus: boolean;
    view: HistoryView;
  }
  let { jobs, matches, info, hasGpus, view = $bindable() }: Props = $props();
  const wide = new MediaQuery('min-width: 1180px');
  let reveals = $state(0);
  const folded = $derived(foldHistory(jobs));
  const columns = $derived(columnsFor(folded, info, hasGpus, wide.current));
  const rows = $derived(
    visibleRows(matches ? matchingEntries(folded, matches) : folded, columns, view.sort, view.unfolded),
  );

  /** Selects a job and brings its row into view, as a table does when it first appears. */
  export function reveal(job: Job): void {
    if (job.arrayId !== null) view.unfolded.add(arrayKeyOf(job));
    view.selection.only(job.id);
    reveals += 1;
  }

  function unfold(row: HistoryRow, wanted = !view.unfolded.has(keyOf(row))): void {
    if (row.tasks.length > 0) view.unfolded[wanted ? 'add' : 'delete'](keyOf(row));
  }
</script>

{#snippet cell(row: HistoryRow, column: string)}
  {const job = $derived(row.job)}
  {#if column === 'id'}
    <span class="soft arrow fixed" style:width="{row.isTask ? 20 : 12}px">
      {#if row.tasks.length > 0 && view.unfolded.has(keyOf(row))}
        <ChevronDown size={14} role="img" aria-label="Unfolded" />
      {:else if row.tasks.length > 0}
        <ChevronRight size={14} role="img" aria-label="Folded" />
      {/if}
    </span>
    <span class="clip" title={job.id}>{job.id}</span>
  {:else if column === 'name'}
    <span class={['clip', 'words', { soft: row.isTask }]} title={job.name}>{job.runName ?? job.name}</span>
    {#if job.tasks > 1}<span class="soft pill">×{job.tasks.toLocaleString('en')}</span>{/if}
  {:else if column === 'state' && job.tasks > 1}
    <StateCounts counts={countStates(row.tasks)} fitted />
  {:else if column === 'state'}
    <StateBadge state={job.state} />
    <span class="clip soft words" title={reasonOf(job)}>{reasonOf(job)}</span>
  {:else if column === 'partition' || column === 'gpus'}
    <span class="clip">{column === 'gpus' ? gpusOf(job) : job.partition}</span>
  {:else if column === 'ended'}
    <span class="clip" title={formatInstant(job.endedAt)}>{job.endedAt === null ? '' : formatMoment(job.endedAt)}</span>
  {:else if column === 'attempts'}
    <span class={row.attempts > job.tasks ? 'again' : 'soft'}>{row.attempts.toLocaleString('en')}</span>
  {:else if column === 'totalSeconds'}
    {row.attempts > 0 ? formatDuration(row.totalSeconds) : ''}
  {:else}
    {const hours = $derived(column === 'gpuHours' ? row.gpuHours : row.coreHours)}
    {hours > 0 ? formatHours(hours) : ''}
  {/if}
{/snippet}

{#key reveals}
  <DataTable
    label="History"
    {rows}
    {columns}
    {keyOf}
    {cell}
    bind:sort={view.sort}
    selection={view.selection}
    multiple={false}
    scrollKey="{view.hours} {view.filter}"
    onopen={unfold}
    onunfold={unfold}
  />
{/key}

<style>
  .arrow {
    display: flex;
    margin-left: -8px;
  }
  .words {
    font-variant-numeric: normal;
  }
  .again {
    color: var(--waiting);
    font-weight: 620;
  }
</style>
