<script lang="ts">
  import { groupBy } from '$contract/common';
  import { preferences } from '../../state/preferences.svelte';
  import { themeToken } from '../../ui/theme-token';
  import type { Row } from './chart-choices';
  import { isBrushed, type Axis, type Brushes } from './parallel-axes';
  import { rampColour } from './colours';

  interface Props {
    rows: Row[];
    axes: Axis[];
    /** Whether the lowest values of the last axis are drawn on top. */
    isLowestBest: boolean;
    brushes: Brushes;
    svg?: SVGSVGElement | null;
  }
  let { rows, axes, isLowestBest, brushes = $bindable(), svg = $bindable() }: Props = $props();

  const MARGIN = { top: 34, bottom: 14, side: 76 };
  /** The lines of each are one path, so that thousands cost little. */
  const SHADES = 24;
  const LEAST_DRAG = 0.02;
  let [width, height] = $state([0, 0]);
  let dragFrom = 0;

  const colours = $derived({
    theme: preferences.isDark,
    ...{
      text: themeToken('--text'),
      soft: themeToken('--text-soft'),
      faint: themeToken('--border'),
      surface: themeToken('--surface'),
    },
  });
  const span = $derived(Math.max(1, height - MARGIN.top - MARGIN.bottom));
  const across = (index: number): number =>
    MARGIN.side + (index * (width - 2 * MARGIN.side)) / Math.max(1, axes.length - 1);
  const up = (share: number): number => MARGIN.top + (1 - share) * span;
  const fitted = (text: string): string => (text.length > 14 ? `${text.slice(0, 13)}…` : text);

  function lineOf(row: Row): string {
    const heights = axes.map((axis) => axis.heightOf(row));
    return heights
      .map((share, index) =>
        share === null
          ? ''
          : `${(heights[index - 1] ?? null) === null ? 'M' : 'L'}${across(index).toFixed(1)} ${up(share).toFixed(1)}`,
      )
      .join('');
  }

  function shadeOf(row: Row): number {
    const share = axes.at(-1)?.heightOf(row) ?? null;
    if (!isBrushed(row, axes, brushes)) return -2;
    return share === null ? -1 : Math.round((isLowestBest ? 1 - share : share) * SHADES);
  }

  const paths = $derived(
    [...groupBy(rows, shadeOf)]
      .sort(([a], [b]) => a - b)
      .map(([shade, own]) => ({
        shade,
        d: own.map(lineOf).join(''),
        // The ends of the ramp are too dark or too light for one of the themes.
        stroke: shade === -2 ? colours.faint : shade === -1 ? colours.soft : rampColour(0.9 - (0.7 * shade) / SHADES),
      })),
  );

  function drag(event: PointerEvent & { currentTarget: Element }, name: string): void {
    const { currentTarget: target, pointerId, clientY, type } = event;
    const share = 1 - (clientY - (svg?.getBoundingClientRect().top ?? 0) - MARGIN.top) / span;
    if (type === 'pointerdown') target.setPointerCapture(pointerId);
    if (type === 'pointerdown') dragFrom = share;
    if (!target.hasPointerCapture(pointerId)) return;
    const isRange = Math.abs(share - dragFrom) > LEAST_DRAG;
    brushes = { ...brushes, [name]: isRange ? [Math.min(share, dragFrom), Math.max(share, dragFrom)] : undefined };
  }

  /** The arrows move a range of a quarter, and Escape clears it. */
  function onKey(event: KeyboardEvent, name: string): void {
    const step = { ArrowUp: 0.125, ArrowDown: -0.125, Escape: 0 }[event.key];
    if (step === undefined) return;
    event.preventDefault();
    const low = Math.max(0, Math.min(0.75, (brushes[name]?.[0] ?? (step > 0 ? -1 : 1)) + step));
    brushes = { ...brushes, [name]: step === 0 ? undefined : [low, low + 0.25] };
  }
</script>

<figure class="fixed" aria-label="Parallel coordinates" bind:clientWidth={width} bind:clientHeight={height}>
  <svg {width} {height} bind:this={svg}>
    <rect {width} {height} fill={colours.surface} />
    {#each paths as { shade, d, stroke } (shade)}
      <path {d} {stroke} fill="none" stroke-width="1.4" stroke-opacity={shade === -1 ? 0.4 : 0.8} />
    {/each}
    {#each axes as { name, ticks }, index (name)}
      {const x = $derived(across(index))}
      {const brush = $derived(Object.hasOwn(brushes, name) ? brushes[name] : undefined)}
      {const side = $derived(index === axes.length - 1 ? 1 : -1)}
      <line x1={x} x2={x} y1={up(0)} y2={up(1)} stroke={colours.soft} />
      <text {x} y="18" text-anchor="middle" font-size="12" font-weight="bold" fill={colours.text}>{fitted(name)}</text>
      {#each ticks as tick, place (place)}
        {const label = $derived(fitted(tick.label))}
        {const room = $derived(label.length * 6.4 + 4)}
        <rect
          x={side > 0 ? x + 4 : x - 4 - room}
          y={up(tick.height) - 7}
          width={room}
          height="14"
          fill={colours.surface}
          fill-opacity="0.85"
        />
        <text
          x={x + side * 6}
          y={up(tick.height) + 4}
          text-anchor={side > 0 ? 'start' : 'end'}
          font-size="11"
          fill={colours.text}
        >
          {label}
        </text>
      {/each}
      {#if brush}
        <rect
          x={x - 5}
          y={up(brush[1])}
          width="10"
          height={(brush[1] - brush[0]) * span}
          fill={colours.soft}
          fill-opacity="0.3"
          stroke={colours.text}
        />
      {/if}
      <rect
        x={x - 16}
        y={up(1) - 8}
        width="32"
        height={span + 16}
        fill="none"
        role="button"
        tabindex="0"
        aria-label="Filter by {name}"
        onpointerdown={(event) => drag(event, name)}
        onpointermove={(event) => drag(event, name)}
        onkeydown={(event) => onKey(event, name)}
      />
    {/each}
  </svg>
</figure>

<style>
  figure {
    position: relative;
    height: 45%;
    user-select: none;
  }
  svg {
    position: absolute;
  }
  [role='button']:not(:focus-visible) {
    outline: none;
  }
  [role='button'] {
    cursor: ns-resize;
    pointer-events: all;
    touch-action: none;
  }
</style>
