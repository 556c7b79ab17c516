<script lang="ts">
  import type { Site } from '$contract/clusters';
  import { parentPath } from '$contract/files';
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem, ResourceName } from '$contract/common';
  import type { PlanPreview } from '$contract/sweeps';
  import { mayPreempt, type ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import TextField from '../../ui/TextField.svelte';
  import FolderField from '../files/FolderField.svelte';
  import ReadingFields from '../results/ReadingFields.svelte';
  import FormSection from './FormSection.svelte';
  import ResourceFields from './ResourceFields.svelte';
  import RiskSentence from './RiskSentence.svelte';
  import ScriptBox from './ScriptBox.svelte';

  interface Props {
    cluster: ClusterView;
    draft: SweepDraft;
    batch: NonNullable<SweepDraft['batch']>;
    offered: readonly ResourceName[];
    site: Site | null;
    /** The latest that there was, even if the form has a fault now. */
    preview: PlanPreview | null;
    problem: Problem | null;
    /** Left out for a script that was submitted. */
    onconvert?: () => void;
  }
  let {
    cluster,
    draft = $bindable(),
    batch = $bindable(),
    offered,
    site,
    preview,
    problem,
    onconvert,
  }: Props = $props();

  const hasScheduler = $derived(cluster.detected?.capabilities.batchScripts ?? true);
  const isArray = $derived((preview?.table.count ?? 0) > 0 || batch.only !== '');

  async function connect(): Promise<string> {
    await api.connect({ cluster: cluster.id });
    return cluster.id;
  }
</script>

<FormSection title="Batch script" help="It is submitted as it is, with its own directives, name, array and logs.">
  <TextField label="Name in Jobdeck" disabled={!onconvert} bind:value={draft.name} error={errorAt(problem, 'name')} />
  <ScriptBox bind:value={draft.script} error={errorAt(problem, 'script')} />
  {#if onconvert}
    <div class="row">
      <Button onclick={onconvert}>Turn into a parameter sweep</Button>
      <span class="soft">For parameters, local files, set-up lines or checkpoints.</span>
    </div>
  {/if}
</FormSection>

<FormSection title="Command line" help="As you would type it. Put quotes around a word that has a space.">
  <FolderField
    {connect}
    label="Submit from"
    placeholder={batch.path ? parentPath(batch.path) : '~'}
    bind:value={batch.from}
    error={errorAt(problem, 'batch.from')}
  />
  {#if hasScheduler}
    <TextField
      label="Options before the script"
      placeholder={cluster.detected?.examples.extra}
      bind:value={batch.options}
      error={errorAt(problem, 'batch.options')}
    />
  {/if}
  <TextField label="Arguments" bind:value={batch.args} />
  {#if isArray}
    <TextField
      label="Only these tasks"
      placeholder="All"
      help="Separate them with commas. Each still sees the whole array."
      bind:value={batch.only}
      error={errorAt(problem, 'batch.only')}
    />
  {/if}
</FormSection>

<FormSection
  title="Resources"
  help="A blank field shows what the script asks for. One that you fill in becomes an option."
>
  <ResourceFields
    bind:resources={draft.resources}
    offered={offered.filter((name) => name !== 'extra' || draft.resources.extra)}
    info={cluster.detected}
    {site}
    planned={preview?.partition ?? null}
    parameterNames={[]}
    meaning={preview?.meaning}
    {problem}
  />
  {#if preview && mayPreempt(cluster)}
    <RiskSentence preemption={cluster.board.preemption} preemptionClass={preview.preemptionClass} comesBack={false} />
  {/if}
  <label class="row">
    <input type="checkbox" bind:checked={draft.telemetry} />Record its usage, where the job cannot notice that
  </label>
</FormSection>

<FormSection title="Results" help="How values are read from each run. This can be changed later, with a preview.">
  <ReadingFields bind:spec={draft.results} {problem} />
</FormSection>
