<script lang="ts">
  import { untrack } from 'svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { matcher } from '../../ui/table';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import Loaded from '../inspect/Loaded.svelte';

  const { cluster, onclose }: { cluster: string; onclose: () => void } = $props();

  const before = untrack(() => preferences.columnsOf(cluster));
  let chosen = $state([...before]);
  let filter = $state('');
  const matches = $derived(matcher(filter) ?? (() => true));

  function toggle(name: string): void {
    chosen = chosen.includes(name) ? chosen.filter((other) => other !== name) : [...chosen, name];
  }
</script>

{#snippet group(title: string, names: string[])}
  <fieldset hidden={names.length === 0}>
    <legend>{title}</legend>
    {#each names as name (name)}
      <label class="row">
        <input type="checkbox" checked={chosen.includes(name)} onchange={() => toggle(name)} /><span class="code clip">
          {name}
        </span>
      </label>
    {/each}
  </fieldset>
{/snippet}

<TaskDialog
  title="More columns"
  width={620}
  action="Show these"
  task={() => Promise.resolve(preferences.setColumns(cluster, [...chosen]))}
  {onclose}
>
  <div class="row"><SearchBox label="Filter properties" bind:value={filter} /></div>
  <Loaded title="Asking for the properties…" load={() => api.readProperties({ cluster })}>
    {#snippet children({ known })}
      {@render group("Of the job's nodes", known.nodes.filter(matches))}
      {@render group(
        'Of the job',
        [...new Set([...known.job, ...before.filter((name) => !known.nodes.includes(name))])].filter(matches),
      )}
    {/snippet}
  </Loaded>
</TaskDialog>

<style>
  fieldset:not([hidden]) {
    display: grid;
    grid-template-columns: repeat(3, minmax(0, 1fr));
    gap: 3px 12px;
    margin: 0;
    padding: 0;
    border: 0;
  }
  legend {
    padding: 0 0 4px;
    font-weight: 620;
  }
</style>
