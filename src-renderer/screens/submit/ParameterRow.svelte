<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { ParameterDraft } from '$contract/preferences';
  import type { PlanPreview } from '$contract/sweeps';
  import { plural } from '$contract/common';
  import Button from '../../ui/Button.svelte';
  import { choicesOf } from '../../ui/choices';
  import Select from '../../ui/Select.svelte';
  import { isDrawn, splitValues } from './draft';

  interface Props {
    parameter: ParameterDraft;
    /** Counts from 1. */
    number: number;
    values: PlanPreview['parameters'][string] | undefined;
    error: string | undefined;
    /** The parameters above it, with which it can be paired. */
    earlier: ParameterDraft[];
    onpair: (partner: ParameterDraft | undefined) => void;
    onremove: () => void;
  }
  let { parameter = $bindable(), number, values, error, earlier, onpair, onremove }: Props = $props();

  const MOST_SHOWN = 60;
  const listed = $derived(parameter.kind === 'list' ? splitValues(parameter.values) : null);
  const shown = $derived(listed?.slice(0, MOST_SHOWN) ?? (error ? [] : (values?.first ?? [])));
  const count = $derived(listed?.length ?? values?.count ?? 0);
  const tickedOff = $derived(shown.filter((value) => parameter.skip.includes(value)).length);
  const partner = $derived(parameter.pair ? earlier.findIndex(({ pair }) => pair === parameter.pair) : -1);

  function toggle(value: string): void {
    const { skip } = parameter;
    if (skip.includes(value)) parameter.skip = skip.filter((other) => other !== value);
    else if (tickedOff < count - 1) parameter.skip = [...skip, value];
  }
  const common = $derived({
    class: 'code',
    autocomplete: 'off',
    spellcheck: false,
    'aria-invalid': error !== undefined,
  } as const);
  const pairings = $derived([
    { value: '-1', label: 'Not paired' },
    ...choicesOf(earlier.map(({ name }) => `Paired with ${name}`)),
  ]);
</script>

<div role="group" aria-label="Parameter {number}">
  <div class="fields">
    <input {...common} aria-label="Parameter name" placeholder="name" bind:value={parameter.name} />
    <Select
      aria-label="Kind"
      choices={choicesOf({
        list: 'List',
        range: 'Range',
        factor: 'Geometric',
        uniform: 'Uniform',
        logUniform: 'Log-uniform',
        integer: 'Integer',
      })}
      bind:value={parameter.kind}
    />
    {#if parameter.kind === 'list'}
      <input {...common} aria-label="Values" placeholder="0.1, 0.01, 0.001" bind:value={parameter.values} />
    {:else}
      <div class="row snug">
        <input {...common} aria-label="From" placeholder="first" bind:value={parameter.from} />
        <span class="soft">to</span>
        <input {...common} aria-label="To" placeholder="last" bind:value={parameter.to} />
        {#if !isDrawn(parameter.kind)}
          <span class="soft">{parameter.kind === 'range' ? 'by' : '×'}</span>
          <input
            {...common}
            aria-label={parameter.kind === 'range' ? 'Step' : 'Factor'}
            placeholder={parameter.kind === 'range' ? '1' : '2'}
            bind:value={parameter.step}
          />
        {/if}
      </div>
    {/if}
    <Button kind="ghost" icon={X} label="Remove the parameter" onclick={onremove} />
  </div>
  <div class="row note small">
    <div class="row grow values">
      {#if shown.length > 0}
        <span class="soft">{tickedOff > 0 ? `${count - tickedOff} of ` : ''}{plural(count, 'value')}:</span>
      {/if}
      {#each shown as value, index (index)}
        {const isOn = $derived(!parameter.skip.includes(value))}
        <button
          type="button"
          class="code clip"
          aria-pressed={isOn}
          title={isOn ? 'Tick off' : 'Use again'}
          onclick={() => toggle(value)}
        >
          {value || '""'}
        </button>
      {/each}
      {#if shown.length > 0 && count > shown.length}<span class="soft">…</span>{/if}
      {#if error}<span class="error">{error}</span>{/if}
    </div>
    {#if earlier.length > 0 && !isDrawn(parameter.kind)}
      <Select
        aria-label="Pairing"
        choices={pairings}
        bind:value={() => String(partner), (index) => onpair(earlier[Number(index)])}
      />
    {/if}
    {#if parameter.kind === 'list'}
      <label class="row soft fixed" title="Lets the shell split a value into words, as several flags need">
        <input type="checkbox" bind:checked={parameter.raw} />Unquoted
      </label>
    {/if}
  </div>
</div>

<style>
  .fields {
    display: grid;
    grid-template-columns: minmax(80px, 1fr) 122px minmax(150px, 2.6fr) auto;
    gap: 6px;
  }
  .note {
    align-items: flex-start;
    min-height: 20px;
    margin: 4px 36px 0 0;
  }
  label {
    gap: 5px;
  }
  .values {
    flex-wrap: wrap;
    gap: 3px 4px;
  }
  .values button {
    max-width: 180px;
    padding: 1px 5px;
    border-radius: 4px;
    background: var(--surface-selected);
    font-size: 11px;
  }
  .values [aria-pressed='false'] {
    background: none;
    color: var(--text-soft);
    text-decoration: line-through;
  }
  .note :global([data-select-trigger]) {
    flex: none;
    width: auto;
    max-width: 150px;
    height: 20px;
    padding: 0;
    border-color: transparent;
    background: var(--surface);
    color: var(--text-soft);
    font-size: 12px;
  }
</style>
