<script lang="ts">
  import type { Job } from '$contract/jobs';
  import { formatSpan } from '../../ui/format';
  import { elapsedNow } from './elapsed-now';

  interface Props {
    job: Job;
    /** When the job was seen. From then on its clock ticks here; null stops it. */
    seenAt: number | null;
  }
  const { job, seenAt }: Props = $props();
  const limit = $derived(job.timeLimitSeconds);
  const isRunning = $derived(job.state === 'running');
  const elapsed = $derived(elapsedNow(job, seenAt));
  const share = $derived(limit ? Math.min(1, elapsed / limit) : 0);
</script>

<span class="time">
  <span class="clip">
    {job.startedAt === null ? '–' : formatSpan(elapsed)}<span class="soft">
      {limit === null ? '' : ` / ${formatSpan(limit)}`}
    </span>
  </span>
  {#if isRunning && limit}
    <span class="track">
      <span style:width="{share * 100}%" style:background="var(--fill-{share > 0.9 ? 'bad' : 'running'})"></span>
    </span>
  {/if}
</span>

<style>
  .time {
    position: relative;
    display: flex;
    justify-content: flex-end;
    width: 100%;
  }
  .track {
    position: absolute;
    inset: auto 0 -3px;
    display: flex;
    height: 2px;
    background: var(--border-strong);
  }
</style>
