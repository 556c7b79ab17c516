<script lang="ts">
  import { untrack } from 'svelte';
  import { plural, toProblem, type Problem } from '$contract/common';
  import type { ResultPreview, ResultSpec, Sweep } from '$contract/sweeps';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import { describeParameters } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import SampleTable from '../../ui/SampleTable.svelte';
  import SelectField from '../../ui/SelectField.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import ReadingFields from './ReadingFields.svelte';

  interface Props {
    sweep: Sweep;
    initial: ResultSpec;
    onsaved: () => void;
    onclose: () => void;
  }
  const { sweep, initial, onsaved, onclose }: Props = $props();

  const RUNS_OFFERED = 200;
  const { id, runs } = untrack(() => sweep);
  const started = runs.filter((run) => run.attempts > 0).slice(0, RUNS_OFFERED);
  let spec = $state.raw(untrack(() => initial));
  let run = $state(String((started.find(({ state }) => state === 'completed') ?? started[0])?.index ?? 0));
  let preview = $state.raw<ResultPreview | null>(null);
  let problem = $state.raw<Problem | null>(null);

  $effect(() => {
    const request = { sweep: id, run: Number(run), spec };
    return repeat(async (signal) => {
      const [found, fault] = await api.previewResults(request).then(
        (answer) => [answer, null] as const,
        (error: unknown) => [preview, toProblem(error)] as const,
      );
      if (!signal.aborted) [preview, problem] = [found, fault];
      return null;
    });
  });
</script>

<TaskDialog
  title="How values are read"
  width={900}
  action="Read all runs this way"
  disabled={problem?.kind === 'input'}
  task={() => api.setResultSpec({ sweep: id, spec }).then(onsaved)}
  {onclose}
>
  <ReadingFields bind:spec {problem} />
  <SelectField
    label="Try it on"
    choices={started.map((one) => ({
      value: String(one.index),
      label: `Run ${one.index}  ${describeParameters(one)}`,
    }))}
    bind:value={run}
  />
  {#if problem && !problem.field}<Notice {problem} />{/if}
  <div class="preview fixed">
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <pre role="group" aria-label="The run's output" tabindex="0">{preview &&
        (preview.text ?? `This run has no ${preview.path}.`)}</pre>
    <div class="stack tight">
      <p role="status">{preview && !problem ? `${plural(preview.rowCount, 'row')} found` : ''}</p>
      {#if preview?.rowCount && !problem}<SampleTable
          label="Values found"
          columns={preview.columns}
          rows={preview.rows}
        />{/if}
    </div>
  </div>
</TaskDialog>

<style>
  .preview {
    display: grid;
    grid-template: 280px / 1fr 1fr;
    gap: 12px;
  }
  pre {
    padding: 8px 10px;
    overflow: auto;
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
</style>
