<script lang="ts">
  import { onMount, untrack } from 'svelte';
  import { baseName, childPath, parentPath, type Contents, type Move } from '$contract/files';
  import { inputError, plural, toProblem, type Problem } from '$contract/common';
  import { api } from '../../state/core';
  import Notice from '../../ui/Notice.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import ContentsSummary from './ContentsSummary.svelte';
  import { pathFor, showChanges } from './file-changes';
  import type { FolderView } from './folder-view.svelte';
  import FolderField from './FolderField.svelte';
  import { moveEdits } from './unsaved-edits';

  interface Props {
    view: FolderView;
    paths: string[];
    /** Asks for a name in the same folder, and not for another folder. */
    renames: boolean;
    onclose: () => void;
  }
  const { onclose, ...given }: Props = $props();
  const { view, paths, renames } = untrack(() => given);
  const { cluster } = view;
  const [first = ''] = paths;
  const start = renames ? baseName(first) : parentPath(first);
  const NAMES_SHOWN = 8;

  let typed = $state(start);
  let contents = $state.raw<Contents | Problem | null>(null);
  let refused = $state.raw<{ typed: string; conflicts: string[] } | null>(null);
  let agreed = $state(false);
  const conflicts = $derived(refused?.typed === typed ? refused.conflicts.map(baseName) : []);
  onMount(async () => {
    if (!renames) contents = await api.measurePaths({ cluster, paths }).catch(toProblem);
  });

  async function movesTo(target: string): Promise<Move[]> {
    if (renames) return [{ from: first, to: pathFor(parentPath(first), target) }];
    const path = /^[/~$]/.test(target) ? target : childPath(start, target);
    const folder = await api.listFolder({ cluster, path, typed: true });
    if (folder.file !== undefined) throw inputError(`${target} is a file, not a folder.`);
    return paths.map((from) => ({ from, to: childPath(folder.path, baseName(from)) }));
  }

  async function move(): Promise<boolean> {
    const [target, replace] = [typed, conflicts.length > 0 && agreed];
    const moves = await movesTo(target);
    const outcome = await api.movePaths({ cluster, moves, replace });
    if ('conflicts' in outcome) {
      [refused, agreed] = [{ typed: target, ...outcome }, false];
      return false;
    }
    const done = new Set(outcome.done);
    for (const one of moves) if (done.has(one.from)) moveEdits(cluster, one);
    await showChanges(view, renames ? 'Renamed' : 'Moved', outcome);
    if (renames && done.size > 0) view.select(target);
    return true;
  }
</script>

<TaskDialog
  title={renames ? `Rename ${start}` : `Move ${plural(paths.length, 'item')}`}
  action={renames ? 'Rename' : 'Move'}
  kind={conflicts.length > 0 ? 'danger' : 'primary'}
  disabled={typed.trim() === '' || typed === start || (conflicts.length > 0 && !agreed)}
  task={move}
  {onclose}
>
  {#if renames}
    <TextField
      label="New name"
      bind:value={typed}
      onfocus={(event) => event.currentTarget.select()}
      data-initial-focus
    />
  {:else}
    <ContentsSummary {paths} {contents} />
    <FolderField label="Folder to move to" placeholder="" bind:value={typed} connect={async () => cluster} />
  {/if}
  {#if conflicts.length > 0}
    {const names = $derived(conflicts.slice(0, NAMES_SHOWN).join(', ') + (conflicts.length > NAMES_SHOWN ? ', …' : ''))}
    <Notice tone="waiting" problem={{ message: `Already there, and lost if you replace: ${names}` }} />
    <label class="row"><input type="checkbox" bind:checked={agreed} />Replace {plural(conflicts.length, 'file')}</label>
  {/if}
</TaskDialog>
