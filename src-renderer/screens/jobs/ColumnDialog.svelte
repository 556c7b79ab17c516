<script lang="ts">
  import { untrack } from 'svelte';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { matcher } from '../../ui/table';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import Loaded from '../common/Loaded.svelte';
  import { offeredColumns, USUAL_COLUMNS } from './job-columns';
  import { isWorthAColumn, propertyLabel } from './property-words';

  const { cluster, onclose }: { cluster: ClusterView; onclose: () => void } = $props();

  const before = untrack(() => preferences.tableOf(cluster.id));
  const offered = $derived(offeredColumns(cluster.detected).filter(({ key }) => key !== 'id' && key !== 'user'));
  let columns = $state([...(before.columns ?? USUAL_COLUMNS)]);
  let chosen = $state([...before.properties]);
  let filter = $state('');
  const passes = $derived(matcher(filter));
  const matches = (name: string): boolean => passes?.(`${name} ${propertyLabel(name)}`) ?? true;

  const toggled = (names: string[], name: string): string[] =>
    names.includes(name) ? names.filter((other) => other !== name) : [...names, name];
</script>

{#snippet group(title: string, names: string[])}
  <fieldset hidden={names.length === 0}>
    <legend>{title}</legend>
    {#each names as name (name)}
      <label class="row">
        <input type="checkbox" checked={chosen.includes(name)} onchange={() => (chosen = toggled(chosen, name))} /><span
          class="clip"
          title={name}
        >
          {propertyLabel(name)}
        </span>
      </label>
    {/each}
  </fieldset>
{/snippet}

<TaskDialog
  title="Columns"
  width={620}
  action="Show these"
  task={() => Promise.resolve(preferences.setTable(cluster.id, { columns: [...columns], properties: [...chosen] }))}
  {onclose}
>
  <fieldset>
    <legend>Standard</legend>
    {#each offered as { key, label } (key)}
      <label class="row">
        <input
          type="checkbox"
          checked={columns.includes(key)}
          onchange={() => (columns = toggled(columns, key))}
        />{label}
      </label>
    {/each}
  </fieldset>
  <div class="row"><SearchBox label="Filter properties" bind:value={filter} /></div>
  <Loaded title="Asking for the properties…" load={() => api.readProperties({ cluster: cluster.id })}>
    {#snippet children({ known })}
      {@render group("Of the job's nodes", known.nodes.filter(matches))}
      {@render group(
        'Of the job',
        [
          ...new Set([
            ...known.job.filter(isWorthAColumn),
            ...before.properties.filter((name) => !known.nodes.includes(name)),
          ]),
        ].filter(matches),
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
