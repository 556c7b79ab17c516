<script lang="ts">
  import type { ChartChoices } from '$contract/preferences';
  import { choicesOf, toChoice } from '../../ui/choices';
  import SelectField from '../../ui/SelectField.svelte';
  import type { ChartModel } from './chart-model';
  import { scalingOf, SCALINGS } from './chart-scaling';

  let { model, choices = $bindable() }: { model: ChartModel; choices: ChartChoices } = $props();

  const { baseline, line, isRate } = $derived(scalingOf(model, choices));
</script>

<SelectField
  label="Show as"
  choices={choicesOf({ '': 'The value itself', ...SCALINGS })}
  bind:value={
    () => choices.scaling ?? '', (scaling) => Object.assign(choices, { scaling: scaling || undefined, logY: undefined })
  }
/>
{#if choices.scaling}
  <SelectField
    label="The value is"
    choices={choicesOf({ time: 'A time', rate: 'A rate' })}
    bind:value={() => (isRate ? 'rate' : 'time'), (kind) => (choices.isRate = kind === 'rate')}
  />
  <SelectField
    label="Baseline"
    choices={model.xs.slice(0, 500).map((value) => ({ value, label: `${model.setup.x.name}=${value}` }))}
    bind:value={() => baseline, (x) => (choices.baseline = x)}
  />
  {#if model.lines.length > 1}
    <SelectField
      label="Of the line"
      choices={[{ value: '', label: 'Each its own' }, ...model.lines.map(({ label }) => toChoice(label))]}
      bind:value={() => line?.label ?? '', (label) => (choices.baselineLine = label || undefined)}
    />
  {/if}
{/if}
