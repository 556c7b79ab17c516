<script lang="ts">
  import type { Dataset } from '$contract/telemetry';
  import { formatCount, formatUtc } from './words';

  const { dataset }: { dataset: Dataset } = $props();
  const { jobs, gpuJobs, users, jobsWithCpuFiles, jobsWithGpuFiles, firstSubmittedAt, lastSubmittedAt } =
    $derived(dataset);
  const counts = $derived<[number, string][]>([
    [jobs, jobs === 1 ? 'job' : 'jobs'],
    [dataset.log ? gpuJobs : NaN, 'asked for a GPU'],
    [users || NaN, users === 1 ? 'user' : 'users'],
    [jobsWithCpuFiles, 'with CPU files'],
    [jobsWithGpuFiles, 'with GPU files'],
  ]);
</script>

<ul class="grow soft" aria-label="Counts">
  {#each counts.filter(([count]) => count >= 0) as [count, what] (what)}
    <li><strong>{formatCount(count)}</strong> {what}</li>
  {/each}
  {#if firstSubmittedAt !== null}
    <li class="span">{formatUtc(firstSubmittedAt, 'day')} to {formatUtc(lastSubmittedAt, 'day')}</li>
  {/if}
</ul>

<style>
  ul {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0 22px;
    margin-left: 12px;
  }
  strong {
    color: var(--text);
    font-size: 15px;
    font-weight: 650;
  }
  .span {
    margin-left: auto;
  }
</style>
