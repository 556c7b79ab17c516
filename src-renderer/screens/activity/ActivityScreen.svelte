<script lang="ts">
  import ScrollText from '@lucide/svelte/icons/scroll-text';
  import { untrack } from 'svelte';
  import type { ActivityEntry } from '$contract/clusters';
  import { plural } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import CopyButton from '../../ui/CopyButton.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import DetailPane from '../../ui/DetailPane.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { Selection } from '../../ui/selection.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import { matcher, sortRows, type Column, type Sort } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import { gistOf, readable, statusOf, transcriptOf } from './activity-text';

  const { cluster }: { cluster: ClusterView } = $props();

  // Twice what the core keeps, so that opening the screen drops none of that.
  const ENTRIES_KEPT = 2000;
  const columns: Column<ActivityEntry>[] = [
    { key: 'time', label: 'Time', width: 110, value: ({ id }) => id },
    { key: 'label', label: 'Purpose', width: 170, grow: 1, value: ({ label }) => label },
    { key: 'status', label: 'Status', width: 100, value: statusOf },
    { key: 'took', label: 'Took', width: 90, align: 'right', value: ({ milliseconds }) => milliseconds },
    { key: 'command', label: 'Command', width: 200, grow: 2, value: gistOf },
  ];
  let entries = $state.raw<ActivityEntry[]>([]);
  let filter = $state('');
  let sort = $state<Sort>({ key: 'time', descending: true });
  const selection = new Selection();
  const matches = $derived(matcher(filter));
  const shown = $derived(
    matches ? entries.filter((entry) => matches(`${entry.label} ${statusOf(entry)} ${entry.command}`)) : entries,
  );
  const opened = $derived(entries.filter(({ id }) => selection.keys.has(String(id))));

  $effect(() => {
    const id = untrack(() => cluster.id);
    let since = 0;
    return repeat(async () => {
      const news = await api.listActivity({ cluster: id, since }).catch(() => []);
      since = Math.max(since, ...news.map(({ revision }) => revision));
      const kept = entries.filter((entry) => !news.some((other) => other.id === entry.id));
      if (news.length > 0) entries = [...kept, ...news].sort((a, b) => a.id - b.id).slice(-ENTRIES_KEPT);
      return 1000;
    });
  });
</script>

<ScreenHeader {cluster} title="Activity" />
<Toolbar>
  <SearchBox label="Filter commands" bind:value={filter} />
  <span class="soft grow clip">
    {plural(shown.length, 'command')} sent. Passwords and codes never appear here.
  </span>
  <CopyButton text={() => transcriptOf(shown)} label="Copy these commands and their output" />
</Toolbar>
<div class="split">
  {#if shown.length === 0}
    <EmptyState icon={ScrollText} title={filter ? 'No command matches' : 'Nothing sent yet'} />
  {:else}
    <DataTable
      label="Commands"
      rows={sortRows(shown, columns, sort)}
      {columns}
      keyOf={({ id }) => String(id)}
      bind:sort
      {selection}
      multiple={false}
    >
      {#snippet cell(entry, column)}
        {#if column === 'time'}
          {new Date(entry.startedAt * 1000).toLocaleTimeString()}
        {:else if column === 'label'}
          <span class="clip" title={entry.label}>{entry.label}</span>
        {:else if column === 'status'}
          <StateBadge
            state={entry.status === 'running' ? 'running' : entry.exitCode === 0 ? 'completed' : 'failed'}
            text={statusOf(entry)}
          />
        {:else if column === 'took'}
          {entry.milliseconds === null ? '' : `${entry.milliseconds.toLocaleString('en')} ms`}
        {:else}
          <span class="clip code soft">{gistOf(entry)}</span>
        {/if}
      {/snippet}
    </DataTable>
  {/if}
  {#each opened as entry, index (index)}
    <DetailPane label="Command" tabs={['Command', 'Output']} onclose={() => selection.set([])}>
      {#snippet heading()}<h2 class="clip">{entry.label}</h2>{/snippet}
      {#snippet children(tab)}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
        <pre class="wrap" tabindex="0">{readable(tab === 'Command' ? entry.command : entry.output)}</pre>
      {/snippet}
    </DetailPane>
  {/each}
</div>

<style>
  pre {
    flex: 1;
    padding: 10px var(--gutter);
    overflow: auto;
    background: var(--surface-sunken);
    white-space: pre-wrap;
  }
</style>
