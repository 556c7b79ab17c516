<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { ParameterDraft } from '$contract/preferences';
  import type { PlanPreview } from '$contract/sweeps';
  import { plural } from '$contract/units';
  import Button from '../../ui/Button.svelte';

  interface Props {
    parameter: ParameterDraft;
    /** Counts from 1. */
    number: number;
    values: PlanPreview['parameters'][string] | undefined;
    error: string | undefined;
    onremove: () => void;
  }
  let { parameter = $bindable(), number, values, error, onremove }: Props = $props();
  const common = $derived({
    class: 'code',
    autocomplete: 'off',
    spellcheck: false,
    'aria-invalid': error !== undefined,
  } as const);
</script>

<div role="group" aria-label="Parameter {number}">
  <div class="fields">
    <input {...common} aria-label="Parameter name" placeholder="name" bind:value={parameter.name} />
    <select aria-label="Kind" bind:value={parameter.kind}>
      <option value="list">List</option>
      <option value="range">Range</option>
      <option value="factor">Geometric</option>
    </select>
    {#if parameter.kind === 'list'}
      <input {...common} aria-label="Values" placeholder="0.1, 0.01, 0.001" bind:value={parameter.values} />
    {:else}
      <div class="row range">
        <input {...common} aria-label="From" placeholder="first" bind:value={parameter.from} />
        <span class="soft">to</span>
        <input {...common} aria-label="To" placeholder="last" bind:value={parameter.to} />
        <span class="soft">{parameter.kind === 'range' ? 'by' : '×'}</span>
        <input
          {...common}
          aria-label={parameter.kind === 'range' ? 'Step' : 'Factor'}
          placeholder={parameter.kind === 'range' ? '1' : '2'}
          bind:value={parameter.step}
        />
      </div>
    {/if}
    <Button kind="ghost" icon={X} label="Remove the parameter" onclick={onremove} />
  </div>
  <div class="row note">
    {#if error}
      <span class="error grow">{error}</span>
    {:else if values}
      <span class="soft clip grow">
        {plural(values.count, 'value')}:
        {#each values.first as value, place (place)}<code>{value || '""'}</code>{/each}
        {values.count > values.first.length ? '…' : ''}
      </span>
    {:else}
      <span class="grow"></span>
    {/if}
    {#if parameter.kind === 'list'}
      <label class="row soft" title="Lets the shell split a value into words, as several flags need">
        <input type="checkbox" bind:checked={parameter.raw} />Unquoted
      </label>
    {/if}
  </div>
</div>

<style>
  .fields {
    display: grid;
    grid-template-columns: minmax(80px, 1fr) 104px minmax(150px, 2.6fr) auto;
    gap: 6px;
  }
  .range {
    gap: 6px;
  }
  .note {
    min-height: 20px;
    margin: 4px 36px 0 0;
    font-size: 12px;
  }
  label {
    flex: none;
    gap: 5px;
  }
  code {
    margin-right: 4px;
    padding: 1px 5px;
    border-radius: 4px;
    background: var(--surface-hover);
    color: var(--text);
    font-size: 11px;
  }
  .error {
    color: var(--bad);
  }
</style>
