<script lang="ts">
  import type { Job } from '$contract/jobs';
  import { describeCountdown } from '$contract/preemption';
  import type { PreemptionState } from '../../state/preemption.svelte';

  const { preemption, job }: { preemption: PreemptionState; job: Job | undefined } = $props();
  const left = $derived(job ? preemption.secondsLeft(job) : null);
</script>

{#if left !== null}
  <p class="tabular fixed" role="timer">
    <strong>Being preempted: {describeCountdown(left)}.</strong> Another job needs its resources.
  </p>
{/if}

<style>
  p {
    padding: 7px var(--gutter);
    border-bottom: 1px solid var(--border);
    background: var(--waiting-surface);
  }
</style>
