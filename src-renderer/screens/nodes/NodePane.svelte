<script lang="ts">
  import type { ClusterNode, Reservation } from '$contract/nodes';
  import { formatBytes } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import DetailPane from '../../ui/DetailPane.svelte';
  import FactList from '../../ui/FactList.svelte';
  import { formatInstant } from '../../ui/format';
  import { propertyText } from './node-filter';
  import { CONDITION_LOOKS } from './node-looks';
  import NodeGauges from './NodeGauges.svelte';
  import NodeJobs from './NodeJobs.svelte';
  import Page from '../../ui/Page.svelte';
  import { Remote } from '../../state/remote.svelte';
  import { describePeriod } from './reservation-words';

  interface Props {
    cluster: ClusterView;
    node: ClusterNode;
    reservations: Reservation[];
    units: string;
    onclose: () => void;
  }
  const { cluster, node, reservations, units, onclose }: Props = $props();

  /** Lets arrow keys pass over the table's rows without a command for each. */
  const SETTLE_MS = 250;
  const name = $derived(node.name);
  const id = $derived(cluster.id);
  const jobs = $derived.by(() => {
    const subject = { cluster: id, node: name };
    return new Remote((fresh) => api.readNodeJobs({ ...subject, fresh }));
  });
  const tone = $derived(`var(--${CONDITION_LOOKS[node.condition].tone})`);
  const booked = $derived(reservations.filter(({ nodes }) => nodes.includes(name)));
  const facts = $derived(
    Object.entries({
      state: node.state,
      [units]: String(node.cpus.total),
      memory: node.memory ? formatBytes(node.memory.total) : '',
      load: String(node.load ?? ''),
      ...Object.fromEntries(Object.keys(node.properties).map((key) => [key, propertyText(node, key)])),
    }).filter(([, value]) => value !== ''),
  );

  export const refresh = (): Promise<void> => jobs.load(true);

  $effect(() => {
    const own = jobs;
    const timer = setTimeout(() => void own.load(), SETTLE_MS);
    return () => clearTimeout(timer);
  });
</script>

<DetailPane label="Node {name}" tabs={['Jobs', 'Properties']} {onclose}>
  {#snippet heading()}
    <h2>{name}</h2>
    <span style:color={tone}>{node.state}</span>
    <span class="row gauges small"><NodeGauges {node} unit={units} /></span>
  {/snippet}
  {#snippet children(tab)}
    {#if node.reason}
      <p class="fixed">
        <span style:color={tone}>{node.reason}</span>
        <span class="soft">{node.reasonAt && `since ${formatInstant(node.reasonAt)}`}</span>
      </p>
    {/if}
    {#each booked.slice(0, 2) as reservation (reservation.name)}
      <p class="fixed">
        {reservation.isMaintenance ? 'Maintenance' : 'Reserved'}: {reservation.name}
        <span class="soft">{describePeriod(reservation)}</span>
      </p>
    {/each}
    {#if tab === 'Jobs'}
      <NodeJobs {cluster} {node} reading={jobs.reading} />
    {:else}
      <Page label="Properties of {name}"><FactList title="Properties" {facts} /></Page>
    {/if}
  {/snippet}
</DetailPane>

<style>
  .gauges {
    --meter-width: 40px;
    gap: 6px;
  }
  .gauges > :global(.soft) {
    flex: none;
    margin-left: 12px;
  }
  p {
    padding: 6px var(--gutter);
    border-bottom: 1px solid var(--border);
  }
  p .soft {
    margin-left: 6px;
  }
</style>
