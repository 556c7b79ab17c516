<script lang="ts">
  import { untrack } from 'svelte';
  import type { PickRequest } from '../../state/file-picker.svelte';
  import Button from '../../ui/Button.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import FileBrowser from './FileBrowser.svelte';
  import { FolderView } from './folder-view.svelte';

  const { cluster, title, what, start, settle }: PickRequest & { settle: (paths: string[]) => void } = $props();

  const view = untrack(() => new FolderView(cluster));
  void view
    .open(
      untrack(() => start ?? '~'),
      true,
    )
    .then((opened) => opened || view.open('~', true));

  const chosen = $derived.by(() => {
    if (what === 'folder') return view.folder && !view.loading ? [view.folder.path] : [];
    return view.selected.filter(({ kind }) => kind === 'file' || what === 'files').map(({ path }) => path);
  });
</script>

<Dialog {title} width={760} onclose={() => settle([])} onsubmit={() => settle(chosen)}>
  <div class="browser column"><FileBrowser {view} multiple={what === 'files'} /></div>
  {#snippet buttons()}
    <Button onclick={() => settle([])}>Close</Button>
    <Button kind="primary" type="submit" disabled={chosen.length === 0}>
      {what === 'folder' ? 'Choose this folder' : 'Choose'}
    </Button>
  {/snippet}
</Dialog>

<style>
  .browser {
    height: min(440px, 100vh - 170px);
    margin: -4px calc(-1 * var(--gutter)) -18px;
  }
</style>
