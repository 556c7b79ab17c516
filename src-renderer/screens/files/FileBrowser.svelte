<script lang="ts">
  import ArrowUp from '@lucide/svelte/icons/arrow-up';
  import File from '@lucide/svelte/icons/file';
  import FolderIcon from '@lucide/svelte/icons/folder';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import FolderPlus from '@lucide/svelte/icons/folder-plus';
  import House from '@lucide/svelte/icons/house';
  import Link from '@lucide/svelte/icons/link';
  import RefreshCw from '@lucide/svelte/icons/refresh-cw';
  import SearchX from '@lucide/svelte/icons/search-x';
  import type { Snippet } from 'svelte';
  import { childPath, parentPath, type FileEntry } from '$contract/files';
  import { formatBytes, isLinkProblem } from '$contract/common';
  import Button from '../../ui/Button.svelte';
  import DataTable from '../../ui/DataTable.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatInstant } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { matcher, sortRows, type Column, type Sort } from '../../ui/table';
  import Toolbar from '../../ui/Toolbar.svelte';
  import type { FolderView } from './folder-view.svelte';
  import NewFolderDialog from './NewFolderDialog.svelte';

  interface Props {
    view: FolderView;
    multiple?: boolean;
    /** Set where the screen's header already says why the link is down. */
    hidesLinkProblem?: boolean;
    /** More buttons for the toolbar. */
    actions?: Snippet;
  }
  const { view, multiple = true, hidesLinkProblem = false, actions }: Props = $props();

  const columns: Column<FileEntry>[] = [
    { key: 'name', label: 'Name', width: 180, grow: 1, value: ({ name }) => name },
    { key: 'size', label: 'Size', width: 100, align: 'right', value: ({ size }) => size },
    { key: 'modified', label: 'Modified', width: 190, align: 'right', value: ({ modifiedAt }) => modifiedAt },
  ];
  let sort = $state<Sort>({ key: 'name', descending: false });
  let namingFolder = $state(false);
  const path = $derived(view.folder?.path ?? '');
  let pathField: HTMLElement;
  let typed = $state<string | null>(null);
  const sorted = $derived.by(() => {
    const all = sortRows(view.folder?.entries ?? [], columns, sort);
    // Folders first, and hidden names last, since a home folder is full of them.
    const rank = ({ kind, name }: FileEntry): number => 2 * Number(name.startsWith('.')) + Number(kind !== 'folder');
    return all.sort((a, b) => rank(a) - rank(b));
  });
  const matches = $derived(matcher(view.filter));
  const rows = $derived(matches ? sorted.filter(({ name }) => matches(name)) : sorted);

  // A listing that comes late must not take away what is being typed.
  $effect(() => {
    void path;
    if (document.activeElement !== pathField) typed = null;
  });

  async function goToTyped(event: KeyboardEvent): Promise<void> {
    if (event.key !== 'Enter') return;
    event.preventDefault();
    const wanted = typed ?? path;
    // The field goes back to the folder after a file's path, also if that folder was open already.
    if ((await view.open(wanted, wanted !== path)) && typed === wanted) typed = null;
  }

  function enter({ kind, name }: FileEntry): void {
    if (kind === 'folder') void view.open(childPath(path, name));
  }
</script>

<Toolbar>
  <Button icon={ArrowUp} label="Up one folder" disabled={path.length < 2} onclick={() => view.open(parentPath(path))} />
  <Button icon={House} label="Home folder" onclick={() => view.open('~', true)} />
  <div class="path">
    <input
      class="code"
      aria-label="Path"
      spellcheck="false"
      bind:this={pathField}
      bind:value={() => typed ?? path, (text) => (typed = text)}
      onkeydown={goToTyped}
    />
  </div>
  <SearchBox label="Filter names" bind:value={view.filter} />
  {@render actions?.()}
  <Button
    kind="ghost"
    icon={FolderPlus}
    label="New folder"
    disabled={!view.folder}
    onclick={() => (namingFolder = true)}
  />
  <Button kind="ghost" icon={RefreshCw} label="Refresh" busy={view.loading} onclick={() => view.refresh()} />
</Toolbar>
{#if view.problem && !(hidesLinkProblem && isLinkProblem(view.problem))}<Notice banner problem={view.problem} />{/if}

{#if rows.length > 0}
  <DataTable
    label="Files"
    {rows}
    {columns}
    keyOf={({ name }) => name}
    bind:sort
    selection={view.selection}
    scrollKey={path}
    {multiple}
    onopen={enter}
    onunfold={(entry, inward) => (inward ? enter(entry) : view.open(parentPath(path)))}
  >
    {#snippet cell({ name, kind, isLink, size, modifiedAt }, column)}
      {#if column === 'name'}
        {const Icon = $derived(kind === 'folder' ? FolderIcon : File)}
        <span class={['row', 'icon', kind === 'folder' ? 'folder' : 'soft']}>
          <Icon size={15} role="img" aria-label={kind} />
        </span>
        <span class="clip name" title={name}>{name.replaceAll('\n', '↵')}</span>
        {#if isLink}<span class="row icon soft"><Link size={12} role="img" aria-label="link" /></span>{/if}
      {:else if column === 'size'}
        <span class="soft">{size === null ? '' : formatBytes(size)}</span>
      {:else}
        <span class="soft">{formatInstant(modifiedAt)}</span>
      {/if}
    {/snippet}
  </DataTable>
{:else if sorted.length > 0}
  <EmptyState icon={SearchX} title="No name matches">
    <Button onclick={() => (view.filter = '')}>Show all</Button>
  </EmptyState>
{:else if view.folder}
  <EmptyState icon={FolderOpen} title="This folder is empty" />
{:else if view.problem}
  <EmptyState icon={FolderOpen} title="No folder is open" />
{:else}
  <EmptyState title="Opening the folder…" />
{/if}

{#if namingFolder}<NewFolderDialog {view} onclose={() => (namingFolder = false)} />{/if}

<style>
  .path {
    flex: 1 1 200px;
    min-width: 0;
  }
  .icon {
    flex: none;
  }
  .folder {
    color: var(--accent-text);
  }
  .name {
    font-variant-numeric: normal;
    white-space: pre;
  }
</style>
