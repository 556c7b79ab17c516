<script lang="ts">
  import { childPath } from '$contract/files';
  import { toProblem } from '$contract/problem';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import type { FolderView } from './folder-view.svelte';

  const { view, onclose }: { view: FolderView; onclose: () => void } = $props();
  let name = $state('');
  let error = $state<string>();

  async function create(): Promise<void> {
    const path = childPath(view.folder?.path ?? '', name.trim());
    try {
      await api.makeFolder({ cluster: view.cluster, path });
      void view.open(path);
      onclose();
    } catch (cause) {
      error = toProblem(cause).message;
    }
  }
</script>

<Dialog title="New folder" {onclose} onsubmit={create}>
  <TextField label="Name of the folder" bind:value={name} {error} data-initial-focus />
  {#snippet buttons()}
    <Button onclick={onclose}>Close</Button>
    <Button kind="primary" type="submit" disabled={name.trim() === ''}>Create</Button>
  {/snippet}
</Dialog>
