<script lang="ts">
  import { untrack } from 'svelte';
  import type { TextFile } from '$contract/files';
  import { toProblem, type Problem } from '$contract/common';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';
  import ScriptEditor from '../../ui/ScriptEditor.svelte';
  import { editKey, unsavedEdits as edits } from './unsaved-edits';

  interface Props {
    cluster: string;
    path: string;
    file: TextFile;
    onsaved: () => void;
  }
  const { cluster, path, file, onsaved }: Props = $props();

  const key = untrack(() => editKey(cluster, path));
  let saved = $state.raw(untrack(() => file));
  let problem = $state.raw<Problem | null>(null);
  let busy = $state(false);
  // The editor knows one kind of line end, so the file's own is put back on saving.
  const lineEnds = $derived([...new Set(saved.text.match(/\r\n?|\n/g))]);
  const savedText = $derived(saved.text.replace(/\r\n?/g, '\n'));
  const readOnlyReason = $derived(
    saved.readOnlyReason ??
      (lineEnds.length > 1 ? 'It mixes kinds of line ends, which saving here would change.' : null),
  );
  const edit = $derived(edits.get(key));

  function onEdit(text: string): void {
    if (text === savedText) edits.delete(key);
    else edits.set(key, { cluster, path, file: saved, text });
  }

  async function attempt(work: () => Promise<void>): Promise<void> {
    busy = true;
    problem = await work().then(() => null, toProblem);
    busy = false;
  }

  async function save(overwrites: boolean): Promise<void> {
    if (!edit) return;
    const text = edit.text.replaceAll('\n', lineEnds[0] ?? '\n');
    const stamp = await api.writeFile({ cluster, path, text, stamp: overwrites ? null : saved.stamp });
    // Whatever was typed meanwhile now builds on what was just saved.
    const typed = edits.get(key)?.text ?? savedText;
    saved = { ...saved, text, stamp };
    edits.delete(key);
    onEdit(typed);
    onsaved();
  }

  async function reload(): Promise<void> {
    edits.delete(key);
    saved = await api.readFile({ cluster, path });
  }

  function saveOnShortcut(event: KeyboardEvent): void {
    if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    if (!busy) void attempt(() => save(false));
  }
</script>

<svelte:window onkeydown={saveOnShortcut} />

{#if problem?.field === 'stamp'}
  <Notice banner tone="waiting" {problem}>
    <Button onclick={() => attempt(() => save(true))}>Overwrite it</Button>
  </Notice>
{:else if problem}
  <Notice banner {problem} />
{/if}
{#if readOnlyReason}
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
