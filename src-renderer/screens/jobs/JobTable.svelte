<script lang="ts">
  import ChevronDown from '@lucide/svelte/icons/chevron-down';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import type { SvelteSet } from 'svelte/reactivity';
  import type { Job } from '$contract/jobs';
  import type { PreemptionState } from '../../state/preemption.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import type { Selection } from '../../ui/selection.svelte';
  import StateCounts from '../../ui/StateCounts.svelte';
  import type { Sort } from '../../ui/table';
  import JobState from '../preemption/JobState.svelte';
  import Elapsed from './Elapsed.svelte';
  import type { JobColumn } from './job-columns';
  import type { JobRow } from './job-rows';
  import { reasonOf } from './job-words';

  interface Props {
    rows: JobRow[];
    columns: JobColumn[];
    sort: Sort;
    selection: Selection;
    unfolded: SvelteSet<string>;
    seenAtOf: (job: Job) => number | null;
    preemption: PreemptionState;
  }
  let { rows, columns, sort = $bindable(), selection, unfolded, seenAtOf, preemption }: Props = $props();

  const texts = $derived(new Map(columns.map(({ key, text }) => [key, text])));

  // The benchmark of the start reads this.
  requestAnimationFrame(() => setTimeout(() => performance.mark('painted')));

  function unfold({ key, tasks }: JobRow, isOpen = !unfolded.has(key)): void {
    if (isOpen && tasks.length > 0) unfolded.add(key);
    else unfolded.delete(key);
  }
</script>

{#snippet text(value: string | null, title = value)}
  <span class="clip" {title}>{value}</span>
{/snippet}

<DataTable
  label="Jobs"
  {rows}
  {columns}
  keyOf={({ key }) => key}
  bind:sort
  {selection}
  onopen={unfold}
  onunfold={unfold}
>
  {#snippet cell({ key, job, counts, isTask }, column)}
    {#if column === 'id'}
      {const Chevron = $derived(unfolded.has(key) ? ChevronDown : ChevronRight)}
      <span class={['fold', 'soft', { isTask }]}>
        {#if counts}<Chevron
            size={14}
            role="img"
            aria-label={unfolded.has(key) ? 'Unfolded array' : 'Folded array'}
          />{/if}
      </span>
      {@render text(job.id)}
    {:else if column === 'name'}
      <span class={['clip', 'name', { soft: isTask }]} title={job.name}>{job.runName ?? job.name}</span>
      {#if isTask && !/[_+]/.test(job.id)}<span class="tasks soft" title="Its index in the array">
          #{job.arrayIndex}
        </span>{/if}
      {#if counts && job.arrayId === null}
        <span class="tasks soft" title="A heterogeneous job">{job.tasks} parts</span>
      {:else if counts}
        <span class="tasks soft" title="{job.tasks} tasks">×{job.tasks.toLocaleString('en')}</span>
      {/if}
    {:else if column === 'state'}
      {#if counts}
        <StateCounts {counts} fitted />
        <JobState {preemption} {job} state={job.grace ? job.state : null} />
      {:else}
        <JobState {preemption} {job} state={job.state} />
        {#if job.state === 'unknown'}{@render text(job.schedulerState)}{/if}
      {/if}
    {:else if column === 'elapsed'}
      <Elapsed {job} seenAt={seenAtOf(job)} />
    {:else if column !== 'reason'}
      {@render text(texts.get(column)?.(job) ?? '', column === 'nodes' ? job.nodes.join(', ') : undefined)}
    {:else if job.isStuck}
      <TriangleAlert size={14} color="var(--bad)" aria-hidden="true" />
      <span class="clip" style:color="var(--bad)" title={job.reason}>Cannot start: {job.reason}</span>
    {:else}
      <span class="clip soft" title={reasonOf(job)}>{reasonOf(job)}</span>
    {/if}
  {/snippet}
</DataTable>

<style>
  .fold {
    display: flex;
    flex: none;
    width: 12px;
    margin-left: -8px;
  }
  .name {
    font-variant-numeric: normal;
  }
  .isTask {
    width: 22px;
  }
  .tasks {
    flex: none;
    padding: 0 5px;
    border: 1px solid var(--border);
    border-radius: 9px;
    font-size: 11px;
  }
</style>
