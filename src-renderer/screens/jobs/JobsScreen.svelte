<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import Columns3 from '@lucide/svelte/icons/columns-3';
  import Inbox from '@lucide/svelte/icons/inbox';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Search from '@lucide/svelte/icons/search';
  import SearchX from '@lucide/svelte/icons/search-x';
  import Users from '@lucide/svelte/icons/users';
  import { untrack } from 'svelte';
  import { isOwnedBy, isWaiting, type Job, type Whose } from '$contract/jobs';
  import { plural } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatNames } from '../../ui/format';
  import Menu from '../../ui/Menu.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import { sortRows } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import Freshness from '../common/Freshness.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import StartButtons from '../common/StartButtons.svelte';
  import CompareButton from '../metrics/CompareButton.svelte';
  import ColumnDialog from './ColumnDialog.svelte';
  import EditDialog from './EditDialog.svelte';
  import { columnsFor, USUAL_COLUMNS } from './job-columns';
  import { filteredRows, foldedRows, GROUPS, jobsOf, withTasks, type Group } from './job-rows';
  import { jobViewOf } from './job-view.svelte';
  import JobActions from './JobActions.svelte';
  import JobPane from './JobPane.svelte';
  import JobTable from './JobTable.svelte';
  import LookUpDialog from './LookUpDialog.svelte';
  import UsersDialog from './UsersDialog.svelte';
  import { withProperties } from './with-properties.svelte';

  const { cluster }: { cluster: ClusterView } = $props();

  const view = untrack(() => jobViewOf(cluster.id));
  const { selection, unfolded } = view;

  let dialog = $state<'columns' | 'look-up' | 'users' | null>(null);
  let editing = $state.raw<Job[] | null>(null);
  const id = untrack(() => cluster.id);
  const table = $derived(preferences.tableOf(id));
  const { users, properties } = $derived(table);
  const others = $derived(users && view.jobsOf(users));
  const board = $derived(others ?? cluster.board);
  const polledAt = $derived(cluster.board.status.updatedAt);
  /** A look-up is not repeated, but the polls that follow it have news of the user's own jobs. */
  function polledSince(found: Job): Job | undefined {
    const polled = view.found && (polledAt ?? 0) > view.found.at ? cluster.board.find(found.id) : undefined;
    return polled?.ended && found.ended ? undefined : polled;
  }
  const lookedUp = $derived(view.found?.jobs.map((job) => polledSince(job) ?? job));
  const shownJobs = withProperties(
    id,
    () => lookedUp ?? board.jobs,
    () => properties,
  );
  const jobs = $derived(shownJobs());
  const status = $derived(view.found ? { updatedAt: view.found.at, problem: null } : board.status);
  const chosen = $derived([...(table.columns ?? USUAL_COLUMNS), ...(users || view.found ? ['user'] : [])]);
  const columns = $derived(columnsFor(jobs, cluster.detected, chosen, properties));
  const refresh = (): Promise<unknown> =>
    view.found ? view.lookUp().catch(toasts.report) : api.refresh({ cluster: id });
  const online = $derived(cluster.link.state === 'online');
  const stale = $derived(status.problem !== null || !online);
  // In steps, so that typing a filter neither folds nor sorts again.
  const folded = $derived(foldedRows(jobs));
  const sorted = $derived(sortRows(folded, columns, view.sort));
  const rows = $derived(withTasks(filteredRows(sorted, view.group, view.filter), unfolded, columns, view.sort));
  const selectedRows = $derived(selection.keys.size > 0 ? rows.filter(({ key }) => selection.keys.has(key)) : []);
  const selected = $derived(jobsOf(selectedRows));
  // Looked up among all jobs, so that the pane stays open when its job leaves the filter.
  const opened = $derived(selection.keys.size === 1 ? jobs.find(({ id }) => selection.keys.has(id)) : undefined);
  const groups = $derived(
    (Object.keys(GROUPS) as Group[]).map((value) => ({
      value,
      label: GROUPS[value].label,
      count: jobs.filter(GROUPS[value].has).length,
    })),
  );

  const waiting = $derived(selected.filter((job) => isWaiting(job) && isOwnedBy(job, cluster.board.status.user)));
  // One that was resubmitted under a new id has ended, and must not run a second time beside that.
  const replaced = $derived(new Set(selected.length > 0 ? jobs.map((job) => job.resubmitOf) : []));
  const afterChange = (): unknown => view.found && refresh();
  /** When a job's elapsed time was read. */
  function seenAtOf({ user }: Job): number | null {
    if (stale) return null;
    const isPolled = view.found && user === cluster.board.status.user;
    return isPolled ? Math.max(polledAt ?? 0, status.updatedAt ?? 0) : status.updatedAt;
  }

  $effect(() => {
    const [followed, at] = [others, polledAt];
    if (online && !view.found) untrack(() => followed?.follow(at));
  });

  function showJobsOf(whose: Whose | null): void {
    view.found = null;
    preferences.setTable(id, { users: whose });
  }

  const WHOSE = [
    { label: 'My jobs', run: () => showJobsOf(null) },
    { label: 'Named users…', run: () => ([view.found, dialog] = [null, 'users']) },
    { label: 'Everyone', run: () => showJobsOf('all') },
  ];

  function clearFilters(): void {
    view.filter = '';
    view.group = 'all';
  }
</script>

<ScreenHeader {cluster} title="Jobs" problem={status.problem}>
  <Freshness updatedAt={status.updatedAt} {stale} {refresh} />
  <Menu label={users === 'all' ? 'Everyone' : users ? formatNames(users) : 'My jobs'} icon={Users} items={WHOSE} />
  <Button kind="ghost" icon={Search} onclick={() => (dialog = 'look-up')}>Look up</Button>
  <Button kind="ghost" icon={Columns3} onclick={() => (dialog = 'columns')}>Columns</Button>
</ScreenHeader>
{#if view.found}
  <p class="row band" role="status">
    <span class="clip">The look-up found {plural(jobs.length, 'job')}. {view.found.warnings.join(' ')}</span>
    <button type="button" class="link" onclick={() => (view.found = null)}>Back to the queue</button>
  </p>
{/if}
{#if dialog === 'columns'}<ColumnDialog {cluster} onclose={() => (dialog = null)} />{/if}
{#if dialog === 'users'}<UsersDialog cluster={id} onclose={() => (dialog = null)} />{/if}
{#each editing ? [editing] : [] as targets (targets)}<EditDialog
    {cluster}
    jobs={targets}
    ondone={afterChange}
    onclose={() => (editing = null)}
  />{/each}
{#if dialog === 'look-up'}<LookUpDialog {view} onclose={() => (dialog = null)} />{/if}

{#if jobs.length > 0}
  <Toolbar>
    <SearchBox label="Filter jobs" bind:value={view.filter} />
    <Segmented label="Show" bind:value={view.group} options={groups} />
    <span class="soft selected">
      {selected.length > 1 ? `${selected.length.toLocaleString('en')} selected` : ''}
    </span>
    <CompareButton
      shown={selected
        .filter((job) => job.attempts > 0)
        .map((job) => ({ label: `${job.id} ${job.runName ?? job.name}`, source: { cluster: id, job: job.id } }))}
    />
    {#if cluster.detected?.capabilities.edits}
      <Button
        icon={Pencil}
        label="Change time, partition or name"
        disabled={waiting.length === 0 || !online}
        onclick={() => (editing = waiting)}
      />
    {/if}
    <JobActions {cluster} jobs={selected.filter((job) => !replaced.has(job.id))} ondone={afterChange} />
  </Toolbar>
  <div class="split">
    {#if rows.length > 0}
      <JobTable
        {rows}
        {columns}
        bind:sort={view.sort}
        {selection}
        {unfolded}
        preemption={cluster.board.preemption}
        {seenAtOf}
      />
    {:else}
      <EmptyState icon={SearchX} title="No job matches">
        <Button onclick={clearFilters}>Show all jobs</Button>
      </EmptyState>
    {/if}
    {#each opened ? [opened] : [] as job, index (index)}
      <JobPane view={cluster} {job} onclose={() => selection.set([])} />
    {/each}
  </div>
{:else if view.found}
  <EmptyState icon={Inbox} title="No jobs" />
{:else if cluster.link.state === 'connecting'}
  <EmptyState title="Connecting to {cluster.title}" text="{cluster.link.step}…">
    <Button onclick={() => api.disconnect({ cluster: cluster.id })}>Stop</Button>
  </EmptyState>
{:else if status.problem}
  <EmptyState
    icon={CloudOff}
    title="The jobs cannot be listed"
    text="They appear here once {cluster.title} answers. Running jobs are not affected."
  />
{:else if status.updatedAt === null}
  <EmptyState title="Reading the queue…" />
{:else if others}
  <EmptyState icon={Inbox} title="No jobs" text="Nothing of theirs waits or runs, or the site does not show it." />
{:else}
  <EmptyState
    icon={Inbox}
    title="No jobs"
    text="Nothing of yours waits or runs on {cluster.title}, or has ended in the last day."
  >
    <StartButtons {cluster} />
  </EmptyState>
{/if}

<style>
  .selected {
    flex: 1 0 auto;
    text-align: right;
  }
</style>
