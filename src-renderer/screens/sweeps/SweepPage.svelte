<script lang="ts">
  import Repeat from '@lucide/svelte/icons/repeat';
  import { untrack, type Snippet } from 'svelte';
  import { isFailure } from '$contract/jobs';
  import {
    isSearching,
    type Ranked,
    type Resources,
    type Run,
    type Sweep,
    type SweepDefinition,
  } from '$contract/sweeps';
  import { plural } from '$contract/common';
  import { mayPreempt, type ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { sweeps } from '../../state/sweeps.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import { transfers } from '../../state/transfers.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import Menu from '../../ui/Menu.svelte';
  import { saveFile } from '../../ui/save-file';
  import Segmented from '../../ui/Segmented.svelte';
  import { Selection } from '../../ui/selection.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import Freshness from '../common/Freshness.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import TransferList from '../files/TransferList.svelte';
  import SweepLoss from '../preemption/SweepLoss.svelte';
  import { pinnedTo } from '../results/leaderboard';
  import ResultsView from '../results/ResultsView.svelte';
  import { cloneInForm, reviseInForm } from '../submit/handover';
  import DeleteDialog from './DeleteDialog.svelte';
  import EfficiencyView from './EfficiencyView.svelte';
  import FetchDialog from './FetchDialog.svelte';
  import MoreRunsDialog from './MoreRunsDialog.svelte';
  import RetryDialog from './RetryDialog.svelte';
  import RunsView from './RunsView.svelte';
  import SearchNotice from './SearchNotice.svelte';
  import { chainOf } from './stage-grid';
  import StagesView from './StagesView.svelte';
  import SubmissionsView from './SubmissionsView.svelte';
  import { chosenViews, STAGES_VIEW, VIEWS } from './sweep-views';
  import SweepProgress from './SweepProgress.svelte';

  const { cluster, sweep, lead }: { cluster: ClusterView; sweep: Sweep; lead: Snippet } = $props();

  /** More runs than this are easier to take in as a grid. */
  const TABLE_RUNS = 12;
  const { id, search, after, runs: firstRuns } = untrack(() => sweep);
  const chain = $derived(chainOf(id, sweeps.on(cluster.id)));
  const firstView = (after?.each && 'stages') ?? ((search?.runs ?? firstRuns.length) > TABLE_RUNS ? 'grid' : 'table');
  const view = $derived(chosenViews.get(id) ?? firstView);
  let dialog = $state<'fetch' | 'delete' | 'more' | null>(null);
  /** The runs whose files are wanted. */
  let fetching = $state.raw<number[] | null>(null);
  let retrying = $state.raw<{ sweep: string; runs: Run[]; definition: SweepDefinition; failuresOnly: boolean } | null>(
    null,
  );
  let cancelling = $state.raw<Run[] | 'all' | null>(null);
  let isCancelling = $state(false);
  const selection = new Selection();
  // Where there is little else to see, a run is open from the start, so that there is output to watch.
  const sent = firstRuns.filter((run) => run.state !== 'unsent');
  if (sent.length <= TABLE_RUNS) selection.only(String(sent[0]?.index ?? 0));

  const open = $derived(sweep.runs.filter((run) => !run.ended));
  const retriable = $derived(sweep.runs.filter((run) => run.ended && run.state !== 'completed' && !run.isObsolete));
  const failures = $derived(retriable.filter((run) => isFailure(run.state)).length);
  const stale = $derived(Boolean(sweep.problem) || (open.length > 0 && cluster.link.state !== 'online'));

  function withDefinition(use: (definition: SweepDefinition) => unknown, run?: number): void {
    api.getDefinition({ sweep: id, run }).then(use).catch(toasts.report);
  }

  const retry = (runs: Run[], failuresOnly = false, of = id): void =>
    void api
      .getDefinition({ sweep: of })
      .then((definition) => (retrying = { sweep: of, runs, definition, failuresOnly }), toasts.report);

  async function cancel(runs: Run[] | 'all'): Promise<void> {
    isCancelling = true;
    await api
      .cancelSweep({ sweep: id, runs: runs === 'all' ? undefined : runs.map(({ index }) => index) })
      .catch(toasts.report);
    isCancelling = false;
  }

  function showRun(index: number): void {
    selection.only(String(index));
    chosenViews.set(id, 'table');
  }

  const clone = (resources: Resources = {}): void =>
    withDefinition((definition) =>
      cloneInForm(
        cluster.id,
        { ...definition, resources: { ...definition.resources, ...resources } },
        `the sweep ${id}`,
      ),
    );

  const cloneOne = (ranked: Ranked): void =>
    withDefinition(
      (definition) => cloneInForm(cluster.id, pinnedTo(definition, ranked), `run ${ranked.runs[0] ?? 0} of ${id}`),
      ranked.runs[0],
    );

  const revise = (): void =>
    withDefinition((definition) =>
      reviseInForm(cluster.id, definition, { sweep: id, retry: [], overrides: {}, freshFiles: false }),
    );

  const MORE = [
    ...(search ? [{ label: 'Give it more runs…', run: () => (dialog = 'more') }] : []),
    { label: search ? 'Change the search…' : 'Add values…', run: revise },
    {
      label: 'Clone into the form',
      run: () => clone(),
    },
    { label: 'Fetch files…', run: () => (dialog = 'fetch') },
    {
      label: 'Save as a sweep file',
      run: () =>
        withDefinition(async (definition) =>
          saveFile(`${sweep.name}.yaml`, await api.formatDefinition({ definition }), 'application/yaml'),
        ),
    },
    { label: 'Delete…', group: '', run: () => (dialog = 'delete') },
  ];
</script>

{#snippet views()}<Segmented
    label="View"
    bind:value={() => view, (chosen) => chosenViews.set(id, chosen)}
    options={chain.length > 1 ? [STAGES_VIEW, ...VIEWS] : VIEWS}
  />{/snippet}

<ScreenHeader {cluster} title={sweep.name} problem={sweep.problem} {lead}>
  <Freshness updatedAt={sweep.updatedAt} {stale} refresh={() => api.refreshSweep({ sweep: id })} />
  {#if failures > 0}
    <Button icon={Repeat} onclick={() => retry(retriable, true)}>
      Retry {failures.toLocaleString('en')} failed
    </Button>
  {/if}
  {#if open.length > 0 || sweep.isRetrying || isSearching(sweep)}<Button
      busy={isCancelling}
      onclick={() => (cancelling = 'all')}
    >
      Cancel sweep
    </Button>{/if}
  <Menu label="More" items={sweep.isBatchScript ? MORE.slice(1) : MORE} />
</ScreenHeader>
<SearchNotice {sweep} isOnline={cluster.link.state === 'online'} oncorrect={revise} />
<SweepProgress {sweep} isPool={cluster.detected?.capabilities.workers ?? false} />

{#if view === 'results'}
  <ResultsView {sweep} {views} onshow={showRun} onclone={cloneOne} onfetch={(runs) => (fetching = runs)} />
{:else if view === 'stages' && chain.length > 1}
  <StagesView {cluster} ids={chain} {views} onretry={(of, runs) => retry(runs, true, of)} />
{:else if view === 'efficiency'}
  <Toolbar>{@render views()}</Toolbar>
  {#if mayPreempt(cluster)}<SweepLoss {sweep} />{/if}
  <EfficiencyView {sweep} onuse={clone} onshow={showRun} />
{:else if view === 'submissions'}
  <Toolbar>{@render views()}</Toolbar>
  <SubmissionsView {sweep} />
{:else}
  <RunsView
    {cluster}
    {sweep}
    asGrid={view === 'grid'}
    {selection}
    {stale}
    {views}
    onretry={retry}
    oncancel={(runs) => (cancelling = runs)}
  />
{/if}
<TransferList transfers={transfers.of(id)} />

{#each retrying ? [retrying] : [] as request (request)}
  <RetryDialog {cluster} {...request} onclose={() => (retrying = null)} />
{/each}
{#each cancelling ? [cancelling] : [] as runs (runs)}
  {const count = $derived(runs === 'all' ? open.length : runs.length)}
  {const what = $derived(runs === 'all' && isSearching(sweep) ? 'the search' : plural(count, 'run'))}
  <Confirm
    title="Cancel {what} on {cluster.title}?"
    confirmLabel="Cancel {what}"
    keepLabel={count === 1 || what === 'the search' ? 'Leave it' : 'Leave them'}
    onconfirm={() => cancel(runs)}
    onclose={() => (cancelling = null)}
  >
    <p>Running jobs are stopped, and no more runs are submitted. Finished runs and all logs stay.</p>
  </Confirm>
{/each}
{#if dialog === 'fetch'}<FetchDialog
    {sweep}
    selected={[...selection.keys].map(Number)}
    onclose={() => (dialog = null)}
  />{/if}
{#if fetching}<FetchDialog {sweep} selected={fetching} isChosen onclose={() => (fetching = null)} />{/if}
{#if dialog === 'more'}<MoreRunsDialog sweep={id} onclose={() => (dialog = null)} />{/if}
{#if dialog === 'delete'}<DeleteDialog {sweep} onclose={() => (dialog = null)} />{/if}
