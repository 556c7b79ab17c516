<script lang="ts">
  import Pause from '@lucide/svelte/icons/pause';
  import Play from '@lucide/svelte/icons/play';
  import Plus from '@lucide/svelte/icons/plus';
  import type { Snippet } from 'svelte';
  import { plural, type Reading } from '$contract/common';
  import type { PoolStatus, Worker } from '$contract/clusters';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { terminals } from '../../state/terminals.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import Menu from '../../ui/Menu.svelte';
  import Notice from '../../ui/Notice.svelte';
  import Page from '../../ui/Page.svelte';
  import PlainTable from '../../ui/PlainTable.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import AddWorkerDialog from './AddWorkerDialog.svelte';
  import NoNewsNotice from './NoNewsNotice.svelte';
  import WorkerCells from './WorkerCells.svelte';

  interface Props {
    cluster: ClusterView;
    status: PoolStatus;
    updatedAt: Reading<PoolStatus>['updatedAt'];
    tabs: Snippet;
    onchange: (status: PoolStatus) => void;
  }
  const { cluster, status, updatedAt, tabs, onchange }: Props = $props();

  let dialog = $state<'add' | 'cancel' | null>(null);
  let removing = $state.raw<Worker | null>(null);
  const id = $derived(cluster.id);
  const running = $derived(status.workers.reduce((sum, worker) => sum + worker.running, 0));
  const slots = $derived(status.workers.reduce((sum, worker) => sum + (worker.state === 'up' ? worker.slots : 0), 0));
  const hasWorkers = $derived(status.workers.length > 1);
  const problems = $derived([status.problem, ...status.workers.map(({ problem }) => problem)].filter((one) => !!one));
  const silent = $derived(
    status.workers.flatMap(({ state, jobs, heardAt }) =>
      state === 'lost' ? jobs.map((job) => ({ id: job, noNewsSince: heardAt })) : [],
    ),
  );
  const notes = $derived([
    hasWorkers
      ? 'Runs go on while a worker is out of reach, or the head sleeps. They are collected when it is back.'
      : 'Add machines that this one reaches over SSH, and sweeps spread over them all. They need no scheduler.',
  ]);

  const apply = (call: Promise<PoolStatus>): Promise<void> => call.then(onchange, toasts.report);
  const setPaused = (paused: boolean) => () => apply(api.pausePool({ cluster: id, paused }));

  function cancelEverything(): void {
    api
      .cancelEverything({ cluster: id })
      .then((count) => toasts.say(`Cancelled ${plural(count, 'job')}`), toasts.report);
  }
</script>

<Toolbar>
  {@render tabs()}
  <span class="soft clip grow" role="status">
    {running.toLocaleString('en')} running on {plural(slots, 'slot')}, {status.waiting.toLocaleString('en')} waiting
  </span>
  {#if !status.paused}<Button icon={Pause} onclick={setPaused(true)}>Pause</Button>{/if}
  <Button icon={Plus} onclick={() => (dialog = 'add')}>Add a worker</Button>
  <Menu label="More" items={[{ label: 'Cancel everything…', run: () => (dialog = 'cancel') }]} />
</Toolbar>
{#if status.paused}
  <Notice banner tone="waiting" problem={{ message: 'The pool is paused. Nothing starts, and what runs goes on.' }}>
    <Button kind="primary" icon={Play} onclick={setPaused(false)}>Resume</Button>
  </Notice>
{/if}

<Page label="Workers of {cluster.title}" {notes}>
  <PlainTable
    label="Workers"
    headings={['Worker', 'State', 'Running', 'Slots', 'Machine', 'Last heard']}
    rows={status.workers}
  >
    {#snippet cells(worker)}
      {#key worker.name}
        <WorkerCells
          {worker}
          isAlone={!hasWorkers}
          clockOffset={status.now - (updatedAt ?? status.now)}
          onchange={(change) =>
            apply(api.changeWorker({ cluster: id, worker: worker.isHead ? undefined : worker.name, ...change }))}
          onterminal={() => terminals.open({ cluster: id, worker: worker.isHead ? undefined : worker.name })}
          onremove={() => (removing = worker)}
        />
      {/key}
    {/snippet}
  </PlainTable>
  <NoNewsNotice cluster={id} jobs={silent} />
  {#each problems as problem, index (index)}<Notice banner {problem} />{/each}
</Page>

{#if dialog === 'add'}
  <AddWorkerDialog {cluster} head={status.workers[0]?.name ?? ''} {onchange} onclose={() => (dialog = null)} />
{:else if dialog === 'cancel'}
  <Confirm
    title="Cancel everything on {cluster.title}?"
    confirmLabel="Cancel everything"
    keepLabel="Leave them"
    onconfirm={cancelEverything}
    onclose={() => (dialog = null)}
  >
    <p>
      This stops {plural(running, 'running job')} and all that wait, in every sweep. Finished runs and all logs stay.
    </p>
  </Confirm>
{/if}
{#each removing ? [removing] : [] as { name, running: own } (name)}
  <Confirm
    title="Remove {name}?"
    confirmLabel="Remove"
    keepLabel="Keep it"
    onconfirm={() => apply(api.removeWorker({ cluster: id, worker: name }))}
    onclose={() => (removing = null)}
  >
    <p>It gets no more runs{own > 0 ? `, and leaves once it has finished its ${plural(own, 'run')}` : ''}.</p>
  </Confirm>
{/each}
