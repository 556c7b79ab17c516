<script lang="ts">
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import { packingAdvice } from '$contract/sweeps';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import Notice from '../../ui/Notice.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    pack: SweepDraft['pack'];
    /** How long earlier runs took, if that speaks for packing. */
    shortRunSeconds: number | undefined;
    problem: Problem | null;
  }
  let { pack = $bindable(), shortRunSeconds, problem }: Props = $props();
</script>

{#if shortRunSeconds !== undefined && !pack.runs.trim()}
  {const { message, runs } = $derived(packingAdvice(shortRunSeconds))}
  <Notice tone="waiting" problem={{ message }}>
    <Button onclick={() => (pack.runs = String(runs))}>Pack {runs} to a job</Button>
  </Notice>
{/if}
<div class="grid">
  <TextField
    label="Runs per job"
    placeholder="1"
    error={problem?.field === 'pack.parallel' ? undefined : errorAt(problem, 'pack')}
    bind:value={pack.runs}
  />
  {#if pack.runs.trim()}
    <TextField
      label="At once in a job"
      placeholder="1"
      error={errorAt(problem, 'pack.parallel')}
      bind:value={pack.parallel}
    />
  {/if}
</div>
