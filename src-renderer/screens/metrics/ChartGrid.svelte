<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import type { Snippet } from 'svelte';
  import { formatEnergy, type SeenTelemetry } from '$contract/telemetry';
  import { plural } from '$contract/common';
  import { toasts } from '../../state/toasts.svelte';
  import Menu from '../../ui/Menu.svelte';
  import { saveCanvas, type FigureFormat } from '../../ui/save-figure';
  import { saveCsv, saveFile } from '../../ui/save-file';
  import Segmented from '../../ui/Segmented.svelte';
  import { chartsPicture } from './charts-picture';
  import FigureTable from './FigureTable.svelte';
  import LineKey from './LineKey.svelte';
  import { linesOf, originOf, panelsOf, type Span } from './lines';
  import MetricChart, { type Cursor } from './MetricChart.svelte';
  import type { Recording } from './recording.svelte';
  import { samplesCsv } from './samples-csv';
  import { stampAt, timeLabel, within } from './time-axis';
  import ZoomButtons from './ZoomButtons.svelte';

  interface Props {
    read: { recording: Recording; label: string; whole: SeenTelemetry; inView: SeenTelemetry | null }[];
    /** While a file is still being read, it has curves and no figures. */
    isPartial: boolean;
    /** Null while everything is in view. */
    zoom: Span | null;
    /** Further buttons, and what comes first in the footer. */
    buttons?: Snippet;
    status: Snippet;
  }
  let { read, isPartial, zoom = $bindable(), buttons, status }: Props = $props();

  /** More lines of a kind than this are off at first. */
  const LINES_AT_FIRST = 16;
  const EXPORTED_POINTS = 1_000_000;
  let chosen = $state.raw<string[] | null>(null);
  let cursor = $state.raw<Cursor>({ at: null, dragFrom: null });
  let picked = $state<'charts' | 'figures' | null>(null);
  let axis = $state<'elapsed' | 'clock'>('elapsed');
  const charts: (MetricChart | null)[] = $state([]);

  const all = $derived(linesOf(read));
  const keys = $derived([...new Map(all.map((line) => [line.key, line])).values()]);
  const on = $derived(
    new Set(chosen ?? keys.filter(({ colour }) => read.length > 1 || colour < LINES_AT_FIRST).map(({ key }) => key)),
  );
  const lines = $derived(all.filter(({ key }) => on.has(key)));
  const streams = $derived(read.flatMap(({ whole }) => whole.streams));
  const hasCurves = $derived(
    streams.some(({ metrics }) => Object.values(metrics).some(({ points }) => points?.length)),
  );
  const view = $derived(isPartial ? 'charts' : hasCurves ? (picked ?? 'charts') : 'figures');
  const duration = $derived(all.reduce((end, { offset, stream }) => Math.max(end, offset + stream.durationSeconds), 1));
  const span = $derived(zoom ?? { from: 0, to: duration });
  const panels = $derived(
    panelsOf(
      read.map(({ whole }) => whole),
      lines,
      span,
    ).map((panel) => (isPartial ? { ...panel, figures: '' } : panel)),
  );
  const width = $derived(span.to - span.from);
  const only = $derived(read.length === 1 ? read[0] : undefined);
  const clock = $derived(
    only && originOf(only.whole) > 1e8
      ? { origin: originOf(only.whole), isUtc: 'path' in only.recording.source || 'dataset' in only.recording.source }
      : null,
  );
  const limits = $derived(new Set(read.map(({ whole }) => whole.allocation?.memoryBytesPerNode ?? null)));
  const marks = $derived(only?.whole.marks.map(({ at, label }) => ({ at: at - originOf(only.whole), label })) ?? []);
  const joules = $derived(lines.reduce((sum, { stream }) => sum + (stream.energyJoules ?? 0), 0));
  const nodes = $derived([...new Set(streams.flatMap(({ node }) => node ?? []))]);
  const title = $derived(only?.label ?? `${read.length} recordings`);

  const zoomTo = (wanted: Span | null): unknown => isPartial || (zoom = wanted && within(wanted, duration));

  /** The left and right arrows read the values, as pointing does. */
  function moveCursor(event: KeyboardEvent): void {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    event.preventDefault();
    const at = (cursor.at ?? span.from + width / 2) + (direction * width) / 100;
    cursor = { at: Math.max(span.from, Math.min(span.to, at)), dragFrom: null };
  }

  async function savePicture(format: FigureFormat | 'png'): Promise<void> {
    const canvases = await Promise.all(panels.map((_, index) => charts[index]?.draw() ?? Promise.resolve(null)));
    const drawn = panels.flatMap((panel, index) => (canvases[index] ? { panel, canvas: canvases[index] } : []));
    const made = chartsPicture(
      title,
      keys.filter(({ key }) => on.has(key)),
      drawn,
    );
    if (!made) return;
    if (format !== 'png') return saveCanvas(title, format, made.picture, made.draw);
    made.draw();
    made.picture.toBlob((png) => png && saveFile(`${title}.png`, png, png.type));
  }

  async function saveSamples(): Promise<void> {
    const points = Math.max(2, Math.floor(EXPORTED_POINTS / (streams.length * panels.length)));
    const sources = await Promise.all(
      read.map(async ({ label, recording }) => ({ label, telemetry: await recording.read(points, zoom) })),
    );
    saveCsv(
      `${title}.samples`,
      samplesCsv(sources, zoom, (key) => on.has(key)),
    );
    const shown = linesOf(read.map((one) => ({ ...one, inView: null }))).filter(({ key }) => on.has(key));
    if (
      shown.some(({ stream: { samples, durationSeconds } }) => samples * Math.min(1, width / durationSeconds) > points)
    )
      toasts.say(
        'There are too many samples, so the file has the lowest and highest of each stretch. Zoom in to export them all.',
      );
  }

  const exportItems = $derived([
    ...(['png', 'svg', 'pdf'] as const).map((format) => ({
      label: `Charts as ${format.toUpperCase()}`,
      disabled: view !== 'charts',
      run: () => savePicture(format).catch(toasts.report),
    })),
    { label: 'Samples in view as CSV', disabled: !hasCurves, run: () => saveSamples().catch(toasts.report) },
  ]);
</script>

<div class="row tools fixed small">
  <LineKey {keys} isOn={(key) => on.has(key)} onchange={(now) => (chosen = now)} />
  <div class="row controls">
    {#if hasCurves && !isPartial}
      {#if zoom}
        <button type="button" class="link" onclick={() => zoomTo(null)}>Whole time</button>
      {/if}
      <ZoomButtons {span} isZoomed={zoom !== null} onzoom={zoomTo} />
      {#if clock && view === 'charts'}
        <Segmented
          label="Time axis"
          bind:value={axis}
          options={[
            { value: 'elapsed', label: 'Elapsed' },
            { value: 'clock', label: 'Clock' },
          ]}
        />
      {/if}
      <Segmented
        label="Show as"
        bind:value={() => view, (value) => (picked = value)}
        options={[
          { value: 'charts', label: 'Charts' },
          { value: 'figures', label: 'Figures' },
        ]}
      />
      <Menu label="Export" icon={Download} items={exportItems} />
    {/if}
    {@render buttons?.()}
  </div>
</div>
{#if view === 'figures'}
  <FigureTable {panels} />
{:else}
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
  <div
    class={['charts', { four: panels.length === 4 }]}
    role="group"
    aria-label="Charts"
    tabindex="0"
    onkeydown={moveCursor}
    onblur={() => (cursor = { ...cursor, at: null })}
  >
    {#each panels as panel, index (panel.name)}
      <MetricChart
        bind:this={charts[index]}
        {panel}
        {span}
        clock={axis === 'clock' ? clock : null}
        limit={panel.name === 'rssBytes' && limits.size === 1 ? ([...limits][0] ?? null) : null}
        {marks}
        {cursor}
        oncursor={(now) => (cursor = now)}
        onzoom={zoomTo}
      />
    {/each}
  </div>
{/if}
<footer class="row soft tabular fixed">
  <span class="clip grow">
    {@render status()}
    {isPartial ? 'So far: ' : ''}{plural(
      streams.reduce((sum, { samples }) => sum + samples, 0),
      'sample',
    )}{nodes.length > 0 ? ` on ${nodes.length > 3 ? plural(nodes.length, 'node') : nodes.join(', ')}` : ''}.
    {#if joules > 0 && !isPartial}GPU energy{zoom ? ' in view' : ''}: <strong>{formatEnergy(joules)}</strong>.{/if}
    {#if panels.some(({ name }) => name === 'cpuPercent')}100 % of CPU is one busy core.{/if}
  </span>
  <span class="time">
    {#if cursor.at !== null}
      {timeLabel(cursor.at, width / 300, null)}{clock
        ? ` · ${stampAt(clock, cursor.at).slice(0, width < 300 ? 22 : 19)}`
        : ''}
    {:else if zoom}
      {timeLabel(span.from, width / 30, null)} to {timeLabel(span.to, width / 30, null)}
    {:else if view === 'charts'}
      Drag across a chart to zoom
    {/if}
  </span>
</footer>

<style>
  .tools {
    --control-height: 26px;
    flex-wrap: wrap;
    row-gap: 4px;
    padding: 6px var(--gutter) 6px calc(var(--gutter) - 4px);
  }
  .controls {
    margin-left: auto;
  }
  .controls > .link,
  .time {
    flex: none;
  }
  .charts {
    display: grid;
    flex: 1;
    grid-auto-rows: minmax(168px, 1fr);
    grid-template-columns: repeat(auto-fit, minmax(min(100%, max(400px, var(--least-share, 31%))), 1fr));
    gap: 10px 20px;
    min-height: 0;
    padding: 2px var(--gutter) 4px;
    overflow: hidden auto;
    outline-offset: -2px;
  }
  /* Two by two, since three and one would leave a third of the space empty. */
  .four {
    --least-share: 45%;
  }
  footer {
    padding: 4px var(--gutter);
    border-top: 1px solid var(--border);
    font-size: 11.5px;
  }
  strong {
    color: var(--text);
    font-weight: 560;
  }
</style>
