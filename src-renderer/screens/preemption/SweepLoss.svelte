<script lang="ts">
  import { describeSweepLoss } from '$contract/preemption';
  import type { Sweep } from '$contract/sweeps';
  import { untrack } from 'svelte';
  import { api } from '../../state/core';
  import Notice from '../../ui/Notice.svelte';

  const { sweep }: { sweep: Sweep } = $props();

  // A run that has started once and ended well was not preempted. The view below says so if the cluster cannot be read.
  const suspects = $derived(
    sweep.runs.filter((run) => run.attempts > 1 || run.preempted || run.state === 'preempted').length,
  );
  const loss = $derived(
    suspects > 0 ? untrack(() => api.measureSweepPreemption({ sweep: sweep.id }).catch(() => null)) : null,
  );
</script>

{#await loss then found}
  {#if found?.preemptedRuns}<Notice banner tone="waiting" problem={{ message: describeSweepLoss(found) }} />{/if}
{/await}
