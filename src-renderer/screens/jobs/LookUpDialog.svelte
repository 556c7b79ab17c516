<script lang="ts">
  import { untrack } from 'svelte';
  import { choicesOf } from '../../ui/choices';
  import SelectField from '../../ui/SelectField.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import type { JobView } from './job-view.svelte';

  const { view, onclose }: { view: JobView; onclose: () => void } = $props();

  const SPANS = {
    '': 'Not at all',
    86400: 'Of the last day',
    604800: 'Of the last week',
    2592000: 'Of the last 30 days',
  };
  let terms = $state(untrack(() => ({ ...view.terms })));
</script>

<TaskDialog title="Look up jobs" action="Look up" task={() => view.lookUp({ ...terms })} {onclose}>
  <p>The fields add up, and each takes several, separated by spaces or commas. Ids reach finished jobs too.</p>
  <TextField
    label="Users"
    placeholder="You, unless ids are given"
    disabled={terms.allUsers}
    bind:value={terms.users}
    data-initial-focus
  />
  <label class="row"><input type="checkbox" bind:checked={terms.allUsers} />Everyone</label>
  <SelectField label="Their finished jobs" choices={choicesOf(SPANS)} bind:value={terms.since} />
  <TextField label="Job ids" bind:value={terms.ids} />
  <TextField label="Array ids" bind:value={terms.arrayIds} />
</TaskDialog>
