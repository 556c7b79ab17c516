<script lang="ts">
  import type { Job } from '$contract/jobs';
  import type { PreemptionCandidates } from '$contract/preemption';
  import { toProblem, type Problem } from '$contract/common';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import { formatInstant, formatNames } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import SampleTable from '../../ui/SampleTable.svelte';

  /** Without a job, it is about all that the user has running. */
  const { cluster, job, question }: { cluster: string; job?: string; question: string } = $props();

  let found = $state.raw<PreemptionCandidates | null>(null);
  let problem = $state.raw<Problem | null>(null);
  let busy = $state(false);
  const jobs = $derived(found ? [...found.threats, ...found.victims] : []);

  // Only on request, since it lists every user's jobs.
  async function look(): Promise<void> {
    [busy, problem] = [true, null];
    found = await api.findCandidates({ cluster, job }).catch((error: unknown) => {
      problem = toProblem(error);
      return null;
    });
    busy = false;
  }

  const rowOf = (one: Job) => [
    one.tasks > 1 ? `${one.id} ×${one.tasks}` : one.id,
    one.name,
    one.user,
    [one.partition, one.qos].filter(Boolean).join(', '),
    one.nodes.length > 0 ? formatNames(one.nodes) : formatInstant(one.predictedStartAt),
  ];
</script>

<div><Button {busy} onclick={look}>{question}</Button></div>
{#if problem}<Notice {problem} />{/if}
{#if found && jobs.length === 0}
  <p role="status">No job that you can see is a candidate.</p>
{:else if found}
  <p role="status">
    These are only candidates: the rules allow it, but the scheduler preempts no more than it must.
    {#if found.more > 0}Another {found.more.toLocaleString('en')} are not shown.{/if}
  </p>
  <SampleTable
    label="Candidates"
    columns={['Job', 'Name', 'User', 'Where', found.victims.length > 0 ? 'Nodes' : 'Expected start']}
    rows={jobs.map(rowOf)}
  />
{/if}
