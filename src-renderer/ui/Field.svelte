<script lang="ts" module>
  export interface ControlAttributes {
    id: string;
    'aria-invalid': boolean;
    'aria-describedby': string | undefined;
  }
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    help?: string;
    error?: string;
    children: Snippet<[ControlAttributes]>;
  }
  const { label, help, error, children }: Props = $props();
  const id = $props.id();
  const note = $derived(error ?? help);
</script>

<div class="field column">
  <label class="small" for={id}>{label}</label>
  {@render children({ id, 'aria-invalid': error !== undefined, 'aria-describedby': note && `${id}-note` })}
  {#if note}<p id="{id}-note" class={{ error }}>{note}</p>{/if}
</div>

<style>
  .field {
    gap: 4px;
    min-width: 0;
  }
  label {
    font-weight: 560;
    white-space: pre-wrap;
  }
  p {
    color: var(--text-soft);
    font-size: 12px;
    overflow-wrap: anywhere;
  }
  .error {
    color: var(--bad);
  }
</style>
