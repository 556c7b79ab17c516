<script lang="ts">
  import { describeSearch, type Sweep } from '$contract/sweeps';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';

  const { sweep, isOnline, oncorrect }: { sweep: Sweep; isOnline: boolean; oncorrect: () => void } = $props();

  let isResuming = $state(false);
  const words = $derived(describeSearch(sweep, isOnline));

  async function resume(): Promise<void> {
    isResuming = true;
    await api.resumeSweep({ sweep: sweep.id }).catch(toasts.report);
    isResuming = false;
  }
</script>

{#if words && sweep.search?.state === 'running' && isOnline}
  <p class="soft small fixed" role="status">{words.message} {words.hint}</p>
{:else if words && sweep.holdup?.reason !== (sweep.search?.reason ?? '')}
  <Notice banner tone="waiting" problem={words}>
    {#if sweep.search?.state === 'paused'}<Button onclick={oncorrect}>Correct it</Button>{/if}
    {#if sweep.search?.state !== 'running'}<Button busy={isResuming} onclick={resume}>Resume</Button>{/if}
  </Notice>
{/if}

<style>
  p {
    padding: 8px var(--gutter) 0;
  }
</style>
