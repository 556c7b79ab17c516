<script lang="ts">
  import Repeat from '@lucide/svelte/icons/repeat';
  import { isRequeued } from '$contract/history';
  import { isFailure, isOwnedBy, type Job } from '$contract/jobs';
  import type { Resources } from '$contract/sweeps';
  import { formatBytes, isoSecond } from '$contract/common';
  import { mayPreempt, type ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import DetailPane from '../../ui/DetailPane.svelte';
  import FactList from '../../ui/FactList.svelte';
  import { formatInstant, formatNames, formatSpan } from '../../ui/format';
  import SampleTable from '../../ui/SampleTable.svelte';
  import { STATE_LOOKS } from '../../ui/states';
  import Loaded from '../common/Loaded.svelte';
  import EfficiencyFacts from '../inspect/EfficiencyFacts.svelte';
  import JobExplanation from '../inspect/JobExplanation.svelte';
  import LogTab from '../inspect/LogTab.svelte';
  import UsageTab from '../inspect/UsageTab.svelte';
  import ConnectMenu from '../interactive/ConnectMenu.svelte';
  import ServedPages from '../interactive/ServedPages.svelte';
  import GraceNotice from '../preemption/GraceNotice.svelte';
  import JobState from '../preemption/JobState.svelte';
  import PreemptedNotice from '../preemption/PreemptedNotice.svelte';
  import PreemptionTab from '../preemption/PreemptionTab.svelte';
  import { cloneInForm, reviseInForm } from '../submit/handover';
  import NoNewsNotice from '../workers/NoNewsNotice.svelte';
  import { reasonOf } from './job-words';

  const { view, job, onclose }: { view: ClusterView; job: Job; onclose: () => void } = $props();
  const cluster = $derived(view.id);
  const { preemption } = $derived(view.board);
  const subject = $derived({ cluster, job: job.id });
  /** The board has the user's own jobs. */
  const canConnect = $derived(view.board.find(job.id)?.state === 'running');
  const run = $derived(api.findRun(subject).catch(() => null));

  /** Fills the form, where it can be looked over before it is sent. */
  async function resubmit(resources: Pick<Resources, 'cpus' | 'memory' | 'time'> = {}): Promise<void> {
    const { definition, change } = await api.planResubmission(subject);
    if (change) reviseInForm(cluster, definition, { ...change, overrides: { ...change.overrides, ...resources } });
    else cloneInForm(cluster, { ...definition, resources: { ...definition.resources, ...resources } }, `job ${job.id}`);
  }

  const facts = $derived(
    Object.entries({
      Reason: reasonOf(job),
      User: job.user ?? '',
      QOS: job.qos ?? '',
      'Array and index': job.arrayIndex === null ? '' : `${job.arrayId ?? ''}, ${job.arrayIndex}`,
      'Resubmitted from': job.resubmitOf ?? '',
      Submitted: formatInstant(job.submittedAt),
      Started: formatInstant(job.startedAt),
      Ended: formatInstant(job.endedAt),
      'Time limit': formatSpan(job.timeLimitSeconds),
      Nodes: job.nodes.join(', '),
      CPUs: String(job.cpus ?? ''),
      Memory: job.memoryBytes ? formatBytes(job.memoryBytes) : '',
      GPUs: job.gpus > 0 ? `${job.gpus} ${job.gpuModels.join(', ')}` : '',
      Attempts: job.attempts > 1 ? String(job.attempts) : '',
    }).filter(([, value]) => value !== ''),
  );
</script>

<DetailPane
  label="Job {job.id}"
  tabs={['Output', 'Errors', 'Usage', 'Details', ...(mayPreempt(view) ? ['Preemption'] : [])]}
  {onclose}
>
  {#snippet heading()}
    <h2>Job {job.id}</h2>
    <JobState {preemption} {job} state={job.state} />
    <span class="soft clip">{job.runName ?? job.name}</span>
    {#await run then found}
      {#if found}
        <button
          type="button"
          class="link"
          onclick={() => preferences.go({ cluster, screen: 'sweeps', sweep: found.sweep })}
        >
          Run {found.index} of {found.sweepName}
        </button>
      {/if}
    {/await}
    {#if canConnect}<ConnectMenu {cluster} job={job.id} />{/if}
    {#if isOwnedBy(job, view.board.status.user)}<Button icon={Repeat} onclick={() => resubmit().catch(toasts.report)}>
        Resubmit
      </Button>{/if}
  {/snippet}
  {#snippet children(tab)}
    <GraceNotice {preemption} {job} />
    <PreemptedNotice {cluster} {job} hidden={tab === 'Preemption'} />
    {#if canConnect}<ServedPages {cluster} job={job.id} nodes={job.nodes} />{/if}
    <NoNewsNotice {cluster} jobs={[job]} />
    <JobExplanation
      {cluster}
      job={job.id}
      state={job.state}
      reason={job.reason}
      predictedStartAt={job.predictedStartAt}
      version="{job.partition} {job.timeLimitSeconds} {job.isStuck} {job.earlierAttempts.length}"
    />
    {#key `${job.id} ${tab}`}
      {#if tab === 'Details'}
        <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
        <div class="scroll" tabindex="0">
          <FactList title="Summary" {facts} />
          {#if job.ended && job.startedAt !== null}<EfficiencyFacts
              {cluster}
              job={job.id}
              onuse={(suggested) => resubmit(suggested).catch(toasts.report)}
            />{/if}
          {#if job.earlierAttempts.length > 0}
            <section aria-label="Attempts">
              <h3>Attempts</h3>
              <SampleTable
                label="Attempts in order"
                columns={['Started', 'Time', 'Outcome', 'Nodes']}
                rows={[...job.earlierAttempts, job].map((attempt) => [
                  formatInstant(attempt.startedAt),
                  formatSpan(attempt.elapsedSeconds),
                  attempt !== job && isRequeued(attempt.state) ? 'Requeued' : STATE_LOOKS[attempt.state].label,
                  formatNames(attempt.nodes),
                ])}
                wide
              />
            </section>
          {/if}
          {#if job.events.length > 0}
            <section aria-label="Events">
              <h3>Events</h3>
              <SampleTable
                label="Events in order"
                columns={['Time', 'Event', 'Description']}
                rows={job.events.map(({ at, type, description }) => [isoSecond(at), type, description])}
                wide
              />
            </section>
          {/if}
          <Loaded
            title="Asking the scheduler…"
            load={() => api.describeJob(subject)}
            version="{job.state} {job.attempts} {job.name} {job.partition} {job.timeLimitSeconds}"
          >
            {#snippet children(fields)}<FactList title="From the scheduler" facts={fields} />{/snippet}
          </Loaded>
        </div>
      {:else if tab === 'Preemption'}
        <PreemptionTab {cluster} {preemption} id={job.id} {job} />
      {:else if tab === 'Usage'}
        <UsageTab label="Job {job.id}" source={subject} live={!job.ended} />
      {:else}
        <LogTab
          {subject}
          stream={tab === 'Output' ? 'stdout' : 'stderr'}
          live={!job.ended}
          started={job.attempts > 0}
          failed={isFailure(job.state)}
        />
      {/if}
    {/key}
  {/snippet}
</DetailPane>

<style>
  .scroll {
    padding-bottom: 12px;
    overflow-y: auto;
    outline-offset: -2px;
  }
  section {
    padding: 12px var(--gutter) 0;
  }
  h3 {
    margin-bottom: 6px;
  }
</style>
