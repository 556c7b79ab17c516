<script lang="ts">
  import { untrack } from 'svelte';
  import type { PoolStatus } from '$contract/clusters';
  import { api } from '../../state/core';
  import { numberIn } from '../../ui/format';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    cluster: string;
    seconds: number;
    onchange: (status: PoolStatus) => void;
    onclose: () => void;
  }
  const { cluster, seconds, onchange, onclose }: Props = $props();

  let text = $state(untrack(() => String(seconds)));
</script>

<TaskDialog
  title="When a worker is lost"
  action="Save"
  task={() => api.setLostAfter({ cluster, seconds: numberIn(text) }).then(onchange)}
  {onclose}
>
  <p>
    A worker that loses touch with the head goes on for a while. Then it ends its runs, so that they can start elsewhere
    without running twice.
  </p>
  <TextField
    label="Seconds that it goes on"
    inputmode="numeric"
    help="Raise it for long runs, or if the head sleeps or restarts. It counts for runs that start from now on."
    bind:value={text}
    data-initial-focus
  />
</TaskDialog>
