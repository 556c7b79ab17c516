<script lang="ts">
  import { api } from '../../state/core';
  import { numberIn } from '../../ui/format';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  const { sweep, onclose }: { sweep: string; onclose: () => void } = $props();

  let runs = $state('20');
</script>

<TaskDialog
  title="Give the search more runs"
  action="Submit"
  task={() => api.extendSearch({ sweep, runs: numberIn(runs) })}
  {onclose}
>
  <TextField label="More runs" help="It goes on from what it has tried." bind:value={runs} data-initial-focus />
</TaskDialog>
