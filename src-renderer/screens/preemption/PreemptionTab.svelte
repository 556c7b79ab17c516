<script lang="ts">
  import { isWaiting, JOB_ID, type Job } from '$contract/jobs';
  import { describePreemption, describeRisk, describeVerdict } from '$contract/preemption';
  import { epochSeconds, toProblem } from '$contract/common';
  import { api } from '../../state/core';
  import type { PreemptionState } from '../../state/preemption.svelte';
  import Button from '../../ui/Button.svelte';
  import Loaded from '../common/Loaded.svelte';
  import AttemptTimeline from './AttemptTimeline.svelte';
  import Candidates from './Candidates.svelte';

  interface Props {
    cluster: string;
    preemption: PreemptionState;
    id: string;
    sweep?: string;
    /** As last listed, if it was. */
    job: Job | undefined;
  }
  const { cluster, preemption, id, sweep, job }: Props = $props();

  let other = $state('');
  let verdict = $state.raw({ phase: '', text: '' });
  const isOpen = $derived(job !== undefined && !job.ended && preemption.policy?.enabled !== false);
  const until = $derived(job?.startedAt ? job.startedAt + (job.elapsedSeconds ?? 0) : epochSeconds());
  /** An answer about other jobs holds only while this one waits, or only while it runs. */
  const phase = $derived(`${job?.state} ${job?.attempts}`);
  $effect(() => preemption.loadIfDue());

  async function judge(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    const [preemptor, asked] = [other.trim(), phase];
    const text = await api.judgePreemption({ cluster, preemptor, victim: id }).then(
      (found) => describeVerdict(found, preemptor, id),
      (error: unknown) => toProblem(error).message,
    );
    verdict = { phase: asked, text };
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div class="tab" tabindex="0">
  <Loaded
    title="Reading the rules and the attempts…"
    load={() => api.readJobPreemption({ cluster, job: id, sweep })}
    version="{phase} {job?.earlierAttempts.length} {job?.grace?.deadline}"
  >
    {#snippet children(found)}
      <div class="stack body">
        <p>{describeRisk(found, preemption.policy?.kind ?? null, isOpen ? 'It' : 'Such a job', found.comesBack)}</p>
        {#if found.lastPreemption}<p><strong>{describePreemption(found.lastPreemption)}</strong></p>{/if}
        {#if found.attempts.length > 0}<div><AttemptTimeline attempts={found.attempts} {until} /></div>{/if}
        {#if job && isOpen && found.preemptible !== false}
          <form class="row" onsubmit={judge}>
            <label class="row fixed">
              Can job <input type="text" bind:value={other} placeholder="its id" /> preempt it?
            </label>
            <Button type="submit" disabled={!JOB_ID.test(other.trim())}>Check</Button>
            <span role="status">{verdict.phase === phase ? verdict.text : ''}</span>
          </form>
        {/if}
        {#if job && isOpen && (isWaiting(job) || (found.preemptible && job.state !== 'completing'))}
          {#key phase}<Candidates
              {cluster}
              job={id}
              question={isWaiting(job) ? 'Which running jobs could it preempt?' : 'Which waiting jobs threaten it?'}
            />{/key}
        {/if}
      </div>
    {/snippet}
  </Loaded>
</div>

<style>
  .tab {
    flex: 1;
    overflow-y: auto;
    outline-offset: -2px;
  }
  .body {
    padding: 12px var(--gutter);
  }
  input {
    width: 110px;
  }
</style>
