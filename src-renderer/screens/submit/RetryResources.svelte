<script lang="ts">
  import { untrack } from 'svelte';
  import TextField from '../../ui/TextField.svelte';
  import FormSection from './FormSection.svelte';

  interface Props {
    overrides: Record<string, string>;
    /** The sweep's own, as they are in the form. */
    resources: Record<string, string>;
  }
  let { overrides = $bindable(), resources }: Props = $props();

  const LABELS: Record<string, string> = {
    time: 'Time limit',
    memory: 'Memory per node',
    cpus: 'CPUs per task',
    partition: 'Partition',
  };
  const names = untrack(() => Object.keys(overrides));
  const seen = untrack(() => ({ ...resources }));

  // What is typed for the whole sweep afterwards is meant for these runs too.
  $effect(() => {
    for (const name of names) {
      if ((resources[name] ?? '') !== (seen[name] ?? '')) overrides[name] = '';
      seen[name] = resources[name] ?? '';
    }
  });
</script>

{#if names.length > 0}
  <FormSection title="Retried runs" help="These apply to the retried runs alone, in place of the resources below.">
    <div class="pair">
      {#each names as name (name)}
        <TextField label="{LABELS[name] ?? name} of the retry" placeholder="As below" bind:value={overrides[name]} />
      {/each}
    </div>
  </FormSection>
{/if}
