<script lang="ts">
  import { waitsAfterPreemption, type Job } from '$contract/jobs';
  import { describePreemption, type Preemption } from '$contract/preemption';
  import { epochSeconds } from '$contract/common';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';

  const { cluster, job, hidden }: { cluster: string; job: Job | undefined; hidden: boolean } = $props();

  /** The other job starts some time after this one has stopped, so it is looked for once more. */
  const PAUSE_MS = 60_000;
  const RECENT_SECONDS = 300;
  let found = $state.raw<{ about: string; preemption: Preemption | null } | null>(null);
  const id = $derived(job?.id ?? '');
  const about = $derived(
    job && (job.state === 'preempted' || job.state === 'suspended' || waitsAfterPreemption(job))
      ? `${id} ${job.attempts}`
      : null,
  );

  $effect(() => {
    const asked = about;
    let looks = 0;
    if (asked === null) return undefined;
    return repeat(async (signal) => {
      // The tabs below say so if the cluster cannot be read.
      const preemption = (await api.readJobPreemption({ cluster, job: id }).catch(() => null))?.lastPreemption ?? null;
      if (!signal.aborted) found = { about: asked, preemption };
      const mayCome = preemption?.likelyBy.length === 0 && epochSeconds() - (preemption.at ?? 0) < RECENT_SECONDS;
      return mayCome && (looks += 1) === 1 ? PAUSE_MS : null;
    });
  });
</script>

{#if found?.about === about && found.preemption && !hidden}
  <p class="fixed" role="status">{describePreemption(found.preemption)}</p>
{/if}

<style>
  p {
    padding: 7px var(--gutter);
    border-bottom: 1px solid var(--border);
    background: var(--waiting-surface);
  }
</style>
