<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { SweepDraft } from '$contract/preferences';
  import Button from '../../ui/Button.svelte';

  let {
    rules = $bindable(),
    names,
    error,
  }: { rules: SweepDraft['exclude']; names: string[]; error?: string } = $props();
</script>

{#each rules as rule, index (rule)}
  <div class="row" role="group" aria-label="Exclusion {index + 1}">
    <div class="row grow chips">
      <span class="soft">Leave out</span>
      <!-- A condition on a parameter that is gone stays in view, so that it can be cleared. -->
      {#each new Set([...names, ...Object.keys(rule).filter((name) => rule[name])]) as name (name)}
        <label class="row code">
          {name} =
          <input
            class="code"
            placeholder="any"
            autocomplete="off"
            spellcheck="false"
            bind:value={() => rule[name] ?? '', (text) => (rule[name] = text)}
          />
        </label>
      {/each}
    </div>
    <Button kind="ghost" icon={X} label="Remove the exclusion" onclick={() => rules.splice(index, 1)} />
  </div>
{/each}
{#if error}<p class="error">{error}</p>{/if}

<style>
  label {
    flex: 1 1 150px;
    gap: 5px;
    margin-left: 4px;
    white-space: nowrap;
  }
</style>
