<script lang="ts">
  import type { Choice } from './choices';
  import Field from './Field.svelte';
  import Select from './Select.svelte';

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
    <Select bind:value choices={all} {...attributes} />
  {/snippet}
</Field>
