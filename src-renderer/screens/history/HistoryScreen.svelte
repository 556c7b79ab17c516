<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import Download from '@lucide/svelte/icons/download';
  import History from '@lucide/svelte/icons/history';
  import SearchX from '@lucide/svelte/icons/search-x';
  import { untrack } from 'svelte';
  import { countStates, unpackJobs, type Job } from '$contract/jobs';
  import { jobsCsv, weeksCsv, weeksOf } from '$contract/history';
  import { isLinkProblem } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { onEvent } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Menu from '../../ui/Menu.svelte';
  import { saveCsv } from '../../ui/save-file';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import StateCounts from '../../ui/StateCounts.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import Freshness from '../common/Freshness.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import { jobFilter } from '../jobs/job-filter';
  import JobPane from '../jobs/JobPane.svelte';
  import { historyViewOf, SPANS } from './history-view.svelte';
  import HistoryCharts from './HistoryCharts.svelte';
  import HistoryTable from './HistoryTable.svelte';
  import { PastJobs } from './past-jobs.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const CHARTED_AT_ONCE = 5000;
  const CHARTS_FOLLOW_MS = 150;
  const id = untrack(() => cluster.id);
  let view = $state.raw(historyViewOf(id));
  let table = $state<HistoryTable>();
  // A profile that is pointed at another machine gets a new board, and has another history.
  const board = $derived(cluster.board);
  const past = $derived(board && new PastJobs(id));
  const isOnline = $derived(cluster.link.state === 'online');
  const { updatedAt, warnings, problem } = $derived(past.status);

  const matches = $derived(jobFilter(view.filter));
  const jobs = $derived(matches ? past.jobs.filter(matches) : past.jobs);
  const hasGpus = $derived(past.jobs.some((job) => job.gpus > 0));
  // Looked up among all jobs, so that the pane stays open when its job leaves the search.
  const opened = $derived.by(() => {
    const [key] = view.selection.keys;
    return key === undefined ? undefined : past.jobs.find((job) => job.id === key);
  });

  // The charts of many jobs follow the table, so that they hold up no typing.
  let charted = $state.raw<Job[]>([]);
  $effect(() => {
    const latest = jobs;
    const timer = setTimeout(() => (charted = latest), latest.length > CHARTED_AT_ONCE ? CHARTS_FOLLOW_MS : 0);
    return () => clearTimeout(timer);
  });
  $effect(() => {
    const [current, seconds] = [past, Number(view.hours) * 3600];
    untrack(() => void current.load(seconds));
  });
  // What could not be asked on opening is asked once the link is back.
  $effect(() => {
    if (isOnline) untrack(() => isLinkProblem(problem) && void past.load());
  });
  $effect(() => onEvent('jobs', ({ update }) => update.cluster === id && past.note(unpackJobs(update.changed))));

  const save = (what: string, csv: string): void => saveCsv(`${cluster.title}-${what}`, csv);
  const exports = [
    { label: 'Jobs as CSV', run: () => save('history', jobsCsv(jobs)) },
    { label: 'Weeks as CSV', run: () => save('weeks', weeksCsv(weeksOf(jobs, past.span.from, past.span.to))) },
  ];
</script>

<ScreenHeader {cluster} title="History" {problem}>
  {#if past.step === 'fetching' && past.jobs.length > 0}
    <span class="soft fixed small" role="status">Asking for what is new…</span>
  {/if}
  <Freshness
    updatedAt={past.step === 'done' ? updatedAt : null}
    stale={problem !== null || !isOnline}
    refresh={() => past.load()}
  />
  {#if jobs.length > 0}<Menu label="Export" icon={Download} items={exports} />{/if}
</ScreenHeader>
{#each warnings as warning (warning)}<p class="band" role="status">{warning}</p>{/each}

<Toolbar>
  <SearchBox label="Search the history" bind:value={view.filter} />
  <Segmented label="Span" bind:value={view.hours} options={SPANS} />
  {#if jobs.length > 0}<span class="row grow counts"><StateCounts counts={countStates(jobs)} fitted /></span>{/if}
</Toolbar>

<div class="split">
  {#if jobs.length > 0}
    <HistoryCharts
      jobs={jobs.length > CHARTED_AT_ONCE ? charted : jobs}
      span={past.span}
      {hasGpus}
      selected={opened?.id}
      onpick={(job) => table?.reveal(job)}
    />
    <HistoryTable bind:this={table} jobs={past.jobs} {matches} info={cluster.detected} {hasGpus} bind:view />
  {:else if past.jobs.length > 0}
    <EmptyState icon={SearchX} title="No job matches">
      <Button onclick={() => (view.filter = '')}>Clear the search</Button>
    </EmptyState>
  {:else if past.step !== 'done'}
    <EmptyState title="Reading the history…" />
  {:else if problem}
    <EmptyState icon={CloudOff} title="The history cannot be read" text="None of this span is saved here yet." />
  {:else}
    <EmptyState icon={History} title="No jobs in this span" text="Jobs appear here as they run on {cluster.title}." />
  {/if}
  {#each opened ? [opened] : [] as job, index (index)}
    <JobPane view={cluster} {job} onclose={() => view.selection.set([])} />
  {/each}
</div>

<style>
  .counts :global([role='img']) {
    justify-content: flex-end;
  }
</style>
