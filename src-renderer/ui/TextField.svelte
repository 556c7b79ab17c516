<script lang="ts">
  import type { HTMLInputAttributes } from 'svelte/elements';
  import Field from './Field.svelte';

  interface Props extends HTMLInputAttributes {
    label: string;
    value: string | undefined;
    help?: string;
    error?: string;
  }
  let { label, value = $bindable(), help, error, ...rest }: Props = $props();
</script>

<Field {label} {help} {error}>
  {#snippet children(attributes)}
    <input autocomplete="off" spellcheck="false" bind:value {...attributes} {...rest} />
  {/snippet}
</Field>
