<script lang="ts">
  import { MediaQuery } from 'svelte/reactivity';
  import type { Dataset } from '$contract/telemetry';
  import DataTable from '../../ui/DataTable.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import type { DatasetBrowser, JobRow } from './dataset-browser.svelte';
  import { JOB_COLUMNS } from './job-columns';

  interface Props {
    rows: JobRow[];
    dataset: Dataset;
    scrollKey: string;
    browser: DatasetBrowser;
  }
  let { rows, dataset, scrollKey, browser = $bindable() }: Props = $props();

  const isText = (key: string): boolean => key !== 'state' && key !== 'files';
  const wide = new MediaQuery('min-width: 1600px');
  const columns = $derived(
    JOB_COLUMNS.filter(({ key }) => {
      if (key === 'label') return dataset.labels.length > 0;
      if (!dataset.log) return key === 'id' || key === 'files';
      return wide.current || (key !== 'user' && key !== 'partition');
    }).map((column) => ({
      ...column,
      ...(isText(column.key) && { cellText: (job: JobRow) => String(column.value(job) ?? '') }),
    })),
  );
</script>

{#snippet cell(job: JobRow, column: string)}
  {#if column === 'state'}
    <StateBadge state={job.state} />
  {:else if column === 'files'}
    {#if job.hasCpuFiles}<span class="chip">CPU</span>{/if}
    {#if job.gpuFiles > 0}<span class="chip gpu">GPU</span>{/if}
  {:else}
    <span class="clip">{columns.find(({ key }) => key === column)?.value(job)}</span>
  {/if}
{/snippet}

<DataTable
  label="Jobs of the dataset"
  {rows}
  {columns}
  keyOf={(job) => job.key}
  {cell}
  {scrollKey}
  bind:sort={browser.sort}
  selection={browser.selection}
/>

<style>
  .chip {
    padding-inline: 5px;
    border: 1px solid;
    border-radius: 4px;
    color: var(--running);
    font-size: 11px;
    font-weight: 560;
  }
  .gpu {
    color: var(--odd);
  }
</style>
