<script lang="ts">
  import type { Job } from '$contract/jobs';
  import type { NodeJobs } from '$contract/api/nodes';
  import { formatBytes, type Reading } from '$contract/common';
  import type { ClusterNode } from '$contract/nodes';
  import { now } from '../../state/clock';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatAge, formatInstant } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import Elapsed from '../jobs/Elapsed.svelte';
  import { showJobs } from '../jobs/job-view.svelte';
  import Page from '../../ui/Page.svelte';
  import PlainTable from '../../ui/PlainTable.svelte';

  const { cluster, node, reading }: { cluster: ClusterView; node: ClusterNode; reading: Reading<NodeJobs> } = $props();

  const { value, updatedAt, problem } = $derived(reading);
  const jobs = $derived(value?.jobs ?? []);
  const notes = $derived([
    ...(problem && updatedAt !== null ? [`Last seen ${formatAge(now() - updatedAt)}.`] : []),
    ...(jobs.some(({ nodes }) => nodes.length > 1)
      ? ['The amounts of a job on several nodes are for all of them.']
      : []),
    ...(jobs.length > 0
      ? []
      : node.cpus.used > 0
        ? ["No job is listed here. Its jobs have just ended, or the site hides other users' jobs."]
        : ['No job runs here.']),
  ]);

  const describeSize = ({ cpus, memoryBytes, gpus, nodes }: Job): string =>
    [
      cpus && `${cpus} CPU`,
      memoryBytes && formatBytes(memoryBytes),
      gpus && `${gpus} GPU`,
      nodes.length > 1 && `${nodes.length} nodes`,
    ]
      .filter(Boolean)
      .join(' · ');

  function show({ id }: Job): void {
    // It may be newer than the last poll.
    if (!cluster.board.jobs.some((job) => job.id === id)) api.refresh({ cluster: cluster.id }).catch(toasts.report);
    showJobs(cluster.id, 'all', '', id);
  }
</script>

{#if problem}<Notice banner {problem} />{/if}
{#if value}
  <Page label="Jobs on {node.name}" {notes}>
    {#if jobs.length > 0}
      <PlainTable
        label="Jobs on {node.name}"
        headings={['Job', 'Name', 'User', 'State', 'Holds', 'Elapsed', 'Ends by']}
        rows={jobs}
      >
        {#snippet cells(job)}
          {const isOwn = $derived(job.user === value.user)}
          <td>
            {#if isOwn}<button type="button" class="link" onclick={() => show(job)}>
                {job.id}
              </button>{:else}{job.id}{/if}
          </td>
          <td class="clip name" title={job.name}>{job.name}</td>
          <td>
            {job.user}
            {#if isOwn}<span class="soft">(you)</span>{/if}
          </td>
          <td><StateBadge state={job.state} /></td>
          <td>{describeSize(job)}</td>
          <td class="elapsed"><Elapsed {job} seenAt={problem ? null : updatedAt} /></td>
          <td>{job.startedAt && job.timeLimitSeconds ? formatInstant(job.startedAt + job.timeLimitSeconds) : '–'}</td>
        {/snippet}
      </PlainTable>
    {/if}
  </Page>
{:else if !problem}
  <EmptyState title="Reading its jobs…" />
{/if}

<style>
  .name {
    max-width: 240px;
  }
  .elapsed {
    width: 160px;
  }
</style>
