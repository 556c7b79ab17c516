<script lang="ts">
  import { api } from '../../state/core';
  import { interactive } from '../../state/interactive.svelte';
  import { preferences } from '../../state/preferences.svelte';
  import { numberIn } from '../../ui/format';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  const { cluster, job, onclose }: { cluster: string; job: string; onclose: () => void } = $props();

  let port = $state('');
  let localPort = $state('');

  async function forward(): Promise<boolean> {
    const ports = { port: numberIn(port), localPort: localPort.trim() ? numberIn(localPort) : undefined };
    const opened = await interactive.withSession((signsInAgain) =>
      api.forwardPort({ cluster, job, ...ports, signsInAgain }),
    );
    if (opened) preferences.go({ cluster, screen: 'interactive' });
    return opened !== null;
  }
</script>

<TaskDialog title="Forward a port of job {job}" action="Forward" task={forward} {onclose}>
  <div class="pair">
    <TextField
      label="Port in the job"
      inputmode="numeric"
      placeholder="such as 6006"
      bind:value={port}
      data-initial-focus
    />
    <TextField
      label="Port on this computer"
      inputmode="numeric"
      placeholder="The same, if it is free"
      bind:value={localPort}
    />
  </div>
  <p class="soft">It listens on 127.0.0.1 only, until the job ends or Jobdeck closes.</p>
</TaskDialog>
