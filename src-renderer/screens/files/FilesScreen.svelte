<script lang="ts">
  import ChartLine from '@lucide/svelte/icons/chart-line';
  import Download from '@lucide/svelte/icons/download';
  import FilePlus from '@lucide/svelte/icons/file-plus';
  import FolderInput from '@lucide/svelte/icons/folder-input';
  import FolderUp from '@lucide/svelte/icons/folder-up';
  import Pencil from '@lucide/svelte/icons/pencil';
  import Trash2 from '@lucide/svelte/icons/trash-2';
  import Upload from '@lucide/svelte/icons/upload';
  import { untrack } from 'svelte';
  import type { CallInput } from '$contract/api/calls';
  import { baseName } from '$contract/files';
  import { plural } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { picker } from '../../state/file-picker.svelte';
  import { opened as telemetry } from '../../state/opened-telemetry.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import { transfers } from '../../state/transfers.svelte';
  import Button from '../../ui/Button.svelte';
  import DetailPane from '../../ui/DetailPane.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import Notice from '../../ui/Notice.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import DeleteFilesDialog from './DeleteFilesDialog.svelte';
  import FileBrowser from './FileBrowser.svelte';
  import FileEditor from './FileEditor.svelte';
  import { FolderView } from './folder-view.svelte';
  import { lastFolders } from './last-folders';
  import MoveDialog from './MoveDialog.svelte';
  import NewFileDialog from './NewFileDialog.svelte';
  import TransferList from './TransferList.svelte';
  import { unsavedEdits } from './unsaved-edits';

  type Request = CallInput<'startTransfer'>;
  type Change = 'create' | 'rename' | 'move' | 'delete';
  const { cluster }: { cluster: ClusterView } = $props();

  const id = untrack(() => cluster.id);
  const view = new FolderView(id);
  let starting = $state<string | null>(null);
  let asking = $state.raw<{ request: Request; conflicts: string[]; conflictCount: number } | null>(null);
  let changing = $state.raw<{ change: Change; paths: string[] } | null>(null);
  const online = $derived(cluster.link.state === 'online');
  /** An unsaved file that was opened from the notice, wherever it is or was. */
  let resumed = $state<string[]>([]);
  const selectedFile = $derived(
    view.selected.length === 1 ? view.selected.filter(({ kind }) => kind === 'file').map(({ path }) => path) : [],
  );
  const opened = $derived(selectedFile.length > 0 ? selectedFile : resumed);
  const unsaved = $derived(
    [...unsavedEdits.values()].filter((edit) => edit.cluster === id && !opened.includes(edit.path)),
  );
  const endedUploads = $derived(
    transfers.on(id).filter(({ direction, state }) => direction === 'upload' && state !== 'running').length,
  );

  $effect(() => {
    // Listed again when the link comes back, and after each upload.
    void [online, endedUploads];
    const last = lastFolders.get(id);
    untrack(() => void view.open(last ?? '~', last === undefined));
  });
  $effect(() => {
    if (view.folder) lastFolders.set(id, view.folder.path);
  });

  function show(paths: string[]): void {
    view.selection.set([]);
    resumed = paths;
  }

  function allows(change: Change): boolean {
    const { length } = view.selected;
    return online && (change === 'create' ? !!view.folder : change === 'rename' ? length === 1 : length > 0);
  }

  function begin(change: Change): void {
    if (!allows(change)) return;
    resumed = [];
    changing = { change, paths: view.selected.map(({ path }) => path) };
  }

  function onkeydown({ key, metaKey, target }: KeyboardEvent): void {
    if (changing || !(target instanceof Element && target.closest('[role=grid]'))) return;
    if (key === 'F2') begin('rename');
    else if (key === 'Delete' || (key === 'Backspace' && metaKey)) begin('delete');
  }

  async function start(request: Request): Promise<void> {
    asking = null;
    const outcome = await api.startTransfer(request).catch(toasts.report);
    if (outcome && 'conflicts' in outcome) asking = { request, ...outcome };
  }

  async function transfer(what: 'files' | 'folder' | 'destination'): Promise<void> {
    const [here = '', selected] = [view.folder?.path, view.selected.map(({ path }) => path)];
    const picked = await picker.pickLocal(what);
    const [first] = picked;
    if (first === undefined) return;
    starting = what;
    if (what === 'destination') await start({ cluster: id, direction: 'download', sources: selected, to: first });
    else await start({ cluster: id, direction: 'upload', sources: picked, to: here });
    starting = null;
  }
</script>

<ScreenHeader {cluster} title="Files" folder={view.folder?.path}>
  <Button
    icon={ChartLine}
    label="Open as telemetry"
    disabled={!online || view.selected.length === 0}
    onclick={() =>
      telemetry
        .openPaths(
          id,
          view.selected.map(({ path }) => path),
        )
        .catch(toasts.report)}
  />
  {#if cluster.ssh}
    <Button
      icon={Upload}
      busy={starting === 'files'}
      disabled={!online || !view.folder}
      onclick={() => transfer('files')}
    >
      Upload files
    </Button>
    <Button
      icon={FolderUp}
      busy={starting === 'folder'}
      disabled={!online || !view.folder}
      onclick={() => transfer('folder')}
    >
      Upload a folder
    </Button>
    <Button
      icon={Download}
      busy={starting === 'destination'}
      disabled={!online || view.selected.length === 0}
      onclick={() => transfer('destination')}
    >
      Download
    </Button>
  {/if}
</ScreenHeader>

{#each unsaved as { path } (path)}
  <Notice banner tone="waiting" problem={{ message: `${path} has changes that are not saved.` }}>
    <Button onclick={() => show([path])}>Show them</Button>
  </Notice>
{/each}
<div class="split" role="presentation" {onkeydown}>
  <FileBrowser {view} hidesLinkProblem>
    {#snippet actions()}
      <Button kind="ghost" icon={Pencil} label="Rename…" disabled={!allows('rename')} onclick={() => begin('rename')} />
      <Button kind="ghost" icon={FolderInput} label="Move…" disabled={!allows('move')} onclick={() => begin('move')} />
      <Button kind="ghost" icon={Trash2} label="Delete…" disabled={!allows('delete')} onclick={() => begin('delete')} />
      <Button
        kind="ghost"
        icon={FilePlus}
        label="New file"
        disabled={!allows('create')}
        onclick={() => begin('create')}
      />
    {/snippet}
  </FileBrowser>
  {#each opened as path (path)}
    {const name = $derived(baseName(path))}
    <DetailPane label="File {name}" tabs={['Text']} onclose={() => show([])}>
      {#snippet heading()}<h2 class="clip">{name}</h2>{/snippet}
      <FileEditor cluster={id} {path} listing={view.folder} onsaved={() => view.refresh()} />
    </DetailPane>
  {/each}
</div>
<TransferList transfers={transfers.on(id)} />

{#each changing ? [changing] : [] as dialog (dialog)}
  {const { change, paths } = dialog}
  {const onclose = () => changing === dialog && (changing = null)}
  {#if change === 'create'}
    <NewFileDialog {view} {onclose} />
  {:else if change === 'delete'}
    <DeleteFilesDialog {view} {paths} {onclose} />
  {:else}
    <MoveDialog {view} {paths} renames={change === 'rename'} {onclose} />
  {/if}
{/each}

{#each asking ? [asking] : [] as { request, conflicts, conflictCount } (request)}
  <Dialog
    title="Replace {plural(conflictCount, 'file')}?"
    width={520}
    onclose={() => (asking = null)}
    onsubmit={() => start({ ...request, existing: 'replace' })}
  >
    <p>{request.direction === 'upload' ? cluster.title : 'This computer'} already has these in {request.to}:</p>
    <pre class="soft">{conflicts.join('\n')}{conflictCount > conflicts.length ? '\n…' : ''}</pre>
    {#snippet buttons()}
      <Button onclick={() => (asking = null)} data-initial-focus>Cancel</Button>
      <Button onclick={() => start({ ...request, existing: 'skip' })}>Skip them</Button>
      <Button kind="danger" type="submit">Replace</Button>
    {/snippet}
  </Dialog>
{/each}

<style>
  p,
  pre {
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
