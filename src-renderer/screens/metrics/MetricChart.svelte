<script lang="ts" module>
  /** What the charts of one view share: the time under the pointer, and where a drag began. */
  export interface Cursor {
    at: number | null;
    dragFrom: number | null;
  }
</script>

<script lang="ts">
  import { onDestroy } from 'svelte';
  import { formatMetric, METRICS, type Telemetry } from '$contract/telemetry';
  import { preferences } from '../../state/preferences.svelte';
  import { colourOf } from './line-style';
  import { valueAt, type Panel, type Span } from './lines';
  import { scaled, type Clock } from './time-axis';

  interface Props {
    panel: Panel;
    span: Span;
    clock: Clock | null;
    limit: number | null;
    marks: Telemetry['marks'];
    cursor: Cursor;
    oncursor: (cursor: Cursor) => void;
    /** Null shows everything. */
    onzoom: (span: Span | null) => void;
  }
  const { panel, span, clock, limit, marks, cursor, oncursor, onzoom }: Props = $props();

  const INSET = { left: 66, right: 18 };
  const LEAST_DRAG = 0.01;
  const MOST_VALUES = 8;
  let canvas = $state<HTMLCanvasElement | null>(null);
  let isInSight = $state(false);
  let chart: { destroy(): void } | undefined;
  const width = $derived(span.to - span.from);
  const shareOf = (seconds: number): number => Math.max(0, Math.min(1, (seconds - span.from) / width));
  const values = $derived(
    cursor.at === null
      ? []
      : panel.curves
          .flatMap((curve) => {
            const value = valueAt(curve, cursor.at ?? 0, width / 100);
            return value === null ? [] : { line: curve.line, value };
          })
          .sort((a, b) => b.value - a.value)
          .slice(0, MOST_VALUES),
  );

  // Charts out of sight are drawn when they come into it, which keeps a zoom quick.
  $effect(() => {
    const watcher = new IntersectionObserver((entries) => (isInSight = entries.at(-1)?.isIntersecting ?? false));
    if (canvas) watcher.observe(canvas);
    return () => watcher.disconnect();
  });
  $effect(() => {
    if (isInSight) void draw();
  });
  onDestroy(() => chart?.destroy());

  /** Gives the canvas once it is up to date. */
  export async function draw(): Promise<HTMLCanvasElement | null> {
    const drawing = { panel, span, clock, limit, marks, inset: INSET, theme: preferences.isDark };
    // Loaded late, since the job table does not need it.
    const { drawMetric } = await import('./metric-chart');
    if (canvas) chart = drawMetric(canvas, drawing);
    return canvas;
  }

  type On<Kind> = Kind & { currentTarget: HTMLElement };
  function timeAt({ clientX, currentTarget }: On<MouseEvent>): number {
    const box = currentTarget.getBoundingClientRect();
    return span.from + width * Math.max(0, Math.min(1, (clientX - box.left) / box.width));
  }

  function onpointerdown(event: On<PointerEvent>): void {
    if (event.button !== 0) return;
    event.currentTarget.setPointerCapture(event.pointerId);
    oncursor({ at: timeAt(event), dragFrom: timeAt(event) });
  }

  function onpointerup(event: On<PointerEvent>): void {
    const [from, to] = [cursor.dragFrom, timeAt(event)];
    oncursor({ at: null, dragFrom: null });
    if (from !== null && Math.abs(to - from) > width * LEAST_DRAG)
      onzoom({ from: Math.min(from, to), to: Math.max(from, to) });
  }

  /** The plain wheel is left to scroll the page. A pinch comes as Ctrl and the wheel. */
  function onwheel(event: On<WheelEvent>): void {
    const sideways = event.shiftKey
      ? event.deltaX || event.deltaY
      : Math.abs(event.deltaX) > Math.abs(event.deltaY)
        ? event.deltaX
        : 0;
    const step = (sideways * width) / 800;
    if (event.ctrlKey || event.metaKey) onzoom(scaled(span, Math.exp(event.deltaY / 300), timeAt(event)));
    else if (step !== 0) onzoom({ from: span.from + step, to: span.to + step });
    else return;
    event.preventDefault();
  }
</script>

<figure class="column tabular" aria-label={METRICS[panel.name].label}>
  <figcaption class="row">
    <strong class="fixed">{METRICS[panel.name].label}</strong>
    <span class="soft clip" title={panel.figures}>{panel.figures}</span>
  </figcaption>
  <div class="frame">
    {#if panel.isUnavailable}
      <p class="soft">
        No sample has a value for this.
        {#if panel.name === 'gpuPercent'}A GPU under MIG reports none.{/if}
      </p>
    {:else}
      <canvas bind:this={canvas}></canvas>
      <!-- The arrow keys and the buttons above the charts do the same. -->
      <div
        class="plot"
        role="presentation"
        style:left="{INSET.left}px"
        style:right="{INSET.right}px"
        onpointermove={(event) => oncursor({ ...cursor, at: timeAt(event) })}
        onpointerleave={() => oncursor({ at: null, dragFrom: null })}
        ondblclick={() => onzoom(null)}
        {onpointerdown}
        {onpointerup}
        {onwheel}
      >
        {#if cursor.at !== null}
          {const share = $derived(shareOf(cursor.at ?? 0))}
          {const start = $derived(shareOf(cursor.dragFrom ?? cursor.at ?? 0))}
          <div
            class="cursor"
            style:left="{100 * Math.min(share, start)}%"
            style:width="{100 * Math.abs(share - start)}%"
          ></div>
          {#if values.length > 0 && cursor.dragFrom === null}
            <ul class={{ flipped: share > 0.5 }} style:left="{100 * share}%">
              {#each values as { line, value } (line)}
                <li class="row snug">
                  {#if panel.curves.length > 1}<i class="fixed" style:background={colourOf(line.colour)}></i><span
                      class="soft clip grow"
                    >
                      {line.label}
                    </span>{/if}
                  {formatMetric(panel.name, value)}
                </li>
              {/each}
            </ul>
          {/if}
        {/if}
      </div>
    {/if}
  </div>
</figure>

<style>
  figure {
    gap: 4px;
    min-width: 0;
  }
  figcaption span {
    font-size: 11.5px;
  }
  .frame {
    position: relative;
    display: grid;
    flex: 1;
    place-items: center;
    min-height: 0;
  }
  canvas,
  .plot,
  .cursor,
  ul {
    position: absolute;
    top: 0;
  }
  canvas {
    left: 0;
  }
  .plot {
    bottom: 22px;
    cursor: crosshair;
    user-select: none;
    touch-action: pan-y;
  }
  .cursor {
    bottom: 0;
    border-left: 1px solid var(--text-soft);
    background: rgb(59 130 240 / 18%);
  }
  ul {
    z-index: 1;
    max-width: 240px;
    padding: 2px 7px;
    translate: 8px;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface-raised);
    font-size: 11.5px;
    white-space: nowrap;
    pointer-events: none;
  }
  .flipped {
    translate: calc(-100% - 8px);
  }
  i {
    width: 8px;
    height: 8px;
    border-radius: 50%;
  }
</style>
