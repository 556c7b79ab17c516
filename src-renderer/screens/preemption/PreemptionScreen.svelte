<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import { untrack } from 'svelte';
  import { describePolicy, KIND_WORDS, MODE_WORDS, SHARE_DAYS } from '$contract/preemption';
  import { spellSeconds } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { capitalise, formatInstant, formatSpan } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import Page from '../../ui/Page.svelte';
  import PlainTable from '../../ui/PlainTable.svelte';
  import Freshness from '../common/Freshness.svelte';
  import Loaded from '../common/Loaded.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import Candidates from './Candidates.svelte';
  import PolicyPicture from './PolicyPicture.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const preemption = $derived(cluster.board.preemption);
  const { value: policy, updatedAt, problem } = $derived(preemption.remote.reading);
  const online = $derived(cluster.link.state === 'online');
  /** A list of threats is out of date once one of the user's jobs has been preempted, or none runs. */
  const exposure = $derived.by(() => {
    const { jobs } = cluster.board;
    const stops = jobs.reduce((sum, job) => sum + job.restarts + Number(/preempted|suspended/.test(job.state)), 0);
    return `${stops} ${jobs.some(({ state }) => state === 'running')}`;
  });
  let refreshes = $state(0);
  $effect(() => {
    const current = preemption;
    if (online) untrack(() => void current.load());
  });

  function refresh(): Promise<void> {
    refreshes += 1;
    return preemption.load(true);
  }

  function graceWords(seconds: number | null): string {
    if (policy?.jobsChooseGrace) return 'None, unless the job asks';
    return seconds === null ? 'Unknown' : seconds > 0 ? spellSeconds(seconds) : 'None: save checkpoints periodically';
  }
</script>

<ScreenHeader {cluster} title="Preemption" {problem}>
  <Freshness {updatedAt} stale={problem !== null || !online} {refresh} />
</ScreenHeader>

{#if !policy}
  {#if problem}<EmptyState icon={CloudOff} title="Nothing could be read" />{:else}<EmptyState
      title="Asking the scheduler…"
    />{/if}
{:else}
  {#if policy.change}
    {const { at, lines } = $derived(policy.change)}
    <Notice
      banner
      tone="waiting"
      problem={{ message: `The site has changed its rules, as seen on ${formatInstant(at)}.`, hint: lines.join('\n') }}
    />
  {/if}
  <Page label="Rules of preemption" notes={policy.notes}>
    <section class="stack">
      <h2>{describePolicy(policy)}</h2>
      <PolicyPicture classes={policy.classes} />
    </section>
    {#if policy.enabled && policy.classes.length > 0}
      <PlainTable
        label="Rules"
        headings={[
          capitalise(KIND_WORDS[policy.kind ?? 'partition']),
          'A job is',
          'Grace',
          'Exempt for',
          'Preempted by',
        ]}
        rows={[...policy.classes].sort((a, b) => Number(b.preemptible) - Number(a.preemptible))}
      >
        {#snippet cells({ name, preemptible, mode, graceSeconds, exemptSeconds, preemptedBy })}
          <td><strong>{name}</strong></td>
          <td>{mode ? capitalise(MODE_WORDS[mode]) : 'Unknown'}</td>
          <td>{preemptible && mode !== 'suspend' ? graceWords(graceSeconds) : '–'}</td>
          <td>{exemptSeconds ? spellSeconds(exemptSeconds) : '–'}</td>
          <td>{preemptedBy.join(', ') || '–'}</td>
        {/snippet}
      </PlainTable>
      <section class="stack">
        {#key exposure}<Candidates cluster={cluster.id} question="Which waiting jobs threaten mine?" />{/key}
      </section>
      <section><h2>Your jobs in the last {SHARE_DAYS} days</h2></section>
      <Loaded
        title="Reading the history…"
        load={() => api.measurePreemptionShares({ cluster: cluster.id })}
        version={String(refreshes)}
      >
        {#snippet children({ shares, warnings })}
          {#if shares.length > 0}
            <PlainTable
              label="Share of your jobs preempted"
              headings={[
                cluster.detected?.words.partition ?? 'Partition',
                'Started',
                'Preempted',
                'Time in preempted attempts',
              ]}
              rows={shares}
            >
              {#snippet cells({ name, jobs, preempted, lostSeconds })}
                <td><strong>{name}</strong></td>
                <td>{jobs.toLocaleString('en')}</td>
                <td>{preempted.toLocaleString('en')} ({Math.round((100 * preempted) / jobs)} %)</td>
                <td>{preempted > 0 ? formatSpan(lostSeconds) : '–'}</td>
              {/snippet}
            </PlainTable>
          {/if}
          {#each shares.length > 0 ? warnings : ['None has started.', ...warnings] as line (line)}<p class="soft">
              {line}
            </p>{/each}
        {/snippet}
      </Loaded>
    {/if}
  </Page>
{/if}

<style>
  section {
    padding: 16px var(--gutter) 12px;
  }
  h2 {
    font-size: 14px;
  }
  p {
    margin: 8px var(--gutter);
  }
</style>
