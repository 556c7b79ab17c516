<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import { clusters } from '../../state/clusters.svelte';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import Field from '../../ui/Field.svelte';
  import TextField from '../../ui/TextField.svelte';

  let { rows = $bindable(), problem }: { rows: SweepDraft['clusters']; problem: Problem | null } = $props();
  const id = $props.id();
  const EXAMPLE = 'setup: module load impi\nresources: { partition: batch }';
</script>

{#each rows as row, index (row)}
  <div class="section" role="group" aria-label="Cluster {index + 1}">
    <TextField label="On the cluster" list={id} bind:value={row.name} />
    <Field label="These keys replace the above" error={errorAt(problem, `clusters.${row.name.trim()}`)}>
      {#snippet children(attributes)}
        <textarea class="code" rows="3" spellcheck="false" placeholder={EXAMPLE} bind:value={row.keys} {...attributes}
        ></textarea>
      {/snippet}
    </Field>
    <Button kind="ghost" icon={X} label="Remove the cluster's settings" onclick={() => rows.splice(index, 1)} />
  </div>
{/each}
<datalist {id}>
  {#each clusters.all as { name } (name)}<option value={name}></option>{/each}
</datalist>
<div><Button icon={Plus} onclick={() => rows.push({ name: '', keys: '' })}>Settings for one cluster</Button></div>

<style>
  .section {
    display: grid;
    grid-template-columns: 1fr 2.5fr auto;
    align-items: start;
    gap: 12px;
  }
</style>
