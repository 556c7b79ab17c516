<script lang="ts">
  import SearchX from '@lucide/svelte/icons/search-x';
  import { untrack } from 'svelte';
  import type { Dataset } from '$contract/telemetry';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { Answer } from './answer.svelte';
  import type { DatasetBrowser, JobRow, DatasetSource } from './dataset-browser.svelte';
  import JobFilters from './JobFilters.svelte';
  import JobsPane from './JobsPane.svelte';
  import JobTable from './JobTable.svelte';
  import OutcomeBars from './OutcomeBars.svelte';
  import SpreadBars from './SpreadBars.svelte';

  let {
    source,
    dataset,
    browser = $bindable(),
  }: { source: DatasetSource; dataset: Dataset; browser: DatasetBrowser } = $props();

  const page = new Answer(
    () => ({ ...source, ...browser.page }),
    async (question): Promise<JobRow[]> => {
      const seen: Record<string, number> = {};
      return (await api.listDatasetJobs(question)).map((job) => {
        const count = (seen[job.id] = (seen[job.id] ?? 0) + 1);
        return { ...job, key: count > 1 ? `${job.id} (${count})` : job.id };
      });
    },
  );
  const figures = new Answer(
    () => ({ ...source, filter: browser.filter }),
    (question) => api.measureDataset(question),
  );
  const problem = $derived(page.problem ?? figures.problem);
  let isFull = $state(false);
  const isCovered = $derived(isFull && browser.chosen.length > 0);

  $effect(() => {
    const { keys } = browser.selection;
    untrack(() => {
      const known = new Map([...browser.chosen, ...(page.value ?? [])].map((job) => [job.key, job]));
      browser.chosen = [...keys].flatMap((key) => known.get(key) ?? []);
    });
  });
</script>

{#if !isCovered}<JobFilters {dataset} matching={figures.value?.jobs ?? null} bind:browser />{/if}
{#if problem}<Notice banner {problem} />{/if}
<div class={['split', { isCovered }]}>
  {#if page.value?.length}
    <JobTable rows={page.value} {dataset} scrollKey={JSON.stringify(page.question)} bind:browser />
  {:else if page.value && dataset.jobs > 0}
    <EmptyState icon={SearchX} title="No job matches">
      <Button onclick={() => browser.clearFilter()}>Clear the filter</Button>
    </EmptyState>
  {:else if page.value}
    <EmptyState icon={SearchX} title="No jobs in this folder" />
  {/if}
  <!-- The pane takes the place of the charts, so that no row moves from under the pointer. -->
  {#if browser.chosen.length > 0}
    <JobsPane {source} {dataset} jobs={browser.chosen} bind:isFull onclose={() => browser.selection.set([])} />
  {:else if figures.value && dataset.log}
    <div class="charts tabular fixed">
      <SpreadBars title="Wait time" spread={figures.value.wait} colour="--fill-waiting" />
      <SpreadBars title="Run time" spread={figures.value.run} colour="--fill-running" />
      <OutcomeBars states={figures.value.states} bind:chosen={browser.state} />
    </div>
  {/if}
</div>

<style>
  .isCovered > :global(:not(section)),
  .isCovered :global([role='separator']) {
    display: none;
  }
  .isCovered > :global(section) {
    min-height: 100%;
    border-top: 0;
  }
  .charts {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    height: 190px;
    border-top: 1px solid var(--border-strong);
  }
  .charts > :global(figure) {
    display: flex;
    flex-direction: column;
    gap: 6px;
    min-height: 0;
    padding: 10px var(--gutter);
    font-size: 12px;
  }
  .charts > :global(figure + figure) {
    border-left: 1px solid var(--border);
  }
</style>
