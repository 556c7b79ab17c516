<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { describeStuck, packingAdvice, shortRunSeconds, submitsAutomatically, type Sweep } from '$contract/sweeps';
  import { formatBytes, plural } from '$contract/common';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import CopyButton from '../../ui/CopyButton.svelte';
  import { formatInstant } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import StateBar from '../../ui/StateBar.svelte';
  import StateCounts from '../../ui/StateCounts.svelte';
  import { lastFolders } from '../files/last-folders';
  import { cloneInForm } from '../submit/handover';
  import NoNewsNotice from '../workers/NoNewsNotice.svelte';

  const { sweep, isPool }: { sweep: Sweep; isPool: boolean } = $props();

  /** Measuring a larger sweep is hard on a shared file system, so it waits to be asked for. */
  const MEASURED_RUNS = 1000;
  let resuming = $state(false);
  let showsNotices = $state(true);
  let size = $state<string | null>(null);
  const id = $derived(sweep.id);
  const isMeasurable = $derived(!sweep.active && sweep.runs.length <= MEASURED_RUNS);
  const stuck = $derived(describeStuck(sweep));
  const silent = $derived(
    sweep.runs.flatMap(({ jobId, noNewsSince }) => (noNewsSince ? { id: jobId, noNewsSince } : [])),
  );
  const unsent = $derived(plural(sweep.counts.unsent, 'run'));
  const mayPack = $derived(sweep.holdup?.kind === 'trial' && !sweep.isPacked && !isPool);
  const trialSeconds = $derived(mayPack ? shortRunSeconds(sweep.runs, sweep.runs.length) : undefined);

  async function measure(): Promise<void> {
    const bytes = await api.measureSweep({ sweep: id });
    size = bytes === null ? 'Folder gone' : `${formatBytes(bytes)} on disk`;
  }

  $effect(() => {
    if (isMeasurable) measure().catch(() => undefined);
  });

  function browse(): void {
    lastFolders.set(sweep.cluster, sweep.directory);
    preferences.go({ cluster: sweep.cluster, screen: 'files' });
  }

  async function pack(runs: number): Promise<void> {
    const definition = await api.getDefinition({ sweep: id });
    cloneInForm(sweep.cluster, { ...definition, pack: { runs, parallel: 1 } }, `the sweep ${id}, packed`);
  }

  async function resume(): Promise<void> {
    resuming = true;
    await api.resumeSweep({ sweep: id }).catch(toasts.report);
    resuming = false;
  }
</script>

<NoNewsNotice cluster={sweep.cluster} jobs={silent} />
{#if stuck}<Notice banner problem={stuck} />{/if}
{#if sweep.holdup && !(stuck && sweep.holdup.kind === 'room')}
  {const isTrial = $derived(sweep.holdup.kind === 'trial')}
  {const hint = $derived(
    submitsAutomatically(sweep.holdup)
      ? 'They are submitted automatically while Jobdeck is open. If you close it, they wait until it is open again, or until you run jobdeck sweep wait or resume.'
      : 'They wait until you submit them.',
  )}
  <Notice banner tone="waiting" problem={{ message: `${unsent} not submitted yet. ${sweep.holdup.reason}.`, hint }}>
    <Button kind={isTrial ? 'primary' : 'plain'} busy={resuming} onclick={resume}>
      {isTrial ? `Submit the other ${unsent}` : 'Submit now'}
    </Button>
  </Notice>
{/if}
{#if trialSeconds !== undefined}
  {const { message, runs } = $derived(packingAdvice(trialSeconds))}
  <Notice banner tone="waiting" problem={{ message }}>
    <Button onclick={() => pack(runs).catch(toasts.report)}>Pack them in a new sweep…</Button>
  </Notice>
{/if}
{#if sweep.notices.length > 0 && sweep.active && showsNotices}
  <Notice banner tone="waiting" problem={{ message: sweep.notices.join('\n') }}>
    <Button kind="ghost" onclick={() => (showsNotices = false)}>Hide</Button>
  </Notice>
{/if}
<section class="column fixed" aria-label="Progress">
  <div class="row">
    <span class="fixed"><StateCounts counts={sweep.counts} /></span>
    <span class="grow"></span>
    <span class="soft clip small" title={sweep.directory}>{formatInstant(sweep.createdAt)} · {sweep.directory}</span>
    <button
      type="button"
      class="link fixed small"
      title="Measure the folder"
      onclick={() => measure().catch(toasts.report)}
    >
      {size ?? 'Size on disk'}
    </button>
    <Button kind="ghost" icon={FolderOpen} label="Browse the sweep's folder" onclick={browse} />
    <CopyButton text={sweep.directory} label="Copy the folder's path" />
  </div>
  <StateBar counts={sweep.counts} />
</section>

<style>
  section {
    --control-height: 26px;
    gap: 4px;
    padding: 8px var(--gutter) 3px;
  }
</style>
