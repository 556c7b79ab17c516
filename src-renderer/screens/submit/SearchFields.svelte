<script lang="ts">
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import { choicesOf } from '../../ui/choices';
  import { errorAt } from '../../ui/field-errors';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';

  let { draft = $bindable(), problem }: { draft: SweepDraft; problem: Problem | null } = $props();

  const METHODS = choicesOf({ '': 'Every combination', random: 'At random', tpe: 'By results (TPE)' });
  const RULES = choicesOf({ '': 'Never', median: 'Median rule', halving: 'Successive halving' });
  const errorOn = (field: string): string | undefined =>
    problem?.field === field ? errorAt(problem, field) : undefined;
</script>

<div class="grid">
  <SelectField label="Choose runs" choices={METHODS} error={errorOn('search')} bind:value={draft.search.method} />
  {#if draft.search.method}
    <TextField label="Runs in all" error={errorAt(problem, 'search.runs')} bind:value={draft.search.runs} />
    {#if draft.search.method === 'tpe'}
      <TextField
        label="In the queue"
        placeholder="4"
        error={errorAt(problem, 'search.parallel')}
        bind:value={draft.search.parallel}
      />
    {/if}
    <TextField
      label="Seed of the search"
      placeholder="0"
      error={errorAt(problem, 'search.seed')}
      bind:value={draft.search.seed}
    />
  {/if}
</div>
<div class="grid">
  <SelectField
    label="Stop hopeless runs"
    choices={RULES}
    error={errorOn('earlyStop')}
    bind:value={draft.earlyStop.method}
  />
  {#if draft.earlyStop.method}
    <TextField
      label="Steps are counted by"
      class="code"
      placeholder="epoch"
      error={errorAt(problem, 'earlyStop.step')}
      bind:value={draft.earlyStop.step}
    />
    <TextField
      label="From step"
      placeholder="3"
      error={errorAt(problem, 'earlyStop.after')}
      bind:value={draft.earlyStop.after}
    />
  {/if}
</div>

<style>
  .grid {
    grid-template-columns: repeat(auto-fill, minmax(170px, 1fr));
  }
</style>
