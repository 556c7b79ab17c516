<script lang="ts">
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import { choicesOf } from '../../ui/choices';
  import { errorAt } from '../../ui/field-errors';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';

  let { objective = $bindable(), problem }: { objective: SweepDraft['objective']; problem: Problem | null } = $props();

  const GOALS = choicesOf({ '': 'None', minimize: 'Minimize', maximize: 'Maximize' });
</script>

<div class="grid">
  <SelectField label="Objective" choices={GOALS} bind:value={objective.goal} />
  {#if objective.goal}
    <TextField
      label="Value to {objective.goal}"
      class="code"
      placeholder="val_loss"
      error={errorAt(problem, `objective.${objective.goal}`)}
      bind:value={objective.value}
    />
    <TextField
      label="Averaged over"
      class="code"
      placeholder="seed"
      error={errorAt(problem, 'objective.over')}
      bind:value={objective.over}
    />
  {/if}
</div>
