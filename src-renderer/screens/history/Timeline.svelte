<script lang="ts">
  import { isRequeued } from '$contract/history';
  import type { Job } from '$contract/jobs';
  import { plural } from '$contract/common';
  import { preferences } from '../../state/preferences.svelte';
  import { formatSpan } from '../../ui/format';
  import StateBadge from '../../ui/StateBadge.svelte';
  import { within } from '../metrics/time-axis';
  import ZoomButtons from '../metrics/ZoomButtons.svelte';
  import { formatMoment, ticksBetween } from './dates';
  import { drawBars } from './timeline-drawing';
  import { barAt, barsOf, layOut, OUTCOMES, rangeOf, toneOf, type PlacedBar, type Range } from './timeline-layout';

  interface Props {
    jobs: Job[];
    span: Range;
    selected: string | undefined;
    onpick: (job: Job) => void;
  }
  const { jobs, span, selected, onpick }: Props = $props();

  const LEAST_DRAG = 6;
  const TICK_WIDTH = 76;
  let canvas: HTMLCanvasElement;
  let width = $state(0);
  let height = $state(0);
  let zoom = $state.raw<Range | null>(null);
  let pointer = $state.raw<{ x: number; y: number } | null>(null);
  let pressedAt = $state<number | null>(null);

  const bars = $derived(barsOf(jobs));
  const whole = $derived(rangeOf(bars, span));
  const range = $derived(zoom ?? whole);
  const layout = $derived(layOut(width > 0 ? bars : [], range, width, height));
  const ticks = $derived(ticksBetween(range.from, range.to, Math.max(2, width / TICK_WIDTH)));
  const tones = $derived(new Set(bars.map(({ attempt }) => toneOf(attempt.state))));
  const hasUnknown = $derived(bars.some(({ attempt }) => attempt.state === 'unknown'));
  const drag = $derived(
    pointer && pressedAt !== null && Math.abs(pointer.x - pressedAt) >= LEAST_DRAG
      ? { left: Math.min(pointer.x, pressedAt), right: Math.max(pointer.x, pressedAt) }
      : null,
  );
  const hovered = $derived(pointer && !drag ? barAt(layout, pointer.x, pointer.y) : null);
  const marked = $derived(selected === undefined ? [] : layout.bars.filter(({ job }) => job.id === selected));

  $effect(() => {
    void preferences.isDark;
    drawBars(canvas, layout, width, height);
  });

  function zoomTo({ from, to }: Range): void {
    const kept = within({ from: from - whole.from, to: to - whole.from }, whole.to - whole.from);
    zoom = kept && { from: whole.from + kept.from, to: whole.from + kept.to };
  }

  function follow({ offsetX, offsetY }: PointerEvent): void {
    pointer = { x: Math.max(0, Math.min(width, offsetX)), y: offsetY };
  }

  function press(event: PointerEvent): void {
    if (event.button !== 0) return;
    canvas.setPointerCapture(event.pointerId);
    follow(event);
    pressedAt = event.offsetX;
  }

  function release(): void {
    const timeAt = (x: number): number => range.from + (x / width) * (range.to - range.from);
    if (drag) zoom = { from: timeAt(drag.left), to: Math.max(timeAt(drag.right), timeAt(drag.left) + 5) };
    else if (hovered && pressedAt !== null) onpick(hovered.job);
    pressedAt = null;
  }

  function attemptInWords({ job, attempt }: PlacedBar): string {
    const later = job.earlierAttempts.length - job.earlierAttempts.indexOf(attempt);
    const number = attempt === job ? job.attempts : job.attempts - later + Number(job.startedAt === null);
    return job.attempts > 1 ? `, attempt ${number} of ${job.attempts}` : '';
  }
</script>

{#snippet outline({ x, y, width: length }: PlacedBar)}
  <span
    class="outline"
    style:left="{x}px"
    style:top="{y}px"
    style:width="{length}px"
    style:height="{layout.barHeight}px"
  ></span>
{/snippet}

<figure class="column" aria-label="Timeline">
  <figcaption class="row small">
    <strong>Timeline</strong>
    <ZoomButtons span={range} isZoomed={zoom !== null} onzoom={zoomTo} />
    {#if zoom}
      <button type="button" class="link" onclick={() => (zoom = null)}>Whole time</button>
    {:else}
      <span class="soft clip">Drag to zoom</span>
    {/if}
    <ul class="row soft">
      {#each OUTCOMES.filter(([tone]) => tones.has(tone)) as [tone, label] (tone)}
        <li class="row fixed">
          <span class="swatch" style:background="var(--fill-{tone})"></span>
          {label}{tone === 'quiet' && hasUnknown ? ' or unknown' : ''}
        </li>
      {/each}
    </ul>
  </figcaption>
  <div
    class="plot tabular"
    role="img"
    aria-label="{plural(layout.bars.length, 'attempt')} from {formatMoment(range.from)} to {formatMoment(range.to)}"
    bind:clientWidth={width}
    bind:clientHeight={height}
  >
    {#each ticks as { at, label }, index (index)}
      <span class="tick soft" style:left="{((at - range.from) / (range.to - range.from)) * 100}%">
        <span>{label}</span>
      </span>
    {/each}
    <canvas
      bind:this={canvas}
      style:cursor={hovered ? 'pointer' : 'crosshair'}
      onpointerdown={press}
      onpointermove={follow}
      onpointerup={release}
      onpointerleave={() => (pointer = pressedAt = null)}
    ></canvas>
    {#each marked as bar (bar)}{@render outline(bar)}{/each}
    {#if drag}<span class="drag" style:left="{drag.left}px" style:width="{drag.right - drag.left}px"></span>{/if}
    {#if hovered && pointer}
      {@render outline(hovered)}
      <div class={['tip', { flipped: pointer.x > width / 2 }]} style:left="{pointer.x}px" style:top="{pointer.y}px">
        <strong class="clip">{hovered.job.runName ?? hovered.job.name}</strong>
        <span class="soft">Job {hovered.job.id}{attemptInWords(hovered)}</span>
        <StateBadge state={hovered.attempt.state} text={isRequeued(hovered.attempt.state) ? 'Requeued' : undefined} />
        <span>{formatMoment(hovered.attempt.startedAt)}, for {formatSpan(hovered.attempt.elapsedSeconds ?? 0)}</span>
      </div>
    {/if}
  </div>
</figure>

<style>
  figure {
    flex: 1;
    gap: 8px;
    min-width: 0;
    padding: 10px var(--gutter) 26px;
  }
  figcaption {
    --control-height: 20px;
    white-space: nowrap;
  }
  strong {
    font-size: 13px;
  }
  figcaption > .clip {
    flex: 1 1 0;
  }
  @media (max-width: 1180px) {
    figcaption > .clip {
      display: none;
    }
  }
  ul {
    gap: 12px;
    margin-left: auto;
    overflow: hidden;
  }
  li {
    gap: 5px;
  }
  .swatch {
    width: 8px;
    height: 8px;
    border-radius: 2px;
  }
  .plot {
    position: relative;
    flex: 1;
    min-height: 0;
    box-shadow: 0 1px var(--border-strong);
    user-select: none;
  }
  .plot > * {
    position: absolute;
    pointer-events: none;
  }
  .plot > canvas {
    width: 100%;
    height: 100%;
    pointer-events: auto;
    touch-action: none;
  }
  .tick {
    inset-block: 0 -4px;
    border-left: 1px solid var(--border);
  }
  .tick span {
    position: absolute;
    top: 100%;
    font-size: 11px;
    white-space: nowrap;
    translate: -50% 1px;
  }
  .outline {
    border-radius: 1px;
    box-shadow:
      0 0 0 1px var(--surface),
      0 0 0 2.5px var(--text);
  }
  .drag {
    inset-block: 0;
    background: var(--accent);
    opacity: 0.2;
  }
  .tip {
    z-index: 3;
    display: flex;
    flex-direction: column;
    gap: 1px;
    width: max-content;
    max-width: 280px;
    padding: 7px 10px;
    border-radius: var(--radius);
    background: var(--surface-raised);
    box-shadow: var(--shadow);
    font-size: 12px;
    translate: 12px 12px;
  }
  .flipped {
    translate: calc(-100% - 12px) 12px;
  }
</style>
