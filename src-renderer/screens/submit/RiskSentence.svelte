<script lang="ts">
  import ShieldCheck from '@lucide/svelte/icons/shield-check';
  import Zap from '@lucide/svelte/icons/zap';
  import { describeRisk, type JobClass } from '$contract/preemption';
  import type { PreemptionState } from '../../state/preemption.svelte';

  interface Props {
    preemption: PreemptionState;
    preemptionClass: JobClass;
    /** Whether the wrapper is to requeue the runs. */
    comesBack: boolean;
  }
  const { preemption, preemptionClass, comesBack }: Props = $props();

  const risk = $derived(preemption.policy?.enabled === false ? null : preemption.riskOf(preemptionClass));
  const isSafe = $derived(risk?.preemptible === false);
  const Icon = $derived(isSafe ? ShieldCheck : Zap);
  $effect(() => preemption.loadIfDue());
</script>

{#if risk}
  <p role="status" aria-label="Risk of preemption" class={{ soft: isSafe }}>
    <Icon size={14} color="var(--{isSafe ? 'good' : 'odd'})" aria-hidden="true" />
    {describeRisk(risk, preemption.policy?.kind ?? null, 'A run', comesBack && preemptionClass.mayRequeue !== false)}
  </p>
{/if}

<style>
  p {
    display: flex;
    gap: 7px;
  }
  p > :global(svg) {
    margin-top: 2px;
  }
</style>
