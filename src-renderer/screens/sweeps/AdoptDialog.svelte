<script lang="ts">
  import { baseName } from '$contract/files';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import Button from '../../ui/Button.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import Loaded from '../common/Loaded.svelte';
  import FolderField from '../files/FolderField.svelte';

  const { cluster, onclose }: { cluster: string; onclose: () => void } = $props();
  let folder = $state('');

  async function adopt(): Promise<void> {
    const { id } = await api.adoptSweep({ cluster, folder });
    preferences.go({ cluster, screen: 'sweeps', sweep: id });
  }
</script>

<TaskDialog title="Adopt a sweep" width={540} action="Adopt" disabled={!folder.trim()} task={adopt} {onclose}>
  <p>A sweep's folder holds all there is to know about it, whichever computer it was sent from.</p>
  <Loaded title="Looking in the work folder…" load={() => api.findSweepFolders({ cluster })}>
    {#snippet children(found)}
      <div class="row found">
        {#each found as path (path)}
          <Button onclick={() => (folder = path)}>{baseName(path)}</Button>
        {:else}
          <span class="soft">The work folder has no sweep that this computer does not know.</span>
        {/each}
      </div>
    {/snippet}
  </Loaded>
  <FolderField
    connect={() => api.connect({ cluster }).then(() => cluster)}
    label="Sweep's folder"
    placeholder="The folder that holds sweep.json"
    bind:value={folder}
  />
</TaskDialog>

<style>
  .found {
    flex-wrap: wrap;
    max-height: 180px;
    overflow-y: auto;
  }
</style>
