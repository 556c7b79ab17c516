<script lang="ts">
  import type { Explanation } from '$contract/details';
  import { isFailure } from '$contract/jobs';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import { formatInstant } from '../../ui/format';

  interface Props {
    cluster: string;
    job: string | null;
    sweep?: string;
    state: string;
    reason: string | null;
    predictedStartAt?: number | null;
    /** A change of it asks again. */
    version?: string;
  }
  const { cluster, job, sweep, state: jobState, reason, predictedStartAt = null, version = '' }: Props = $props();

  let found = $state.raw<{ about: string; explanation: Explanation | null } | null>(null);
  const failed = $derived(isFailure(jobState));
  const about = $derived(
    job !== null && (failed || jobState === 'pending' || jobState === 'held')
      ? JSON.stringify([job, jobState, reason, version])
      : null,
  );
  const shown = $derived(found?.about === about ? found.explanation : null);

  $effect(() => {
    const asked = about;
    if (asked === null) return undefined;
    return repeat(async (signal) => {
      // The tabs below say so if the cluster cannot be read.
      const explanation = await api.explainJob({ cluster, job: job ?? '', sweep }).catch(() => null);
      if (!signal.aborted) found = { about: asked, explanation };
      return null;
    });
  });
</script>

{#if shown}
  <section
    class="fixed"
    aria-label={failed ? 'What went wrong' : 'Why it waits'}
    style:background="var(--{failed || shown.isStuck ? 'bad' : 'waiting'}-surface)"
  >
    <p>
      <strong>{shown.isStuck ? 'It cannot start as it is. ' : ''}{shown.summary}</strong>
      {shown.advice ?? ''}
      {#if predictedStartAt && !shown.isStuck}Estimated start: {formatInstant(predictedStartAt)}.{/if}
    </p>
    {#if shown.priority.length > 0}
      <p class="soft">
        Priority: {shown.priority.map(({ name, points }) => `${name} ${points.toLocaleString('en')}`).join(', ')}
      </p>
    {/if}
    {#each shown.errors ? shown.errors.split('\n').slice(-3) : [] as line, index (index)}<p
        class="code clip"
        title={line}
      >
        {line}
      </p>{/each}
  </section>
{/if}

<style>
  section {
    padding: 7px var(--gutter);
    border-bottom: 1px solid var(--border);
  }
</style>
