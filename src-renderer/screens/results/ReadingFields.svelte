<script lang="ts">
  import { RESULT_FORMATS, type Problem, type ResultFormat } from '$contract/common';
  import type { ResultSpec } from '$contract/sweeps';
  import { errorAt } from '../../ui/field-errors';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';

  let { spec = $bindable(), problem }: { spec: ResultSpec; problem: Problem | null } = $props();

  const LABELS: Record<ResultFormat, string> = {
    auto: 'Whatever is found',
    imb: 'Intel MPI Benchmarks',
    osu: 'OSU Micro-Benchmarks',
    keyvalue: 'Names and values',
    json: 'JSON lines',
    csv: 'CSV',
    regex: 'A regular expression',
    tensorboard: 'TensorBoard event files',
  };
  const format = $derived(spec.format === 'auto' && spec.pattern ? 'regex' : spec.format);

  function chooseFormat(chosen: string): void {
    spec = { ...spec, format: chosen as ResultFormat, pattern: chosen === 'auto' ? undefined : spec.pattern };
  }
</script>

<div>
  <SelectField
    label="Values are"
    choices={RESULT_FORMATS.map((value) => ({ value, label: LABELS[value] }))}
    bind:value={() => format, chooseFormat}
  />
  <TextField
    label="Read from"
    placeholder={format === 'tensorboard'
      ? 'The working folder, or a folder such as logs'
      : 'The output, or a file such as metrics.csv'}
    error={errorAt(problem, 'results.file')}
    bind:value={() => spec.file ?? '', (file) => (spec = { ...spec, file: file || undefined })}
  />
</div>
{#if format === 'regex'}
  <TextField
    label="Pattern"
    class="code"
    placeholder="loss: (?<loss>\S+)"
    help="Each named group becomes a value."
    error={errorAt(problem, 'results.pattern')}
    bind:value={() => spec.pattern ?? '', (pattern) => (spec = { ...spec, format: 'regex', pattern })}
  />
{/if}

<style>
  div {
    display: grid;
    grid-template-columns: 2fr 3fr;
    gap: 12px;
  }
</style>
