<script lang="ts">
  import ListFilter from '@lucide/svelte/icons/list-filter';
  import type { Site } from '$contract/clusters';
  import Button from '../../ui/Button.svelte';
  import SelectField from '../../ui/SelectField.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';

  const { filters, onadd }: { filters: Site['filters']; onadd: (condition: string) => void } = $props();

  let property = $state<string | null>(null);
  let ticked = $state<string[]>([]);
  const choices = $derived(filters.find((filter) => filter.property === property)?.choices ?? []);
  const conditions = $derived(
    choices.map(({ condition }) => condition).filter((condition) => ticked.includes(condition)),
  );
  const condition = $derived(conditions.length > 1 ? `(${conditions.join(' OR ')})` : (conditions[0] ?? ''));

  function open(): void {
    [property, ticked] = [filters[0]?.property ?? null, []];
  }
</script>

<Button icon={ListFilter} onclick={open}>Add a condition</Button>

{#if property !== null}
  <TaskDialog
    title="Run only on nodes where"
    action="Add it"
    disabled={!condition}
    task={() => Promise.resolve(onadd(condition))}
    onclose={() => (property = null)}
  >
    <SelectField
      label="Property"
      choices={filters.map((filter) => ({ value: filter.property, label: filter.property }))}
      bind:value={property}
    />
    <div role="group" aria-label="Is one of">
      {#each choices as choice (choice.condition)}
        <label class="row">
          <input type="checkbox" value={choice.condition} bind:group={ticked} /><span class="code clip">
            {choice.value}
          </span>
        </label>
      {/each}
    </div>
    <p class="code soft">{condition || 'Tick one or more of the values that this cluster has.'}</p>
  </TaskDialog>
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: 1fr 1fr;
    align-content: start;
    gap: 3px 12px;
    height: 170px;
    overflow-y: auto;
  }
</style>
