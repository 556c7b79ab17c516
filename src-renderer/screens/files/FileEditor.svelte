<script lang="ts">
  import { untrack } from 'svelte';
  import type { Folder, TextFile } from '$contract/files';
  import { isLinkProblem, toProblem, type Problem } from '$contract/common';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import ScriptEditor from '../../ui/ScriptEditor.svelte';
  import { editKey, unsavedEdits as edits } from './unsaved-edits';

  interface Props {
    cluster: string;
    path: string;
    /** Each new listing of the folder has the file read again. */
    listing: Folder | null;
    onsaved: () => void;
  }
  const { cluster, path, listing, onsaved }: Props = $props();

  const RETRY_MS = 2000;
  const key = untrack(() => editKey(cluster, path));
  /** The file as last read or written, or why it could not be read. */
  let latest = $state.raw<TextFile | Problem | null>(null);
  let problem = $state.raw<Problem | null>(null);
  let busy = $state(false);
  const edit = $derived(edits.get(key));
  const current = $derived(latest && 'stamp' in latest ? latest : null);
  /** What the text in view builds on. */
  const saved = $derived(edit?.file ?? current);
  const isOutdated = $derived(
    !!edit && (problem?.field === 'stamp' || (!!current && current.stamp !== edit.file.stamp)),
  );
  // The editor knows one kind of line end, so the file's own is put back on saving.
  const lineEnds = $derived([...new Set(saved?.text.match(/\r\n?|\n/g))]);
  const savedText = $derived(saved?.text.replace(/\r\n?/g, '\n') ?? '');
  const readOnlyReason = $derived(
    saved?.readOnlyReason ??
      (lineEnds.length > 1 ? 'It mixes kinds of line ends, which saving here would change.' : null),
  );

  $effect(() => {
    void listing;
    return repeat(async (signal) => {
      const before = latest;
      const read = await api.readFile({ cluster, path }).catch(toProblem);
      const isOffline = 'kind' in read && isLinkProblem(read);
      // A save that came in between knows better.
      if (!signal.aborted && !busy && latest === before && !(isOffline && current)) latest = read;
      return isOffline ? RETRY_MS : null;
    });
  });

  function onEdit(text: string): void {
    if (text === savedText) edits.delete(key);
    else if (saved) edits.set(key, { cluster, path, file: saved, text });
  }

  async function attempt(work: () => Promise<void>): Promise<void> {
    busy = true;
    problem = await work().then(() => null, toProblem);
    busy = false;
  }

  async function save(overwrites: boolean): Promise<void> {
    if (!edit) return;
    const [{ file }, before] = [edit, savedText];
    const text = edit.text.replaceAll('\n', lineEnds[0] ?? '\n');
    const stamp = await api.writeFile({ cluster, path, text, stamp: overwrites ? null : file.stamp });
    // Whatever was typed meanwhile now builds on what was just saved.
    const typed = edits.get(key)?.text ?? before;
    latest = { ...file, text, stamp };
    edits.delete(key);
    onEdit(typed);
    onsaved();
  }

  async function reload(): Promise<void> {
    edits.delete(key);
    latest = await api.readFile({ cluster, path }).catch(toProblem);
  }

  function saveOnShortcut(event: KeyboardEvent): void {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!busy) void attempt(() => save(false));
  }
</script>

<svelte:window onkeydown={saveOnShortcut} />

{#if latest && 'kind' in latest}<Notice banner problem={latest} />{/if}
{#if isOutdated}
  <Notice banner tone="waiting" problem={{ message: `${path} has changed since you opened it.` }}>
    <Button onclick={() => attempt(() => save(true))}>Overwrite it</Button>
  </Notice>
{/if}
{#if problem && problem.field !== 'stamp'}
  <Notice banner {problem} />
{/if}
{#if !saved}
  {#if !latest}<EmptyState title="Reading the file…" />{/if}
{:else if readOnlyReason}
  <Notice banner tone="waiting" problem={{ message: readOnlyReason }} />
  <ScriptEditor label="Text of the file" value={savedText} readonly />
{:else}
  <ScriptEditor label="Text of the file" bind:value={() => edit?.text ?? savedText, onEdit} startsAtEnd={false} />
  <footer class="row fixed">
    <span class="soft grow" role="status">{edit ? 'Not saved' : 'Saved'}</span>
    <Button disabled={busy} onclick={() => attempt(reload)}>{edit ? 'Discard changes' : 'Read again'}</Button>
    <Button kind="primary" {busy} disabled={!edit} onclick={() => attempt(() => save(false))}>Save</Button>
  </footer>
{/if}

<style>
  footer {
    --control-height: 26px;
    padding: 6px var(--gutter);
    border-top: 1px solid var(--border);
  }
</style>
