<script lang="ts">
  import Bug from '@lucide/svelte/icons/bug';
  import { isFailure } from '$contract/jobs';
  import type { Run, RunAttempt } from '$contract/sweeps';
  import { mayPreempt, type ClusterView } from '../../state/clusters.svelte';
  import { toProblem } from '$contract/common';
  import { ACCEPTS_SETUP } from '$contract/interactive';
  import { api } from '../../state/core';
  import { interactive } from '../../state/interactive.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import DetailPane from '../../ui/DetailPane.svelte';
  import FactList from '../../ui/FactList.svelte';
  import { formatInstant, formatSpan, describeParameters } from '../../ui/format';
  import ScriptEditor from '../../ui/ScriptEditor.svelte';
  import Select from '../../ui/Select.svelte';
  import { STATE_LOOKS } from '../../ui/states';
  import Loaded from '../common/Loaded.svelte';
  import JobExplanation from '../inspect/JobExplanation.svelte';
  import LogTab from '../inspect/LogTab.svelte';
  import UsageTab from '../inspect/UsageTab.svelte';
  import ConnectMenu from '../interactive/ConnectMenu.svelte';
  import ServedPages from '../interactive/ServedPages.svelte';
  import GraceNotice from '../preemption/GraceNotice.svelte';
  import JobState from '../preemption/JobState.svelte';
  import PreemptedNotice from '../preemption/PreemptedNotice.svelte';
  import PreemptionTab from '../preemption/PreemptionTab.svelte';

  const { view, sweep, run, onclose }: { view: ClusterView; sweep: string; run: Run; onclose: () => void } = $props();
  const cluster = $derived(view.id);
  const { preemption } = $derived(view.board);
  const job = $derived(view.board.find(run.jobId));

  let picked = $state.raw<{ index: number; attempt: number } | null>(null);
  const attempt = $derived(picked?.index === run.index && picked.attempt > 0 ? picked.attempt : undefined);
  const subject = $derived({ sweep, run: run.index, attempt });
  /** A retry that has not started is no attempt yet. */
  const awaitsRetry = $derived(run.revision !== '' && run.nodes.length === 0);
  const earlier = $derived(Math.max(0, run.attempts - (awaitsRetry ? 0 : 1)));
  const live = $derived(!run.ended && attempt === undefined);

  const runningJob = $derived(run.state === 'running' ? run.jobId : null);
  const isInteractive = $derived(interactive.on(cluster).some(({ id }) => id === sweep));
  let setupRisk = $state<string | null>(null);
  let isStartingDebug = $state(false);

  async function debug(acceptsSetup = false): Promise<void> {
    isStartingDebug = true;
    try {
      const started = await api.debugRun({ sweep, run: run.index, acceptsSetup });
      if (started.warning) toasts.say(started.warning);
      interactive.follow(started);
    } catch (error) {
      if (toProblem(error).field === ACCEPTS_SETUP) setupRisk = toProblem(error).message;
      else toasts.report(error);
    }
    isStartingDebug = false;
  }

  const factsOf = ({ jobId, startedAt, endedAt, exitCode, cause, nodes, commit, resources, directory }: RunAttempt) =>
    Object.entries({
      Job: jobId,
      Started: formatInstant(startedAt),
      Time: formatSpan(endedAt && endedAt - startedAt),
      'Cut short': cause ? STATE_LOOKS[cause].label : '',
      'Exit code': String(exitCode ?? ''),
      Nodes: nodes.join(', '),
      Given: Object.entries(resources)
        .map((pair) => pair.join(' '))
        .join(', '),
      'Git commit': commit ? `${commit.hash}${commit.dirty ? ', with changes' : ''}` : '',
      Folder: directory,
    }).filter(([, value]) => value !== '');
</script>

<DetailPane
  label="Run {run.index}"
  tabs={['Output', 'Errors', 'Usage', 'Script', 'Attempts', ...(mayPreempt(view) && run.jobId ? ['Preemption'] : [])]}
  {onclose}
>
  {#snippet heading()}
    <h2>Run {run.index}</h2>
    <JobState {preemption} job={run.ended ? undefined : job} state={run.state} />
    <span class="soft clip code">{describeParameters(run)}</span>
    {#if earlier > 0}
      <Select
        aria-label="Attempt"
        style="flex: none; width: auto; height: 24px; font-size: 12px"
        choices={[
          ...Array.from({ length: earlier }, (_, index) => ({ value: `${index + 1}`, label: `Attempt ${index + 1}` })),
          { value: '0', label: `Attempt ${earlier + 1} (latest)` },
        ]}
        bind:value={() => String(attempt ?? 0), (number) => (picked = { index: run.index, attempt: Number(number) })}
      />
    {/if}
    {#if runningJob}<ConnectMenu {cluster} job={runningJob} />{/if}
    {#if !isInteractive && (runningJob || earlier > 0)}
      <Button icon={Bug} label="Debug this run" busy={isStartingDebug} onclick={() => debug()} />
    {:else if !isInteractive}
      <Button icon={Bug} busy={isStartingDebug} onclick={() => debug()}>Debug this run</Button>
    {/if}
  {/snippet}
  {#snippet children(tab)}
    {#if runningJob && !isInteractive}<ServedPages {cluster} job={runningJob} nodes={run.nodes} />{/if}
    {#if run.state === 'running'}<GraceNotice {preemption} {job} />{/if}
    {#if run.state !== 'completed'}<PreemptedNotice {cluster} {job} hidden={tab === 'Preemption'} />{/if}
    {#if attempt === undefined}
      <JobExplanation {cluster} job={run.jobId} {sweep} state={run.state} reason={run.reason} />
    {/if}
    {#key `${run.index} ${run.revision} ${attempt ?? ''} ${tab}`}
      {#if tab === 'Script'}
        <Loaded title="Reading the script…" load={() => api.readRunScript(subject)}>
          {#snippet children(script)}<ScriptEditor label="Script of the run" value={script} readonly />{/snippet}
        </Loaded>
      {:else if tab === 'Attempts'}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
        <div class="scroll" tabindex="0">
          <Loaded
            title="Reading the attempts…"
            load={() => api.listAttempts({ sweep, run: run.index })}
            version="{run.state} {run.attempts}"
          >
            {#snippet children(attempts)}
              {#each [...attempts].reverse() as one (one.number)}
                <FactList title="Attempt {one.number}" facts={factsOf(one)} />
              {:else}
                <p class="soft">It has not started.</p>
              {/each}
            {/snippet}
          </Loaded>
        </div>
      {:else if tab === 'Preemption'}
        <PreemptionTab {cluster} {preemption} id={run.jobId ?? ''} {sweep} {job} />
      {:else if tab === 'Usage'}
        <UsageTab label="Run {run.index} of {sweep}" source={subject} {live} />
      {:else}
        <LogTab
          {subject}
          stream={tab === 'Output' ? 'stdout' : 'stderr'}
          {live}
          started={attempt !== undefined || (run.attempts > 0 && !awaitsRetry)}
          failed={isFailure(run.state)}
        />
      {/if}
    {/key}
  {/snippet}
</DetailPane>
{#if setupRisk}
  <Confirm
    title="Run its set-up again?"
    confirmLabel="Debug it there"
    keepLabel="Leave it"
    onconfirm={() => debug(true)}
    onclose={() => (setupRisk = null)}
  >
    <p>{setupRisk}</p>
  </Confirm>
{/if}

<style>
  p {
    padding: 12px var(--gutter);
  }
</style>
