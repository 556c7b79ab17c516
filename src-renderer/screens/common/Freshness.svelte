<script lang="ts">
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import { now } from '../../state/clock';
  import Button from '../../ui/Button.svelte';
  import { formatAge, formatInstant } from '../../ui/format';

  interface Props {
    updatedAt: number | null;
    /** Whether the latest attempt to update failed. */
    stale: boolean;
    /** How it fails is for the screen to show. */
    refresh: () => Promise<unknown>;
  }
  const { updatedAt, stale, refresh }: Props = $props();
  let busy = $state(false);

  async function onclick(): Promise<void> {
    busy = true;
    await refresh().catch(() => undefined);
    busy = false;
  }
</script>

{#if updatedAt !== null}
  <span class={{ stale }} title={formatInstant(updatedAt)}>
    {stale ? 'Out of date: last seen' : 'Updated'}
    {formatAge(now() - updatedAt)}
  </span>
{/if}
<Button kind="ghost" icon={RefreshCw} label="Refresh" {busy} {onclick} />

<style>
  span {
    flex: none;
    color: var(--text-soft);
    font-size: 12px;
    font-variant-numeric: tabular-nums;
  }
  .stale {
    color: var(--waiting);
    font-weight: 560;
  }
</style>
