<script lang="ts" module>
  export interface Choice {
    value: string;
    label: string;
  }
</script>

<script lang="ts">
  import Field from './Field.svelte';

  interface Props {
    label: string;
    value: string;
    choices: Choice[];
    help?: string;
    error?: string;
  }
  let { label, value = $bindable(), choices, help, error }: Props = $props();
  // What was chosen earlier stays visible, even if the cluster no longer offers it.
  const all = $derived(
    choices.some((choice) => choice.value === value) ? choices : [...choices, { value, label: value }],
  );
</script>

<Field {label} {help} {error}>
  {#snippet children(attributes)}
    <select bind:value {...attributes}>
      {#each all as choice (choice.value)}<option value={choice.value}>{choice.label}</option>{/each}
    </select>
  {/snippet}
</Field>
