<script lang="ts">
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import { api } from '../../state/core';
  import { sweeps } from '../../state/sweeps.svelte';
  import { choicesOf } from '../../ui/choices';
  import { errorAt } from '../../ui/field-errors';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';
  import FolderField from '../files/FolderField.svelte';

  interface Props {
    cluster: string;
    draft: SweepDraft;
    problem: Problem | null;
    isChange: boolean;
  }
  let { cluster, draft = $bindable(), problem, isChange }: Props = $props();

  const id = $props.id();
  const UNTIL = choicesOf({ completed: 'It has completed', ended: 'It has ended anyhow' });
</script>

<div class="grid">
  <TextField label="Repeats" placeholder="1" bind:value={draft.repeats} error={errorAt(problem, 'repeats')} />
  <TextField
    label="Runs at a time"
    placeholder="No limit"
    bind:value={draft.maxConcurrent}
    error={errorAt(problem, 'maxConcurrent')}
  />
  <TextField
    label="Seconds per sample"
    placeholder="10"
    disabled={!draft.telemetry}
    bind:value={draft.intervalSeconds}
    error={errorAt(problem, 'telemetry.intervalSeconds')}
  />
</div>
<label class="row"><input type="checkbox" bind:checked={draft.telemetry} />Record CPU, memory and GPUs</label>
<label class="row">
  <input type="checkbox" bind:checked={draft.stopOnFailure} />After the first failure, start no more runs
</label>
<div class="waiting">
  <TextField
    label="Wait for"
    placeholder="A job's id, or a sweep"
    list={id}
    bind:value={draft.after}
    error={problem?.field === 'after.each' ? undefined : errorAt(problem, 'after')}
  />
  {#if draft.after.trim()}
    <SelectField label="Until" choices={UNTIL} bind:value={draft.until} />
    <TextField
      label="Matched by"
      class="code"
      placeholder="A parameter"
      bind:value={draft.each}
      error={errorAt(problem, 'after.each')}
    />
  {/if}
  <datalist {id}>
    {#each sweeps.on(cluster) as sweep (sweep.id)}<option value={sweep.id}></option>{/each}
  </datalist>
</div>
{#if !isChange}
  <FolderField
    connect={() => api.connect({ cluster }).then(() => cluster)}
    label="Parent folder of the sweep"
    placeholder="The cluster's work folder"
    bind:value={draft.root}
    error={errorAt(problem, 'root')}
  />
{/if}

<style>
  .waiting {
    display: grid;
    grid-auto-columns: 1fr;
    grid-auto-flow: column;
    gap: 12px;
  }
</style>
