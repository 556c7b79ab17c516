<script lang="ts">
  import Ban from '@lucide/svelte/icons/ban';
  import Hand from '@lucide/svelte/icons/hand';
  import Play from '@lucide/svelte/icons/play';
  import RotateCcw from '@lucide/svelte/icons/rotate-ccw';
  import Save from '@lucide/svelte/icons/save';
  import { mayApply, type Job, type JobAction } from '$contract/jobs';
  import { countRuns } from '$contract/sweeps';
  import { plural } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import { describeCounts } from '../../ui/states';

  type Target = Pick<Job, 'id' | 'state' | 'ended' | 'user' | 'refusedActions'>;
  interface Props {
    cluster: ClusterView;
    jobs: Target[];
    /** An action that the screen offers in a way of its own. */
    except?: JobAction;
    ondone?: () => unknown;
  }
  const { cluster, jobs, except, ondone }: Props = $props();

  /** An action with a `warning` loses work, so it is confirmed first. */
  const ACTIONS = [
    { action: 'hold', label: 'Hold', done: 'Held', icon: Hand, warning: null },
    { action: 'release', label: 'Release', done: 'Released', icon: Play, warning: null },
    {
      action: 'checkpoint',
      label: 'Checkpoint',
      done: 'Signalled',
      icon: Save,
      warning: 'Each gets its checkpoint signal, which ends a program that does not handle it.',
    },
    {
      action: 'requeue',
      label: 'Requeue',
      done: 'Requeued',
      icon: RotateCcw,
      warning: 'Each goes back to the queue and starts from the beginning.',
    },
    {
      action: 'cancel',
      label: 'Cancel',
      done: 'Cancelled',
      icon: Ban,
      warning: 'What is running is stopped, and unsaved work is lost.',
    },
  ] as const;
  type Action = Omit<(typeof ACTIONS)[number], 'label'> & { label: string };
  const IDS_SHOWN = 12;

  let busy = $state<JobAction | null>(null);
  let confirming = $state.raw<{ entry: Action; targets: Target[] } | null>(null);
  const offered = $derived(
    ACTIONS.filter(
      ({ action }) =>
        action !== except && (cluster.detected?.capabilities.actions.includes(action) ?? action !== 'checkpoint'),
    ).map((entry) => ({
      ...entry,
      label: cluster.detected?.words[entry.action] ?? entry.label,
    })),
  );

  async function apply({ action, done }: Action, targets: Target[]): Promise<void> {
    const { id, title } = cluster;
    busy = action;
    try {
      const { count, warnings } = await api.actOnJobs({ cluster: id, action, ids: targets.map((job) => job.id) });
      toasts.say([`${done} ${plural(count, 'job')} on ${title}.`, ...(targets.length > 1 ? warnings : [])].join(' '));
      ondone?.();
    } catch (error) {
      toasts.report(error);
    }
    busy = null;
  }
</script>

<div class="row fixed snug" role="group" aria-label="Actions on the selection">
  {#each offered as entry (entry.action)}
    {const targets = $derived(jobs.filter((job) => mayApply(entry.action, job, cluster.board.status.user)))}
    <Button
      icon={entry.icon}
      title={entry.label}
      busy={busy === entry.action}
      disabled={targets.length === 0 || cluster.link.state !== 'online'}
      onclick={() => (entry.warning ? (confirming = { entry, targets }) : apply(entry, targets))}
    >
      <span class="label">{entry.label}</span>
    </Button>
  {/each}
</div>

{#each confirming ? [confirming] : [] as { entry, targets } (entry)}
  {const what = $derived(plural(targets.length, 'job'))}
  <Confirm
    title="{entry.label} {what} on {cluster.title}?"
    confirmLabel="{entry.label} {what}"
    keepLabel={targets.length === 1 ? 'Leave it' : 'Leave them'}
    onconfirm={() => apply(entry, targets)}
    onclose={() => (confirming = null)}
  >
    <p>{describeCounts(countRuns(targets))}. {entry.warning}</p>
    <p class="code soft">
      {targets
        .slice(0, IDS_SHOWN)
        .map(({ id }) => id)
        .join(', ')}{targets.length > IDS_SHOWN ? ', …' : ''}
    </p>
  </Confirm>
{/each}

<style>
  @media (max-width: 1180px) {
    .label {
      position: absolute;
      opacity: 0;
      font-size: 0;
    }
  }
</style>
