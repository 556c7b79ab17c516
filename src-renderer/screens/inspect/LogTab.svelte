<script lang="ts">
  import ArrowDownToLine from '@lucide/svelte/icons/arrow-down-to-line';
  import ChevronsDown from '@lucide/svelte/icons/chevrons-down';
  import ChevronsUp from '@lucide/svelte/icons/chevrons-up';
  import FileText from '@lucide/svelte/icons/file-text';
  import Search from '@lucide/svelte/icons/search';
  import { tick } from 'svelte';
  import type { Subject } from '$contract/api/call';
  import type { LogChunk, LogMatch, LogStream } from '$contract/jobs';
  import { formatBytes, isLinkProblem, toProblem, type Problem } from '$contract/common';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import CopyButton from '../../ui/CopyButton.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { displaySpans } from './log-text';
  import LogSearch from './LogSearch.svelte';

  interface Props {
    subject: Subject;
    stream: LogStream;
    /** Whether more can still be written. */
    live: boolean;
    started: boolean;
    failed: boolean;
  }
  const { subject, stream, live, started, failed }: Props = $props();

  const KEPT_CHARACTERS = 300_000;
  const PAGE_BYTES = 256 * 1024;
  const PAUSES_MS = { busy: 1000, quiet: 4000 };
  let log = $state.raw<(LogChunk & { isCut: boolean }) | null>(null);
  let problem = $state.raw<Problem | null>(null);
  let view = $state<HTMLElement>();
  let height = $state(0);
  let atEnd = $state(true);
  const isLive = $derived(live);
  /** An earlier part that is shown in place of the end. */
  let page = $state.raw<LogChunk | null>(null);
  let wasCutShort = $state(false);
  let searching = $state(false);
  let search = $state<{ text: string; matches: LogMatch[] | null }>({ text: '', matches: null });
  const spans = $derived(displaySpans((page ?? log)?.text ?? ''));
  const shownFrom = $derived(page?.start ?? (log?.isCut ? Math.max(0, log.end - new Blob([log.text]).size) : 0));

  async function showPage(from: number, bytes: number, scrollsTo: 'top' | 'bottom'): Promise<void> {
    page = (await api.readLog({ subject, stream, from, bytes }).catch(toasts.report)) ?? page;
    await tick();
    if (view) view.scrollTop = scrollsTo === 'top' ? 0 : view.scrollHeight;
  }

  function goToEnd(): void {
    [page, atEnd] = [null, true];
  }

  /** Gives whether there was anything new. */
  async function readOn(signal: AbortSignal): Promise<boolean> {
    // A log that grows faster than it can be read is joined again at its end.
    const from = log?.exists && log.size - log.end < KEPT_CHARACTERS ? log.end : undefined;
    const chunk = await api.readLog({ subject, stream, from });
    if (signal.aborted) return false;
    wasCutShort ||= chunk.size < (log?.size ?? 0);
    const before = chunk.start === from ? log : null;
    const whole = (before?.text ?? '') + chunk.text;
    const isCut = (before?.isCut ?? chunk.start > 0) || whole.length > KEPT_CHARACTERS;
    log = { ...chunk, text: whole.slice(-KEPT_CHARACTERS), isCut };
    problem = null;
    return chunk.text !== '';
  }

  $effect(() => {
    const follows = isLive;
    let pause = PAUSES_MS.busy;
    return repeat(async (signal) => {
      const hasGrown = await readOn(signal).catch((error: unknown) => {
        problem = toProblem(error);
        return false;
      });
      pause = hasGrown ? PAUSES_MS.busy : Math.min(pause * 1.2, PAUSES_MS.quiet);
      return follows || isLinkProblem(problem) || (hasGrown && log && log.end < log.size) ? pause : null;
    });
  });

  $effect(() => {
    if (view && height > 0 && atEnd && !page && spans.length > 0) view.scrollTop = view.scrollHeight;
  });

  /** Only scrolling up leaves the end. A pane that shrinks does not, nor the pixel by which the browser rounds. */
  let topAtEnd = 0;
  function onscroll({
    currentTarget: { scrollHeight, scrollTop, clientHeight },
  }: {
    currentTarget: HTMLElement;
  }): void {
    if (scrollHeight - scrollTop - clientHeight < 24) [atEnd, topAtEnd] = [true, scrollTop];
    else if (scrollTop < topAtEnd - 2) atEnd = false;
  }
</script>

{#if problem}<Notice banner {problem} />{/if}
{#if wasCutShort}<Notice
    banner
    tone="waiting"
    problem={{ message: 'The log was cut short or replaced while it was open.' }}
  />{/if}
{#if spans.length > 0}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
  <pre
    bind:this={view}
    role="log"
    aria-live="off"
    aria-label={stream}
    tabindex="0"
    bind:clientHeight={height}
    {onscroll}>{#each spans as { text, colour, isBold }, index (index)}<span
        style:color={colour && `var(${colour})`}
        style:font-weight={isBold ? 700 : null}>{text}</span
      >{/each}</pre>
{:else if log?.exists}
  <EmptyState
    icon={FileText}
    title={stream === 'stdout' ? 'No output' : 'No errors'}
    text={live
      ? 'Lines appear here as they are written.'
      : failed && stream === 'stdout'
        ? 'It failed before it printed anything. The Errors tab may say why.'
        : 'The file is empty.'}
  />
{:else if log && !started}
  <EmptyState
    icon={FileText}
    title={live ? 'Not started yet' : 'It never started'}
    text={live ? 'The log appears here when it starts.' : 'So there is no log.'}
  />
{:else if log && !problem}
  <EmptyState icon={FileText} title="No log file" text="{log.path || 'It'} does not exist{live ? ' yet' : ''}." />
{:else if !problem}
  <EmptyState title="Reading the log…" />
{/if}
{#if log?.exists}
  <footer class="row soft fixed">
    <span class="clip" title={log.path}>{log.path}</span>
    <CopyButton text={log.path} label="Copy the path" />
    <span class="grow"></span>
    <span class="fixed">
      {page ? `${formatBytes(page.start)} into ` : log.isCut ? 'The end of ' : ''}{formatBytes(log.size)}{live &&
      atEnd &&
      !page
        ? ' · following'
        : ''}
    </span>
    <Button kind="ghost" icon={Search} label="Search the whole log" onclick={() => (searching = true)} />
    {#if shownFrom > 0}
      <Button
        kind="ghost"
        icon={ChevronsUp}
        label="Earlier lines"
        onclick={() => showPage(Math.max(0, shownFrom - PAGE_BYTES), Math.min(shownFrom, PAGE_BYTES), 'bottom')}
      />
    {/if}
    {#if page && page.end < log.size}
      <Button
        kind="ghost"
        icon={ChevronsDown}
        label="Later lines"
        onclick={() => showPage(page?.end ?? 0, PAGE_BYTES, 'top')}
      />
    {/if}
    {#if !atEnd || page}<Button kind="ghost" icon={ArrowDownToLine} label="Go to the end" onclick={goToEnd} />{/if}
  </footer>
{/if}
{#if searching}
  <LogSearch
    {subject}
    {stream}
    bind:search
    onpick={(offset) => showPage(offset, PAGE_BYTES, 'top')}
    onclose={() => (searching = false)}
  />
{/if}

<style>
  pre {
    flex: 1;
    min-height: 0;
    padding: 10px var(--gutter);
    overflow: auto;
    background: var(--surface-sunken);
    outline-offset: -2px;
  }
  footer {
    --control-height: 24px;
    gap: 2px;
    padding: 1px var(--gutter);
    border-top: 1px solid var(--border);
    font-size: 11.5px;
  }
</style>
