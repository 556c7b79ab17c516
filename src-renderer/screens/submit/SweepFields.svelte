<script lang="ts">
  import type { Site } from '$contract/clusters';
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem, ResourceName } from '$contract/common';
  import type { PlanPreview } from '$contract/sweeps';
  import { mayPreempt, type ClusterView } from '../../state/clusters.svelte';
  import ReadingFields from '../results/ReadingFields.svelte';
  import ClusterRows from './ClusterRows.svelte';
  import EnvironmentFields from './EnvironmentFields.svelte';
  import FormSection from './FormSection.svelte';
  import ObjectiveFields from './ObjectiveFields.svelte';
  import OptionFields from './OptionFields.svelte';
  import PackingFields from './PackingFields.svelte';
  import ParameterFields from './ParameterFields.svelte';
  import PreemptionFields from './PreemptionFields.svelte';
  import ResourceFields from './ResourceFields.svelte';
  import RetryFields from './RetryFields.svelte';
  import RiskSentence from './RiskSentence.svelte';
  import ScriptFields from './ScriptFields.svelte';
  import SearchFields from './SearchFields.svelte';

  interface Props {
    cluster: ClusterView;
    draft: SweepDraft;
    offered: readonly ResourceName[];
    site: Site | null;
    /** The latest that there was, even if the form has a fault now. */
    preview: PlanPreview | null;
    problem: Problem | null;
    /** A submitted sweep keeps its name and its folder. */
    isChange: boolean;
  }
  let { cluster, draft = $bindable(), offered, site, preview, problem, isChange }: Props = $props();

  const columns = $derived(draft.table.trim() ? (preview?.table.columns ?? []) : []);
  const names = $derived([
    ...new Set([...columns, ...draft.parameters.map(({ name }) => name.trim()).filter(Boolean)]),
  ]);
</script>

<FormSection title="Script" help="What each run does. Write {'{name}'} where a parameter's value goes.">
  <ScriptFields bind:draft {names} {problem} {isChange} />
</FormSection>

<FormSection title="Parameters" help="Every combination of values becomes a run. With none, this is a single job.">
  <ParameterFields bind:draft {names} {preview} {problem} />
</FormSection>

<FormSection
  title="Search"
  help="Which value is to be best, and whether to draw runs in place of trying every combination."
>
  <ObjectiveFields bind:objective={draft.objective} {problem} />
  <SearchFields bind:draft {problem} />
</FormSection>

<FormSection
  title="Resources"
  help="For each run. A blank field is left to the script's own directives, or to the cluster."
>
  <ResourceFields
    bind:resources={draft.resources}
    {offered}
    info={cluster.detected}
    {site}
    planned={preview?.partition ?? null}
    parameterNames={names}
    {problem}
  />
  {#if preview && mayPreempt(cluster)}
    <RiskSentence
      preemption={cluster.board.preemption}
      preemptionClass={preview.preemptionClass}
      comesBack={draft.onPreempt.isOn && draft.onPreempt.requeue}
    />
  {/if}
</FormSection>

<FormSection title="Packing" help="Many short runs can share a job. Each keeps its own log, state and limits.">
  <PackingFields bind:pack={draft.pack} shortRunSeconds={preview?.shortRunSeconds} {problem} />
</FormSection>

<FormSection title="Automatic retry" help="Which runs go again by themselves, while Jobdeck is open.">
  <RetryFields bind:retry={draft.retry} {problem} />
</FormSection>

<FormSection title="Checkpoints" help="What happens when a run is preempted, or nears its time limit.">
  <PreemptionFields
    bind:settings={draft.onPreempt}
    script={draft.script}
    preemptionClass={preview?.preemptionClass ?? null}
    {problem}
  />
</FormSection>

<FormSection title="Environment" help="What goes along, where the script starts, and what happens before it.">
  <EnvironmentFields {cluster} bind:draft {problem} />
</FormSection>

<FormSection title="Options" help="When and how fast the runs go, and what they record.">
  <OptionFields cluster={cluster.id} bind:draft {problem} {isChange} />
</FormSection>

<FormSection title="Results" help="How values are read from each run. This can be changed later.">
  <ReadingFields bind:spec={draft.results} {problem} />
</FormSection>

{#if !isChange}
  <FormSection
    title="Other clusters"
    help="What differs from cluster to cluster, so that one sweep file serves them all."
  >
    <ClusterRows bind:rows={draft.clusters} {problem} />
  </FormSection>
{/if}
