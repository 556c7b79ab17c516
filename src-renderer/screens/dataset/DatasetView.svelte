<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import LoadingBar from '../metrics/LoadingBar.svelte';
  import { Answer } from './answer.svelte';
  import { browserOf } from './dataset-browser.svelte';
  import DatasetCounts from './DatasetCounts.svelte';
  import JobsView from './JobsView.svelte';
  import NodesView from './NodesView.svelte';

  const { cluster, folder }: { cluster: string; folder: string } = $props();
  const TABS = [
    { value: 'jobs', label: 'Jobs' },
    { value: 'nodes', label: 'Nodes' },
  ] as const;

  const opened = new Answer(
    () => ({ cluster, folder }),
    (source, token) => api.openDataset({ ...source, token }),
  );
  let browser = $derived(browserOf({ cluster, folder }));
  const source = $derived(opened.question);
  const dataset = $derived(source?.cluster === cluster && source.folder === folder ? opened.value : null);
</script>

<LoadingBar load={opened.load} />
{#if opened.problem && !opened.isAsking}
  <Notice banner problem={opened.problem}><Button onclick={() => opened.askAgain()}>Try again</Button></Notice>
{/if}
{#if dataset && source}
  <Toolbar>
    <Segmented label="Part of the dataset" bind:value={browser.tab} options={[...TABS]} />
    <DatasetCounts {dataset} />
    <Button
      kind="ghost"
      icon={RefreshCw}
      label="Look for changes"
      busy={opened.isAsking}
      onclick={() => opened.askAgain()}
    />
  </Toolbar>
  {#each dataset.warnings as message (message)}<Notice banner tone="waiting" problem={{ message }} />{/each}
  {#if browser.tab === 'jobs'}
    <JobsView {source} {dataset} bind:browser />
  {:else}
    <NodesView {source} {dataset} bind:browser />
  {/if}
{:else if opened.isAsking}
  <EmptyState title="Opening the dataset…" text="It is indexed once. Nothing is written into its folder." />
{/if}
