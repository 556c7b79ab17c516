<script lang="ts">
  import { formatDuration } from '$contract/common';
  import { servesPage, type InteractiveJob } from '$contract/interactive';
  import { now } from '../../state/clock';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { terminals } from '../../state/terminals.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import { formatInstant, formatNames } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import JobExplanation from '../inspect/JobExplanation.svelte';
  import GraceNotice from '../preemption/GraceNotice.svelte';
  import JobState from '../preemption/JobState.svelte';
  import ConnectMenu from './ConnectMenu.svelte';
  import { openPage } from './open-page';

  const { view, job }: { view: ClusterView; job: InteractiveJob } = $props();

  let isOpening = $state(false);
  let confirming = $state<'stop' | 'remove' | null>(null);
  const { id, cluster, name, jobId, nodes, ended, endsAt, warnsAt, problem } = $derived(job);
  const queued = $derived(view.board.find(jobId));
  const isClose = $derived(warnsAt !== null && now() >= warnsAt);
  const facts = $derived(
    [jobId && `Job ${jobId}`, formatNames(nodes), formatInstant(job.createdAt)].filter(Boolean).join(' · '),
  );

  async function open(): Promise<void> {
    if (!servesPage(job)) return terminals.open({ cluster, interactive: id });
    isOpening = true;
    await openPage((signsInAgain) => api.openInteractive({ id, signsInAgain }));
    isOpening = false;
  }
</script>

<section class="card column" aria-label={name}>
  <header class="row">
    <h2 class="clip">{name}</h2>
    <JobState preemption={view.board.preemption} job={ended ? undefined : queued} state={job.state} />
    {#if endsAt !== null}
      <span class={['tabular fixed', { bad: isClose }]}>
        {formatDuration(Math.max(0, Math.round(endsAt - now())))} left
      </span>
    {:else if job.state === 'pending'}
      <span class="tabular fixed soft">for {formatDuration(Math.max(0, Math.round(now() - job.createdAt)))}</span>
    {/if}
    <span class="soft clip grow">{facts}</span>
    {#if job.state === 'running' && jobId}
      <Button kind="primary" busy={isOpening} onclick={open}>Open</Button>
      <ConnectMenu {cluster} job={jobId} {id} />
    {/if}
    <Button onclick={() => preferences.go({ cluster, screen: 'sweeps', sweep: id })}>Log</Button>
    <Button onclick={() => (confirming = ended ? 'remove' : 'stop')}>{ended ? 'Remove' : 'Stop'}</Button>
  </header>
  {#if !ended}
    <GraceNotice preemption={view.board.preemption} job={queued} />
    <JobExplanation
      {cluster}
      job={jobId}
      state={job.state}
      reason={job.reason}
      predictedStartAt={queued?.predictedStartAt}
    />
  {/if}
  {#if isClose}<Notice banner tone="waiting" problem={{ message: 'Its time is nearly up. Save your work.' }} />{/if}
  {#if problem}
    <Notice banner problem={{ message: problem.message, hint: problem.hint }} />
    {#if problem.output}<pre
        class="wrap"
        role="log"
        aria-live="off"
        aria-label="The end of its log">{problem.output}</pre>{/if}
  {/if}
</section>

{#if confirming}
  {const isStop = $derived(confirming === 'stop')}
  <Confirm
    title="{isStop ? 'Stop' : 'Remove'} {name}?"
    confirmLabel={isStop ? 'Stop the job' : 'Remove it'}
    keepLabel="Keep it"
    onconfirm={() =>
      void (isStop ? api.cancelSweep({ sweep: id }) : api.deleteSweep({ sweep: id })).catch(toasts.report)}
    onclose={() => (confirming = null)}
  >
    <p>
      {isStop
        ? 'What is not saved in it is lost.'
        : "This deletes the job's own folder, with its log and all that was written there."}
    </p>
  </Confirm>
{/if}

<style>
  section {
    padding: 0;
    overflow: hidden;
  }
  header {
    gap: 10px;
    padding: 10px 12px 10px var(--gutter);
  }
  pre {
    padding: 10px var(--gutter);
    background: var(--surface-sunken);
    white-space: pre-wrap;
  }
</style>
