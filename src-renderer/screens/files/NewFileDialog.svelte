<script lang="ts">
  import { api } from '../../state/core';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import { pathFor } from './file-changes';
  import type { FolderView } from './folder-view.svelte';

  const { view, onclose }: { view: FolderView; onclose: () => void } = $props();
  let name = $state('');

  async function create(): Promise<void> {
    await api.makeFile({ cluster: view.cluster, path: pathFor(view.folder?.path ?? '', name.trim()) });
    await view.refresh();
    view.select(name.trim());
  }
</script>

<TaskDialog title="New file" action="Create" disabled={name.trim() === ''} task={create} {onclose}>
  <TextField label="Name of the file" bind:value={name} data-initial-focus />
</TaskDialog>
