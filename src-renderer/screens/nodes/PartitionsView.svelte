<script lang="ts">
  import { describeLimit, freeResourcesIn, hasProperty, type ClusterNode, type Partitions } from '$contract/nodes';
  import { plural } from '$contract/common';
  import { formatSpan } from '../../ui/format';
  import Meter from '../../ui/Meter.svelte';
  import Page from '../../ui/Page.svelte';
  import PlainTable from '../../ui/PlainTable.svelte';
  import Lines from './Lines.svelte';

  interface Props extends Partitions {
    /** What the scheduler calls one. */
    word: string;
    nodes: ClusterNode[];
    onshow: (partition: string) => void;
  }
  const { partitions, notes, word, nodes, onshow }: Props = $props();

  // A scheduler that does not give their states gives no times or nodes either.
  const isDetailed = $derived(partitions.some(({ state }) => state !== null));
  const details = ['State', 'Nodes', 'Free CPUs', 'Free GPUs', 'Longest time', 'Default time'];
</script>

<Page label="{word}s" {notes}>
  <PlainTable label="{word}s" headings={[word, ...(isDetailed ? details : []), 'Limits and terms']} rows={partitions}>
    {#snippet cells({ name, isDefault, state, maxSeconds, defaultSeconds, limits, terms })}
      <td>
        <strong>{name}</strong>
        {#if isDefault}<span class="soft">default</span>{/if}
      </td>
      {#if isDetailed}
        {const {
          nodes: count,
          cpus,
          gpus,
        } = $derived(freeResourcesIn(nodes.filter((node) => hasProperty(node, 'partitions', name))))}
        {const whole = $derived(cpus.total || 1)}
        <td style:color={state === 'up' ? undefined : 'var(--bad)'}>{state}</td>
        <td class="whole">
          <button type="button" class="link" onclick={() => onshow(name)}>{plural(count.total, 'node')}</button>
        </td>
        <td class="whole">
          <span class="row">
            <Meter used={(cpus.total - cpus.free - cpus.closed) / whole} closed={cpus.closed / whole} />
            {cpus.free.toLocaleString('en')} of {cpus.total.toLocaleString('en')}
          </span>
        </td>
        <td class="whole">
          <Lines lines={gpus.map(({ model, free, total }) => `${free} of ${total} ${model ?? ''}`)} otherwise="–" />
        </td>
        <td class="whole">{formatSpan(maxSeconds) || 'No limit'}</td>
        <td class="whole">{formatSpan(defaultSeconds) || 'No limit'}</td>
      {/if}
      <td><Lines lines={[...limits.map(describeLimit), ...terms]} otherwise={isDetailed ? 'None' : 'Unknown'} /></td>
    {/snippet}
  </PlainTable>
</Page>

<style>
  .whole {
    white-space: nowrap;
  }
</style>
