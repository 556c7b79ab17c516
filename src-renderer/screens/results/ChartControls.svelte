<script lang="ts">
  import { plural } from '$contract/common';
  import type { ChartChoices } from '$contract/preferences';
  import { choicesOf, toChoice, type Choice } from '../../ui/choices';
  import Segmented from '../../ui/Segmented.svelte';
  import SelectField from '../../ui/SelectField.svelte';
  import { ALL, type Variable } from './chart-choices';
  import type { ChartModel } from './chart-model';
  import { mayScale } from './chart-scaling';
  import ScalingFields from './ScalingFields.svelte';

  interface Props {
    /** Before any scaling. */
    model: ChartModel;
    isLog: boolean;
    choices: ChartChoices;
    overTime: boolean;
    /** Makes the charted value the sweep's objective, or with an empty direction leaves it none. */
    onobjective: (direction: string) => void;
  }
  let { model, isLog, choices = $bindable(), overTime, onobjective }: Props = $props();

  const setup = $derived(model.setup);
  const named = (variables: Variable[]): Choice[] => variables.map(({ name }) => toChoice(name));
  const isHeat = $derived(setup.kind === 'heat');
  const noSeries = $derived([
    { value: '', label: 'One line' },
    ...(setup.options.series.length > 1 ? [{ value: ALL, label: 'Every combination' }] : []),
  ]);
  const BEST = choicesOf({ '': 'Not chosen', lowest: 'Lowest', highest: 'Highest' });

  /** The scale that suited another value says nothing about this one. */
  function chooseValue(y: string): void {
    Object.assign(choices, { y, logY: undefined });
  }
</script>

<aside class="stack" aria-label="Chart settings">
  {#if setup.options.series.length > 0}
    <Segmented
      label="Kind of chart"
      options={[
        { value: 'lines', label: 'Lines' },
        { value: 'heat', label: 'Heat map' },
      ]}
      bind:value={() => setup.kind, (kind) => (choices.kind = kind)}
    />
  {/if}
  <SelectField label="Value" choices={named(setup.options.y)} bind:value={() => setup.y.name, chooseValue} />
  <SelectField
    label="Against"
    choices={named(setup.options.x)}
    bind:value={() => setup.x.name, (x) => Object.assign(choices, { x, logX: undefined })}
  />
  {#if setup.options.series.length > 0}
    <SelectField
      label={isHeat ? 'And against' : 'A line for each'}
      choices={[...(isHeat ? [] : noSeries), ...named(setup.options.series)]}
      bind:value={() => (setup.series.length > 0 ? setup.seriesChoice : ''), (series) => (choices.series = series)}
    />
  {/if}
  {#each setup.filters as { variable: { name }, values, chosen } (name)}
    <SelectField
      label={name}
      choices={[
        ...values.slice(0, 500).map((value) => ({ value, label: value || '""' })),
        { value: ALL, label: 'Mean over all' },
      ]}
      bind:value={() => chosen, (value) => (choices.filters[name] = value)}
    />
  {/each}
  {#if !overTime && mayScale(model)}<ScalingFields {model} bind:choices />{/if}
  <SelectField label="Best is" choices={BEST} bind:value={() => setup.best ?? '', onobjective} />
  <div class="stack snug">
    {#if !isHeat && setup.x.numeric}
      <label class="row">
        <input type="checkbox" bind:checked={() => setup.logX, (log) => (choices.logX = log)} />Log scale across
      </label>
    {/if}
    <label class="row">
      <input type="checkbox" bind:checked={() => isLog, (log) => (choices.logY = log)} />{isHeat
        ? 'Log scale of colour'
        : 'Log scale up'}
    </label>
    {#if setup.failedRuns > 0}
      <label class="row">
        <input
          type="checkbox"
          bind:checked={() => choices.withFailed ?? overTime, (all) => (choices.withFailed = all)}
        />
        Include {plural(setup.failedRuns, 'run')} that did not complete
      </label>
    {/if}
  </div>
</aside>

<style>
  aside {
    flex: 0 0 220px;
    gap: 10px;
    padding: 12px var(--gutter);
    overflow-y: auto;
    border-left: 1px solid var(--border);
  }
</style>
