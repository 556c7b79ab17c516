<script lang="ts">
  import { untrack } from 'svelte';
  import { USER_NAME } from '$contract/jobs';
  import { preferences } from '../../state/preferences.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import { wordsIn } from './job-view.svelte';

  const { cluster, onclose }: { cluster: string; onclose: () => void } = $props();

  const before = untrack(() => preferences.tableOf(cluster).users);
  let typed = $state(Array.isArray(before) ? before.join(', ') : '');
  const users = $derived(wordsIn(typed));
  const wrong = $derived(users.find((user) => !USER_NAME.test(user)));
</script>

<TaskDialog
  title="Jobs of named users"
  action="Show their jobs"
  disabled={users.length === 0 || wrong !== undefined}
  task={() => Promise.resolve(preferences.setTable(cluster, { users }))}
  {onclose}
>
  <TextField
    label="Users"
    help="Login names, separated by spaces or commas. Add your own to see your jobs among theirs."
    error={wrong && `"${wrong}" is no user name.`}
    bind:value={typed}
    data-initial-focus
  />
</TaskDialog>
