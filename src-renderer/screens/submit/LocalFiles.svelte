<script lang="ts">
  import FilePlus from '@lucide/svelte/icons/file-plus';
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import X from '@lucide/svelte/icons/x';
  import type { SweepDraft } from '$contract/preferences';
  import { toProblem } from '$contract/common';
  import { describeSnapshot } from '$contract/sweeps';
  import { api } from '../../state/core';
  import { picker } from '../../state/file-picker.svelte';
  import Button from '../../ui/Button.svelte';

  let { files = $bindable() }: { files: SweepDraft['files'] } = $props();

  const SKIPPED_SHOWN = 3;
  const size = $derived(files.length > 0 ? api.measureFiles({ files: $state.snapshot(files) }) : null);
  const ownName = (path: string): string => path.split(/[/\\]/).at(-1) ?? '';

  async function add(what: 'files' | 'folder'): Promise<void> {
    const paths = await picker.pickLocal(what);
    for (const path of paths.filter((each) => !files.some((file) => file.path === each))) {
      // The script starts in the first folder, as it would on this computer.
      const isTop = what === 'folder' && !files.some((file) => file.as === '.');
      files.push(isTop ? { path, as: '.' } : { path });
    }
  }
</script>

{#each files as file, index (file)}
  <div class="row file">
    <span class="code clip grow" title={file.path}>{file.path}</span>
    <span class="soft">as</span>
    <input
      class="code"
      aria-label="Path of {ownName(file.path)} in the snapshot"
      title="A dot puts a folder's content at the top"
      placeholder={ownName(file.path)}
      spellcheck="false"
      value={file.as ?? ''}
      onchange={({ currentTarget }) => (file.as = currentTarget.value.trim() || undefined)}
    />
    <Button kind="ghost" icon={X} label="Do not send {ownName(file.path)}" onclick={() => files.splice(index, 1)} />
  </div>
{/each}
<div class="row chips">
  <Button icon={FolderPlus} onclick={() => add('folder')}>Send a local folder</Button>
  <Button icon={FilePlus} onclick={() => add('files')}>Send local files</Button>
  <span role="status">
    {#await size}
      <span class="soft">Measuring…</span>
    {:then measured}
      {#if measured}
        <span class="soft">{describeSnapshot(measured)}</span>
        {#each measured.skipped.slice(0, SKIPPED_SHOWN) as why (why)}<span class="error skipped">
            Left out: {why}
          </span>{/each}
      {/if}
    {:catch error}
      <span class="error">{toProblem(error).message.replace(/^files\S*/, 'One of these')}</span>
    {/await}
  </span>
</div>

<style>
  .file input {
    flex: 0 0 26%;
  }
  .skipped {
    display: block;
  }
</style>
