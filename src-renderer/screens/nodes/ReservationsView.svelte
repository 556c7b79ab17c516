<script lang="ts">
  import CalendarCheck from '@lucide/svelte/icons/calendar-check';
  import Wrench from '@lucide/svelte/icons/wrench';
  import type { Reservation } from '$contract/nodes';
  import { plural } from '$contract/common';
  import { now } from '../../state/clock';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { capitalise, formatInstant } from '../../ui/format';
  import Page from '../../ui/Page.svelte';
  import PlainTable from '../../ui/PlainTable.svelte';
  import { describeStart, isOver, roughSpan } from './reservation-words';

  const { reservations, onshow }: { reservations: Reservation[]; onshow: (reservation: string) => void } = $props();
</script>

{#if reservations.length === 0}
  <EmptyState
    icon={CalendarCheck}
    title="No reservations"
    text="The scheduler shows you none, and no maintenance. A site may hide them, or announce maintenance elsewhere."
  />
{:else}
  <Page label="Reservations">
    <PlainTable
      label="Reservations"
      headings={['Reservation', 'When', 'From', 'Until', 'Lasts', 'Nodes', 'For']}
      rows={reservations}
    >
      {#snippet cells(reservation)}
        {const { name, startsAt, endsAt, nodes, holders, isMaintenance } = $derived(reservation)}
        <td>
          <span class="row">
            <strong>{name}</strong>
            {#if isMaintenance}<span class="row tag fixed small">
                <Wrench size={12} aria-hidden="true" />Maintenance
              </span>{/if}
          </span>
        </td>
        <td>{isOver(reservation, now()) ? 'Over' : capitalise(describeStart(reservation, now()))}</td>
        <td>{formatInstant(startsAt)}</td>
        <td>{formatInstant(endsAt)}</td>
        <td>{endsAt === null ? 'No end' : roughSpan(endsAt - startsAt)}</td>
        <td>
          <button type="button" class="link" onclick={() => onshow(name)}>{plural(nodes.length, 'node')}</button>
        </td>
        <td>{holders.join(', ')}</td>
      {/snippet}
    </PlainTable>
  </Page>
{/if}

<style>
  .tag {
    gap: 4px;
    padding: 0 8px;
    border-radius: 9px;
    background: var(--waiting-surface);
    color: var(--waiting);
    font-weight: 560;
  }
</style>
