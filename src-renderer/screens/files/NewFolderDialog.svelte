<script lang="ts">
  import { childPath } from '$contract/files';
  import { api } from '../../state/core';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import type { FolderView } from './folder-view.svelte';

  const { view, onclose }: { view: FolderView; onclose: () => void } = $props();
  let name = $state('');

  async function create(): Promise<void> {
    const path = childPath(view.folder?.path ?? '', name.trim());
    await api.makeFolder({ cluster: view.cluster, path });
    void view.open(path);
  }
</script>

<TaskDialog title="New folder" action="Create" disabled={name.trim() === ''} task={create} {onclose}>
  <TextField label="Name of the folder" bind:value={name} data-initial-focus />
</TaskDialog>
