<script lang="ts">
  import type { Reservation } from '$contract/nodes';
  import { plural } from '$contract/common';
  import { now } from '../../state/clock';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { describePeriod, describeStart, isOver } from './reservation-words';

  interface Props {
    reservations: Reservation[];
    nodeCount: number;
    onshow: (reservation: string) => void;
  }
  const { reservations, nodeCount, onshow }: Props = $props();

  const all = $derived(reservations.filter((one) => one.isMaintenance && !isOver(one, now())));
  // Sites park broken nodes in one that lasts for months, which must not hide the one to come.
  const next = $derived(all.find(({ startsAt }) => startsAt > now()) ?? all[0]);
</script>

{#if next}
  {const { name, nodes, startsAt } = $derived(next)}
  {const where = $derived(nodes.length >= nodeCount ? 'all nodes' : plural(nodes.length, 'node'))}
  {const effect = $derived(startsAt > now() ? ' A job starts there only if its time limit ends before then.' : '')}
  {const more = $derived(all.length > 1 ? ` Reservations lists ${all.length - 1} more.` : '')}
  <Notice
    banner
    tone="waiting"
    problem={{
      message: `Maintenance ${describeStart(next, now())} on ${where}: ${name}`,
      hint: `${describePeriod(next)}.${effect}${more}`,
    }}
  >
    {#if nodes.length < nodeCount}<Button onclick={() => onshow(name)}>Show its nodes</Button>{/if}
  </Notice>
{/if}
