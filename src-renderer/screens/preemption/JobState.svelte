<script lang="ts">
  import ShieldQuestionMark from '@lucide/svelte/icons/shield-question-mark';
  import Zap from '@lucide/svelte/icons/zap';
  import { waitsAfterPreemption, type Job } from '$contract/jobs';
  import { describeCountdown, describeRisk } from '$contract/preemption';
  import type { RunState } from '$contract/sweeps';
  import type { PreemptionState } from '../../state/preemption.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';

  interface Props {
    preemption: PreemptionState;
    job: Job | undefined;
    /** Null for the risk alone. */
    state: RunState | null;
  }
  const { preemption, job, state }: Props = $props();

  const left = $derived(job && state === 'running' ? preemption.secondsLeft(job) : null);
  const risk = $derived(job && !job.ended ? preemption.riskOf(job) : null);
</script>

{#if left !== null}
  <span class="tabular fixed" role="timer" aria-label="Being preempted" title="Being preempted">
    <StateBadge state="preempted" text={left > 0 ? describeCountdown(left) : 'Preempted'} />
  </span>
{:else if state === 'running' && job?.noNewsSince}
  <StateBadge state="unknown" text="No news" />
{:else}
  {const wasPreempted = $derived(state === 'pending' && job !== undefined && waitsAfterPreemption(job))}
  {#if state}<StateBadge {state} text={wasPreempted ? 'Preempted' : undefined} />{/if}
  {#if risk && risk.preemptible !== false}
    {const Icon = $derived(risk.preemptible ? Zap : ShieldQuestionMark)}
    <span
      class="risk tabular fixed"
      role="img"
      aria-label={risk.preemptible ? 'Preemptible' : 'Risk unknown'}
      title={describeRisk(risk, preemption.policy?.kind ?? null)}
    >
      <Icon size={11} strokeWidth={2.4} aria-hidden="true" />
    </span>
  {/if}
{/if}

<style>
  span {
    display: inline-flex;
  }
  .risk {
    padding: 2px;
    border: 1px solid var(--fill-odd);
    border-radius: 50%;
    color: var(--odd);
  }
</style>
