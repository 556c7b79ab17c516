<script lang="ts">
  import { untrack } from 'svelte';
  import type { SavedSshEntry } from '$contract/interactive';
  import { api } from '../../state/core';
  import CopyButton from '../../ui/CopyButton.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';

  const { job, entry, onclose }: { job: string; entry: SavedSshEntry; onclose: () => void } = $props();

  let missingLine = $state(untrack(() => entry.missingLine));
  const commands = $derived([`ssh ${entry.host}`, `rsync -a ${entry.host}:results .`]);

  async function goOn(): Promise<boolean> {
    if (missingLine !== null) {
      await api.includeSshEntries({});
      missingLine = null;
      return false;
    }
    if (window.jobdeck) await api.openAddress({ url: entry.editorUrl });
    else window.open(entry.editorUrl, '_self');
    return true;
  }
</script>

<TaskDialog
  title="SSH into job {job}"
  width={560}
  action={missingLine ? 'Add the line' : 'Open in VS Code'}
  task={goOn}
  {onclose}
>
  {#if missingLine}
    <p>
      Jobdeck keeps its Host entries in a file of its own. May it add this line at the top of <span class="code">
        {entry.configFile}
      </span>?
    </p>
    <div class="row">
      <span class="code wrap grow">{missingLine}</span><CopyButton text={missingLine} label="Copy the line" />
    </div>
    <p class="soft">Nothing else in that file changes.</p>
  {:else}
    <p>While Jobdeck is open, these go through its connection. So does VS Code, with its extension Remote - SSH.</p>
    {#each commands as command (command)}
      <div class="row">
        <span class="code wrap grow">{command}</span><CopyButton text={command} label="Copy {command}" />
      </div>
    {/each}
  {/if}
</TaskDialog>

<style>
  div {
    padding: 2px 2px 2px 10px;
    border-radius: var(--radius);
    background: var(--surface-sunken);
  }
</style>
