<script lang="ts">
  import { describeIndices, type Sweep } from '$contract/sweeps';
  import { plural } from '$contract/common';
  import { api } from '../../state/core';
  import Loaded from '../common/Loaded.svelte';

  const { sweep }: { sweep: Sweep } = $props();

  const MOST_SHOWN = 300;
  const OUTCOMES = { queued: 'Queued', refused: 'Not queued', doubtful: 'Not confirmed yet' };
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div role="region" aria-label="Submissions" tabindex="0">
  <Loaded
    title="Reading the submissions…"
    load={() => api.listSubmissions({ sweep: sweep.id })}
    version="{sweep.counts.unsent} {sweep.holdup?.reason}"
  >
    {#snippet children(reports)}
      {#each reports
        .slice(-MOST_SHOWN)
        .reverse() as { number, runs, outcome, arrayId, command, reply, errors } (number)}
        <section>
          <div class="row">
            <h3 class={outcome}>{OUTCOMES[outcome]}{arrayId === null ? '' : ` as ${arrayId}`}</h3>
            <span class="soft clip">{plural(runs.length, 'run')}: {describeIndices(runs)}</span>
          </div>
          <pre class="soft wrap">$ {command.split('\n').at(-1)}</pre>
          <pre class="wrap">{[reply, errors].filter(Boolean).join('\n') || 'No reply'}</pre>
        </section>
      {:else}
        <section class="soft">Nothing was submitted yet.</section>
      {/each}
      {#if reports.length > MOST_SHOWN}<section class="soft">
          For the older ones: jobdeck sweep submissions {sweep.id}
        </section>{/if}
    {/snippet}
  </Loaded>
</div>

<style>
  [role='region'] {
    flex: 1;
    overflow-y: auto;
  }
  section {
    padding: 12px var(--gutter);
    border-bottom: 1px solid var(--border);
  }
  h3 {
    flex: none;
  }
  .refused {
    color: var(--bad);
  }
  pre {
    margin-top: 4px;
    white-space: pre-wrap;
  }
</style>
