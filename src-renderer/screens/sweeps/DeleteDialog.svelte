<script lang="ts">
  import { untrack } from 'svelte';
  import type { Sweep } from '$contract/sweeps';
  import { formatBytes, plural } from '$contract/common';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';

  const { sweep, onclose }: { sweep: Sweep; onclose: () => void } = $props();

  const { id, cluster } = untrack(() => sweep);
  let keepFolder = $state(false);
  const size = api.measureSweep({ sweep: id }).then(
    (bytes) => (bytes === null ? 'It is gone already.' : `It holds ${formatBytes(bytes)}.`),
    () => 'Its size cannot be read now.',
  );

  async function remove(): Promise<void> {
    await api.deleteSweep({ sweep: id, keepFolder });
    preferences.go({ cluster, screen: 'sweeps' });
  }
</script>

<TaskDialog
  title="Delete {sweep.name}?"
  action={keepFolder ? 'Forget the sweep' : 'Delete the sweep'}
  kind="danger"
  task={remove}
  {onclose}
>
  <p class="wrap">
    Its {plural(sweep.runs.length, 'run')} and their results leave this computer{keepFolder
      ? ', and this folder stays'
      : ', and this folder is deleted for good'}.
    {#await size then words}{words}{/await}
  </p>
  <p class="code soft wrap">{sweep.directory}</p>
  <label class="row">
    <input type="checkbox" bind:checked={keepFolder} />Keep the folder, so that it can be adopted again
  </label>
</TaskDialog>
