<script lang="ts">
  import { isRequeued } from '$contract/history';
  import { lostSecondsIn, type TimedAttempt } from '$contract/preemption';
  import { plural } from '$contract/common';
  import { formatInstant, formatSpan } from '../../ui/format';
  import { STATE_LOOKS } from '../../ui/states';

  /** `until` is where an attempt that still runs is drawn to. */
  const { attempts, until }: { attempts: TimedAttempt[]; until: number } = $props();

  const from = $derived(attempts[0]?.start ?? 0);
  const endOf = ({ start, end, state }: TimedAttempt): number =>
    end ?? (state === 'running' ? Math.max(start, until) : start);
  const length = $derived(Math.max(1, ...attempts.map((attempt) => endOf(attempt) - from)));
  const preempted = $derived(attempts.filter(({ state }) => state === 'preempted').length);
</script>

<ol class="tabular" aria-label="Timeline of attempts">
  {#each attempts as attempt, index (index)}
    {const { label, tone } = $derived(STATE_LOOKS[attempt.state])}
    {const seconds = $derived(endOf(attempt) - attempt.start)}
    <li>
      <span class="soft">{index + 1}</span>
      <span style:color="var(--{tone})">{isRequeued(attempt.state) ? 'Requeued' : label}</span>
      <span class="track" title="Job {attempt.jobId}">
        <span
          style:left="{(100 * (attempt.start - from)) / length}%"
          style:width="{(100 * seconds) / length}%"
          style:background="var(--fill-{tone})"
        ></span>
      </span>
      <span class="right">{formatSpan(seconds)}</span>
      <span class="soft">{formatInstant(attempt.start)}</span>
    </li>
  {/each}
</ol>
{#if preempted > 0}
  <p>{plural(preempted, 'preempted attempt')} ran for {formatSpan(lostSecondsIn(attempts))}.</p>
{/if}

<style>
  ol {
    display: grid;
    grid-template-columns: auto auto 1fr auto auto;
    align-items: center;
    gap: 3px 12px;
    padding: 0;
  }
  li {
    display: contents;
  }
  .track {
    position: relative;
    height: 10px;
    border-radius: 3px;
    background: var(--surface-hover);
  }
  .track > span {
    position: absolute;
    inset-block: 0;
    min-width: 2px;
    border-radius: 3px;
  }
  p {
    margin-top: 6px;
  }
</style>
