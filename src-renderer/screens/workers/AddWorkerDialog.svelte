<script lang="ts">
  import { JobdeckError } from '$contract/common';
  import { describeFolder, describeMachine, type PoolStatus, type WorkerProbe } from '$contract/clusters';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { numberIn } from '../../ui/format';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    cluster: ClusterView;
    head: string;
    onchange: (status: PoolStatus) => void;
    onclose: () => void;
  }
  const { cluster, head, onchange, onclose }: Props = $props();

  let host = $state('');
  let slots = $state('');
  let answer = $state.raw<WorkerProbe | null>(null);
  const probed = $derived(answer?.name === host.trim() ? answer : null);

  async function probe(): Promise<false> {
    const found = await api.probeWorker({ cluster: cluster.id, host });
    const problem = found.problem ?? found.headProblem;
    if (problem) throw JobdeckError.from(problem);
    [answer, slots] = [found, String(found.proposedSlots ?? 1)];
    return false;
  }

  const add = (): Promise<void> => api.addWorker({ cluster: cluster.id, host, slots: numberIn(slots) }).then(onchange);
</script>

<TaskDialog
  title="Add a worker to {cluster.title}"
  width={520}
  action={probed ? 'Add' : 'Check connection'}
  disabled={host.trim() === ''}
  task={probed ? add : probe}
  {onclose}
>
  <TextField
    label="Host"
    placeholder="user@gpu1.example.org, or an SSH alias"
    help="As {cluster.ssh ? head : 'this computer'} reaches it over SSH, without a prompt."
    bind:value={host}
    data-initial-focus
  />
  {#if probed?.machine}
    <div role="status">
      <p><strong>{describeMachine(probed.machine)}</strong></p>
      <p class="soft">{describeFolder(probed.sharesFolder)}</p>
    </div>
    <TextField
      label="Slots"
      inputmode="numeric"
      help={probed.machine.gpus.length > 0
        ? 'How many runs it takes at a time. With a slot per GPU, each run gets its own.'
        : 'How many runs it takes at a time. One per core suits programs with one thread.'}
      bind:value={slots}
    />
  {/if}
</TaskDialog>
