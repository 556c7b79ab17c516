<script lang="ts">
  import type { JobClass } from '$contract/preemption';
  import type { SweepDraft } from '$contract/preferences';
  import { WARNING_SIGNALS, type Problem } from '$contract/common';
  import { errorAt } from '../../ui/field-errors';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    settings: SweepDraft['onPreempt'];
    script: string;
    preemptionClass: JobClass | null;
    problem: Problem | null;
  }
  let { settings = $bindable(), script, preemptionClass, problem }: Props = $props();

  const SIGNALS = WARNING_SIGNALS.map((value) => ({ value, label: `SIG${value}` }));
</script>

<label class="row">
  <input type="checkbox" bind:checked={settings.isOn} />Warn the program, so that it can save a checkpoint
</label>
{#if settings.isOn}
  <div class="grid">
    <SelectField label="Signal" choices={SIGNALS} bind:value={settings.signal} />
    <TextField
      label="Seconds of warning"
      placeholder="60"
      help={preemptionClass?.checkpointSeconds ? 'Also its grace' : 'Before the time limit'}
      bind:value={settings.warnSeconds}
      error={errorAt(problem, 'onPreempt.warnSeconds')}
    />
    <TextField
      label="Attempts at most"
      placeholder="20"
      disabled={!settings.requeue}
      bind:value={settings.maxAttempts}
      error={errorAt(problem, 'onPreempt.maxAttempts')}
    />
  </div>
  <label class="row">
    <input type="checkbox" bind:checked={settings.requeue} />Then bring the run back, in the same folder
  </label>
  <p class="soft small">
    The program must handle the signal, save and exit. It finds the number of the attempt in $JOBDECK_ATTEMPT.
    {#if script.includes('srun')}Under srun, Slurm's own SIGTERM comes first, so the program must survive that.{/if}
  </p>
{/if}
