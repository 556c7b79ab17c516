<script lang="ts">
  import SearchX from '@lucide/svelte/icons/search-x';
  import { untrack } from 'svelte';
  import { describeGpus, type ClusterNode } from '$contract/nodes';
  import { toProblem, type Problem } from '$contract/problem';
  import { epochSeconds } from '$contract/units';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import DetailPane from '../../ui/DetailPane.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import FactList from '../../ui/FactList.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { Selection } from '../../ui/selection.svelte';
  import { matcher, sortRows, widthFor, type Column, type Sort } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import Freshness from '../shell/Freshness.svelte';
  import ScreenHeader from '../shell/ScreenHeader.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const PROPERTY = 'property:';
  const PROPERTY_COLUMNS = 6;
  const id = untrack(() => cluster.id);
  let nodes = $state.raw<ClusterNode[] | null>(null);
  let updatedAt = $state<number | null>(null);
  let problem = $state.raw<Problem | null>(null);
  let filter = $state('');
  let sort = $state<Sort>({ key: 'name', descending: false });
  const selection = new Selection();
  const online = $derived(cluster.link.state === 'online');

  async function load(): Promise<void> {
    try {
      [nodes, updatedAt, problem] = [await api.listNodes({ cluster: id }), epochSeconds(), null];
    } catch (error) {
      problem = toProblem(error);
    }
  }

  $effect(() => {
    if (online) void load();
  });

  const textOf = (node: ClusterNode, name: string): string => node.properties[name]?.join(' | ') ?? '';
  const factsOf = (node: ClusterNode): [string, string][] =>
    Object.keys(node.properties).flatMap((name) =>
      textOf(node, name) ? [[name, textOf(node, name)] as [string, string]] : [],
    );
  const all = $derived(nodes ?? []);
  /** The properties that sort the nodes into a few kinds. The pane has the others. */
  const telling = $derived(
    Object.keys(all[0]?.properties ?? {})
      .map((name) => ({ name, kinds: new Set(all.map((node) => textOf(node, name))).size }))
      .filter(
        ({ name, kinds }) =>
          kinds > 1 && all.some((node) => textOf(node, name) !== node.name) && (kinds < all.length || kinds < 8),
      )
      .sort((a, b) => a.kinds - b.kinds)
      .slice(0, PROPERTY_COLUMNS),
  );
  const columns: Column<ClusterNode>[] = $derived([
    {
      key: 'name',
      label: 'Node',
      width: widthFor(
        'Node',
        all.map(({ name }) => name),
      ),
      grow: 0.4,
      value: ({ name }) => name,
    },
    { key: 'state', label: 'State', width: 110, grow: 0.8, value: ({ state }) => state },
    {
      key: 'cpus',
      label: cluster.detected?.capabilities.slots ? 'Slots in use' : 'CPUs in use',
      width: 150,
      value: ({ cpus }) => cpus.total - cpus.used,
    },
    ...(all.some(({ gpus }) => gpus.length > 0)
      ? [
          {
            key: 'gpus',
            label: 'GPUs in use',
            width: 140,
            grow: 0.5,
            value: ({ gpus }: ClusterNode) => gpus.reduce((free, gpu) => free + gpu.total - gpu.used, 0),
          },
        ]
      : []),
    ...telling.map(({ name }) => ({
      key: PROPERTY + name,
      label: name,
      width: widthFor(
        name,
        all.map((node) => textOf(node, name)),
      ),
      grow: 0.4,
      value: (node: ClusterNode) => textOf(node, name),
    })),
  ]);
  const matches = $derived(matcher(filter));
  const searchText = (node: ClusterNode): string =>
    [node.name, node.state, node.reason, describeGpus(node), ...factsOf(node).map((fact) => fact.join('='))].join(' ');
  const rows = $derived(sortRows(matches ? all.filter((node) => matches(searchText(node))) : all, columns, sort));
  const opened = $derived(all.find(({ name }) => selection.keys.has(name)));
</script>

<ScreenHeader {cluster} title="Nodes" {problem}>
  <Freshness {updatedAt} stale={problem !== null || !online} refresh={load} />
</ScreenHeader>

{#if nodes}
  <Toolbar>
    <SearchBox label="Filter nodes" bind:value={filter} />
    <span class="soft">{rows.filter(({ available }) => available).length} of {rows.length} take jobs</span>
  </Toolbar>
  <div class="split">
    {#if rows.length > 0}
      <DataTable label="Nodes" {rows} {columns} keyOf={({ name }) => name} bind:sort {selection} multiple={false}>
        {#snippet cell(node, column)}
          {#if column === 'name'}
            <span class="clip">{node.name}</span>
          {:else if column === 'state'}
            <span class={['clip', { bad: !node.available }]} title={node.reason}>
              {[node.state, node.reason].filter(Boolean).join(': ')}
            </span>
          {:else if column === 'cpus'}
            <span class="bar"><span style:width="{(100 * node.cpus.used) / (node.cpus.total || 1)}%"></span></span>
            {node.cpus.used}/{node.cpus.total}
          {:else}
            {const text = $derived(
              column === 'gpus' ? describeGpus(node) : textOf(node, column.slice(PROPERTY.length)),
            )}
            <span class="clip" title={text}>{text}</span>
          {/if}
        {/snippet}
      </DataTable>
    {:else}
      <EmptyState icon={SearchX} title="No node matches">
        <Button onclick={() => (filter = '')}>Show all nodes</Button>
      </EmptyState>
    {/if}
    {#each opened ? [opened] : [] as node, place (place)}
      <DetailPane label="Node {node.name}" tabs={['Properties']} onclose={() => selection.set([])}>
        {#snippet heading()}<h2>{node.name}</h2>{/snippet}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
        <div class="facts" tabindex="0">
          <FactList title="Properties" facts={[['state', node.state], ...factsOf(node)]} />
        </div>
      </DetailPane>
    {/each}
  </div>
{:else if !problem}
  <EmptyState title="Reading the nodes…" />
{/if}

<style>
  .bad {
    color: var(--bad);
  }
  .bar {
    display: flex;
    flex: 0 0 56px;
    height: 6px;
    margin-right: 4px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--border);
  }
  .bar span {
    background: var(--fill-running);
  }
  .facts {
    overflow-y: auto;
  }
</style>
