<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { SettingDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';

  interface Props {
    rows: SettingDraft[];
    noun: string;
    section: 'constants' | 'env';
    problem: Problem | null;
  }
  let { rows = $bindable(), noun, section, problem }: Props = $props();
</script>

{#each rows as row, index (row)}
  {const error = $derived(errorAt(problem, `${section}.${row.name.trim()}`))}
  {const common = $derived({
    class: 'code',
    autocomplete: 'off',
    spellcheck: false,
    'aria-invalid': error !== undefined,
  } as const)}
  <div class="row snug" role="group" aria-label="{noun} {index + 1}">
    <input
      {...common}
      class="code name"
      aria-label="{noun} name"
      placeholder={noun.toLowerCase()}
      bind:value={row.name}
    />
    <span class="soft">=</span>
    <input
      {...common}
      aria-label="Value"
      placeholder="A value, which can hold {'{parameters}'}"
      bind:value={row.value}
    />
    {#if section === 'constants'}
      <label class="row soft fixed small" title="Lets the shell split the value into words, and expand its variables">
        <input type="checkbox" bind:checked={row.raw} />Unquoted
      </label>
    {/if}
    <Button kind="ghost" icon={X} label="Remove the {noun.toLowerCase()}" onclick={() => rows.splice(index, 1)} />
  </div>
  {#if error}<p class="error">{error}</p>{/if}
{/each}

<style>
  .name {
    flex: 0 0 30%;
  }
  label {
    gap: 5px;
  }
</style>
