<script lang="ts">
  import ArrowLeft from '@lucide/svelte/icons/arrow-left';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { untrack } from 'svelte';
  import { toProblem, type Problem } from '$contract/problem';
  import type { Sweep } from '$contract/sweeps';
  import { plural } from '$contract/units';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api, onEvent } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import CopyButton from '../../ui/CopyButton.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatInstant } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import StateBar from '../../ui/StateBar.svelte';
  import StateCounts from '../../ui/StateCounts.svelte';
  import { startFilesAt } from '../files/FilesScreen.svelte';
  import Freshness from '../shell/Freshness.svelte';
  import ScreenHeader from '../shell/ScreenHeader.svelte';
  import RunTable from './RunTable.svelte';

  const { cluster, id }: { cluster: ClusterView; id: string } = $props();

  let sweep = $state.raw<Sweep | null>(null);
  let loadProblem = $state.raw<Problem | null>(null);
  let busy = $state<'cancel' | 'resume' | null>(null);
  let confirming = $state(false);
  let showsNotices = $state(true);
  const openRuns = $derived(sweep?.runs.filter((run) => !run.ended).length ?? 0);
  const unsent = $derived(sweep?.runs.find((run) => run.state === 'unsent'));
  const stale = $derived(Boolean(sweep?.problem) || (openRuns > 0 && cluster.link.state !== 'online'));

  $effect(() => {
    const shown = untrack(() => id);
    const load = (): void =>
      void api.getSweep({ sweep: shown }).then(
        (found) => (sweep = found),
        (error: unknown) => (loadProblem = toProblem(error)),
      );
    load();
    return onEvent('sweep', ({ sweep: summary, runsChanged }) => {
      if (summary.id !== shown) return;
      if (runsChanged || !sweep) load();
      else sweep = { ...sweep, ...summary };
    });
  });

  function browse(): void {
    if (sweep) startFilesAt(cluster.id, sweep.directory);
    preferences.go({ cluster: cluster.id, screen: 'files' });
  }

  async function change(kind: 'cancel' | 'resume'): Promise<void> {
    busy = kind;
    await (kind === 'cancel' ? api.cancelSweep : api.resumeSweep)({ sweep: id }).catch(toasts.report);
    busy = null;
  }
</script>

<ScreenHeader {cluster} title={sweep?.name ?? id} problem={loadProblem ?? sweep?.problem}>
  {#snippet lead()}
    <span class="row back">
      <Button
        kind="ghost"
        icon={ArrowLeft}
        label="All sweeps"
        onclick={() => preferences.go({ cluster: cluster.id, screen: 'sweeps' })}
      />
    </span>
  {/snippet}
  {#if sweep}<Freshness updatedAt={sweep.updatedAt} {stale} refresh={() => api.refreshSweep({ sweep: id })} />{/if}
  {#if openRuns > 0}<Button busy={busy === 'cancel'} onclick={() => (confirming = true)}>Cancel sweep</Button>{/if}
</ScreenHeader>

{#if sweep}
  {#if unsent}
    <Notice
      banner
      tone="waiting"
      problem={{ message: `${plural(sweep.counts.unsent, 'run')} not sent.`, hint: unsent.reason ?? undefined }}
    >
      <Button busy={busy === 'resume'} onclick={() => change('resume')}>Send now</Button>
    </Notice>
  {/if}
  {#if sweep.notices.length > 0 && sweep.active && showsNotices}
    <Notice banner tone="waiting" problem={{ message: sweep.notices.join('\n') }}>
      <Button kind="ghost" onclick={() => (showsNotices = false)}>Hide</Button>
    </Notice>
  {/if}
  <section aria-label="Progress">
    <div class="row">
      <span class="counts"><StateCounts counts={sweep.counts} /></span>
      <span class="grow"></span>
      <span class="soft clip folder" title={sweep.directory}>{formatInstant(sweep.createdAt)} · {sweep.directory}</span>
      <Button kind="ghost" icon={FolderOpen} label="Browse the sweep's folder" onclick={browse} />
      <CopyButton text={sweep.directory} label="Copy the folder's path" />
    </div>
    <StateBar counts={sweep.counts} />
  </section>
  <RunTable {cluster} {sweep} {stale} />
{:else if !loadProblem}
  <EmptyState title="Opening the sweep…" />
{/if}

{#if confirming}
  {const what = $derived(plural(openRuns, 'run'))}
  <Confirm
    title="Cancel {what} on {cluster.title}?"
    confirmLabel="Cancel {what}"
    keepLabel="Leave them"
    onconfirm={() => change('cancel')}
    onclose={() => (confirming = false)}
  >
    <p>Every run of {sweep?.name} that has not ended is stopped. Finished runs and all logs stay.</p>
  </Confirm>
{/if}

<style>
  .back {
    flex: none;
    margin-left: -8px;
  }
  section {
    --control-height: 26px;
    display: flex;
    flex: none;
    flex-direction: column;
    gap: 4px;
    padding: 8px var(--gutter) 3px;
  }
  .counts {
    flex: none;
  }
  .folder {
    font-size: 12px;
  }
</style>
