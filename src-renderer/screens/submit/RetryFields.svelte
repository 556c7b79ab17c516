<script lang="ts">
  import type { SweepDraft } from '$contract/preferences';
  import { RETRY_CAUSES, type Problem } from '$contract/common';
  import { errorAt } from '../../ui/field-errors';
  import { STATE_LOOKS } from '../../ui/states';
  import TextField from '../../ui/TextField.svelte';

  let { retry = $bindable(), problem }: { retry: SweepDraft['retry']; problem: Problem | null } = $props();
</script>

<div class="row causes" role="group" aria-label="Causes to retry for">
  {#each RETRY_CAUSES as cause (cause)}
    <label class="row"><input type="checkbox" value={cause} bind:group={retry.on} />{STATE_LOOKS[cause].label}</label>
  {/each}
</div>
{#if problem?.field === 'retry'}<p class="error">{problem.message}</p>{/if}
{#if retry.on.length > 0}
  <div class="grid">
    <TextField label="Retries at most" placeholder="3" error={errorAt(problem, 'retry.max')} bind:value={retry.max} />
    {#if retry.on.includes('out-of-memory')}
      <TextField
        label="Memory grows by"
        placeholder="1x"
        error={errorAt(problem, 'retry.memory')}
        bind:value={retry.memory}
      />
    {/if}
    {#if retry.on.includes('timeout')}
      <TextField
        label="Time grows by"
        placeholder="1x"
        error={errorAt(problem, 'retry.time')}
        bind:value={retry.time}
      />
    {/if}
  </div>
{/if}

<style>
  .causes {
    flex-wrap: wrap;
    gap: 6px 18px;
  }
</style>
