<script lang="ts">
  import Lightbulb from '@lucide/svelte/icons/lightbulb';
  import { untrack, type Snippet } from 'svelte';
  import { findingsIn } from '$contract/telemetry';
  import { isLinkProblem, plural } from '$contract/common';
  import { now } from '../../state/clock';
  import type { Shown } from '../../state/opened-telemetry.svelte';
  import { repeat } from '../../state/repeat';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import { formatAge } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import ChartGrid from './ChartGrid.svelte';
  import type { Span } from './lines';
  import { Load } from './load.svelte';
  import LoadingBar from './LoadingBar.svelte';
  import NoCurves from './NoCurves.svelte';
  import { Recording } from './recording.svelte';

  interface Props {
    /** Several are overlaid. */
    sources: Shown[];
    buttons?: Snippet;
    /** A file has no header, or the names given to its columns do not fit. */
    onunnamed?: (index: number) => void;
  }
  const { sources, buttons, onunnamed }: Props = $props();

  const PAUSE_MS = 2000;
  /** Lets a turning wheel come to rest. */
  const ZOOM_SETTLE_MS = 15;
  const MOST_REMARKS = 3;
  const load = new Load();
  let zoom = $state.raw<Span | null>(null);
  let attempt = $state(0);
  // By their text, since the screens make new objects for the same sources at every poll.
  const wanted = $derived(JSON.stringify(sources.map(({ label, source }) => ({ label, source }))));
  const recordings = $derived(
    (JSON.parse(wanted) as Shown[]).map(({ label, source }) => new Recording(label, source, load)),
  );
  const isLive = $derived(sources.some(({ live }) => live));
  const points = $derived(recordings.length > 4 ? 400 : 1200);
  const read = $derived(
    recordings.flatMap((recording) => {
      const { label, inView } = recording;
      const whole = recording.whole ?? recording.soFar;
      return whole ? { recording, label, whole, inView } : [];
    }),
  );
  const isPartial = $derived(recordings.some(({ soFar }) => soFar));
  const named = (label: string, text: string): string => (recordings.length > 1 ? `${label}: ${text}` : text);
  const failed = $derived(recordings.filter(({ problem, whole }) => problem && !(whole && isLinkProblem(problem))));
  const staleSince = $derived(read.find(({ recording }) => recording.problem)?.whole.readAt);
  const findings = $derived(
    read.flatMap(({ label, whole }) =>
      findingsIn(whole).map((finding) => ({ ...finding, summary: named(label, finding.summary) })),
    ),
  );
  const skipped = $derived(read.reduce((sum, { whole }) => sum + whole.skippedRows, 0));
  const notes = $derived([
    ...(skipped > 0 ? [`Skipped ${plural(skipped, 'row')} that could not be read.`] : []),
    ...new Set(
      read.flatMap(({ label, whole }) => (whole.streams.length > 0 ? whole.notes : named(label, 'No samples.'))),
    ),
  ]);

  $effect(() => {
    void recordings;
    zoom = null;
    return () => load.cancel();
  });

  $effect(() => {
    const [all, follows] = [recordings, isLive, attempt];
    let isFirst = true;
    return repeat(async (signal) => {
      for (const recording of all.filter((one) => isFirst || follows || one.isMoving)) {
        if (signal.aborted) break;
        await recording.refresh(points);
        if (zoom) await recording.zoom(points, zoom);
        if (recording.problem?.field === 'columns') onunnamed?.(all.indexOf(recording));
      }
      isFirst = false;
      // Each source costs the cluster a command.
      return follows || all.some((one) => one.isMoving) ? PAUSE_MS * Math.ceil(all.length / 2) : null;
    });
  });

  $effect(() => {
    const span = zoom;
    const timer = setTimeout(() => untrack(() => recordings.map((one) => one.zoom(points, span))), ZOOM_SETTLE_MS);
    return () => clearTimeout(timer);
  });
</script>

<LoadingBar {load} />
{#each failed.slice(0, MOST_REMARKS) as { label, problem }, index (index)}
  {const isUnnamed = $derived(problem?.field === 'columns')}
  <Notice
    banner
    tone={isUnnamed ? 'waiting' : 'bad'}
    problem={{ ...(!isUnnamed && problem), message: named(label, problem?.message ?? '') }}
  >
    <Button onclick={() => (attempt += 1)}>{isUnnamed ? 'Name the columns' : 'Try again'}</Button>
  </Notice>
{/each}
{#if read.some(({ whole }) => whole.streams.length > 0)}
  {#if findings.length + notes.length > 0 && !isPartial}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex -->
    <section class="fixed" aria-label="Findings" tabindex="0">
      {#each findings as { summary, evidence }, index (index)}
        <p class="finding">
          <Lightbulb size={14} aria-hidden="true" /><span><strong>{summary}</strong> {evidence}</span>
        </p>
      {/each}
      {#if notes.length > 0}<p class="soft small">{notes.join(' ')}</p>{/if}
    </section>
  {/if}
  {#key wanted}
    <ChartGrid {read} {isPartial} bind:zoom {buttons}>
      {#snippet status()}
        {#if staleSince !== undefined}<strong class="stale">
            Out of date: last seen {formatAge(now() - staleSince)}.
          </strong>{/if}
      {/snippet}
    </ChartGrid>
  {/key}
{:else if read[0] && read.length + failed.length >= recordings.length}
  <NoCurves
    source={read[0].recording.source}
    telemetry={read[0].whole}
    live={isLive}
    onrecording={() => (attempt += 1)}
  />
{:else if failed.length < recordings.length}
  <EmptyState title="Reading the samples…" />
{/if}

<style>
  section {
    max-height: 22%;
    overflow-y: auto;
    border-bottom: 1px solid var(--border);
    outline-offset: -2px;
  }
  p {
    padding: 4px var(--gutter);
  }
  .finding {
    display: flex;
    gap: 8px;
    background: var(--waiting-surface);
  }
  .finding > :global(svg) {
    margin-top: 2px;
    color: var(--waiting);
  }
  .stale {
    color: var(--waiting);
  }
</style>
