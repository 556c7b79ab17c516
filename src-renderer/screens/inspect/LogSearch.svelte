<script lang="ts">
  import type { Subject } from '$contract/api/call';
  import { MOST_LOG_MATCHES, type LogMatch, type LogStream } from '$contract/jobs';
  import { plural } from '$contract/common';
  import { api } from '../../state/core';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    subject: Subject;
    stream: LogStream;
    /** Kept by the caller, so that the next match is one click away. */
    search: { text: string; matches: LogMatch[] | null };
    onpick: (offset: number) => void;
    onclose: () => void;
  }
  let { subject, stream, search = $bindable(), onpick, onclose }: Props = $props();

  async function find(): Promise<false> {
    search.matches = await api.searchLog({ subject, stream, text: search.text });
    return false;
  }

  function pick(offset: number): void {
    onpick(offset);
    onclose();
  }
</script>

<TaskDialog title="Search the whole log" width={760} action="Search" disabled={!search.text} task={find} {onclose}>
  <TextField
    label="Text"
    help="In any case. It is searched on the cluster."
    bind:value={search.text}
    data-initial-focus
  />
  {#if search.matches}
    <p role="status">
      {search.matches.length === MOST_LOG_MATCHES ? 'The first ' : ''}{plural(search.matches.length, 'line')}
    </p>
    <div>
      {#each search.matches as { offset, line } (offset)}
        <button type="button" class="code clip hoverable" onclick={() => pick(offset)}>{line}</button>
      {/each}
    </div>
  {/if}
</TaskDialog>

<style>
  div {
    max-height: 320px;
    overflow-y: auto;
  }
  button {
    display: block;
    width: 100%;
    text-align: left;
  }
</style>
