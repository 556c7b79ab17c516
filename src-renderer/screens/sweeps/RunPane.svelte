<script lang="ts">
  import { isFailure } from '$contract/jobs';
  import type { Run } from '$contract/sweeps';
  import { api } from '../../state/core';
  import DetailPane from '../../ui/DetailPane.svelte';
  import ScriptEditor from '../../ui/ScriptEditor.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import Loaded from '../inspect/Loaded.svelte';
  import LogTab from '../inspect/LogTab.svelte';
  import UsageTab from '../inspect/UsageTab.svelte';
  import { describeParameters } from './run-columns';

  const { sweep, run, onclose }: { sweep: string; run: Run; onclose: () => void } = $props();
  const subject = $derived({ sweep, run: run.index });
</script>

<DetailPane label="Run {run.index}" tabs={['Output', 'Errors', 'Usage', 'Script']} {onclose}>
  {#snippet heading()}
    <h2>Run {run.index}</h2>
    <StateBadge state={run.state} />
    <span class="soft clip code">{describeParameters(run)}</span>
    {#if run.attempts > 1}<span class="soft">Attempt {run.attempts}</span>{/if}
  {/snippet}
  {#snippet children(tab)}
    {#key `${run.index} ${tab}`}
      {#if tab === 'Script'}
        <Loaded title="Reading the script…" load={() => api.readRunScript(subject)}>
          {#snippet children(script)}<ScriptEditor label="Script of the run" value={script} readonly />{/snippet}
        </Loaded>
      {:else if tab === 'Usage'}
        <UsageTab {subject} live={!run.ended} nodes={run.nodes} />
      {:else}
        <LogTab
          {subject}
          stream={tab === 'Output' ? 'stdout' : 'stderr'}
          live={!run.ended}
          started={run.attempts > 0}
          failed={isFailure(run.state)}
        />
      {/if}
    {/key}
  {/snippet}
</DetailPane>
