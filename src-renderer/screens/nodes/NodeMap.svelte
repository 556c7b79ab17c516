<script lang="ts">
  import type { Attachment } from 'svelte/attachments';
  import type { ClusterNode } from '$contract/nodes';
  import { plural } from '$contract/common';
  import { canvasScale } from './canvas-scale';
  import { drawTiles } from './draw-tiles';
  import { groupNodes, tileFor, TileGrid } from './map-layout';
  import MapLegend from './MapLegend.svelte';
  import type { Filtered } from './node-filter';
  import { describeState, FIT_WORDS, gaugesOf } from './node-looks';
  import type { NodeView } from './node-view.svelte';
  import NodeTip from './NodeTip.svelte';

  /** `unit` is the word for one CPU. */
  const { nodes, fits, view, unit }: Filtered & { view: NodeView; unit: string } = $props();

  const GUTTER = 20;
  let width = $state(0);
  let hovered = $state.raw<{ node: ClusterNode; x: number; y: number } | null>(null);
  const units = $derived(`${unit}s`);
  const lines = $derived(nodes.reduce((most, node) => Math.max(most, node.gpus.length), 0) + 1);
  const tile = $derived(
    tileFor(nodes.length, lines + Number(nodes.some(({ memory }) => memory && memory.used !== null))),
  );
  const groups = $derived(
    groupNodes(nodes, unit).map((group) => ({
      ...group,
      grid: new TileGrid(tile, group.nodes.length, width - 2 * GUTTER),
    })),
  );
  type Group = (typeof groups)[number];
  const order = $derived(groups.flatMap((group) => group.nodes));
  const current = $derived(order.find(({ name }) => name === view.selection.current));
  const fitOf = (node: ClusterNode) => fits?.get(node);

  function spoken(node: ClusterNode): string {
    const gauges = gaugesOf(node, units).map(({ label, text }) => `${label}: ${text}`);
    const fit = fitOf(node);
    return [node.name, describeState(node), ...gauges, ...(fit ? [FIT_WORDS[fit]] : [])].join(', ');
  }

  const drawing =
    (group: Group): Attachment<HTMLCanvasElement> =>
    (canvas) =>
      drawTiles(canvas, group.grid, group.nodes, canvasScale(), {
        measure: view.measure,
        unit: units,
        isFaded: (node) => fitOf(node) === 'when-empty',
      });

  const nodeUnder = (event: MouseEvent, group: Group): ClusterNode | undefined =>
    group.nodes[group.grid.indexAt(event.offsetX, event.offsetY)];

  function hover(event: PointerEvent, group: Group): void {
    const node = nodeUnder(event, group);
    hovered = node ? { node, x: event.clientX, y: event.clientY } : null;
  }

  function open(node: ClusterNode | undefined): void {
    hovered = null;
    if (node) view.selection.only(node.name);
  }

  /** Arrows only move, so that passing over nodes asks the scheduler nothing. */
  function onkeydown(event: KeyboardEvent): void {
    const group = groups.find((one) => current && one.nodes.includes(current));
    const [position, columns] = [current ? (group?.nodes.indexOf(current) ?? 0) : 0, group?.grid.columns ?? 1];
    // A step past the edge of a group lands on the nearest end of the next.
    const rows = (count: number): number =>
      Math.max(-position - 1, Math.min((group?.nodes.length ?? 1) - position, count * columns));
    const step = {
      ArrowLeft: -1,
      ArrowRight: 1,
      ArrowUp: rows(-1),
      ArrowDown: rows(1),
      PageUp: rows(-10),
      PageDown: rows(10),
      Home: -order.length,
      End: order.length,
    }[event.key];
    if (step !== undefined) {
      const index = (current ? order.indexOf(current) : -1) + (current || event.key === 'End' ? step : 1);
      view.selection.current = order[Math.max(0, Math.min(order.length - 1, index))]?.name ?? null;
    } else if (event.key === 'Enter' || event.key === ' ') open(current);
    else if (event.key === 'Escape') view.selection.set([]);
    else return;
    hovered = null;
    event.preventDefault();
  }

  // Again when the pane opens, which must not hide the tile that opened it.
  const reveal: Attachment<HTMLElement> = (ring) => {
    void [view.selection.current, view.selection.keys];
    requestAnimationFrame(() => ring.scrollIntoView({ block: 'nearest' }));
  };
</script>

{#snippet ring(group: Group, node: ClusterNode | undefined, kind: 'hovered' | 'current')}
  {const index = $derived(node ? group.nodes.indexOf(node) : -1)}
  {#if index >= 0}
    {const { x, y } = $derived(group.grid.cornerOf(index))}
    <span
      class={['ring', kind]}
      style:translate="{x}px {y}px"
      style:width="{tile.width}px"
      style:height="{tile.height}px"
      style:border-radius="{tile.isCard ? 8 : tile.width / 8}px"
      {@attach kind === 'current' && reveal}
    ></span>
  {/if}
{/snippet}

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  class="map"
  role="application"
  tabindex="0"
  aria-label="Map of the nodes. Arrows move, and Enter opens a node."
  bind:clientWidth={width}
  {onkeydown}
  onscroll={() => (hovered = null)}
>
  {#each width > 0 ? groups : [] as group (group.key)}
    <figure>
      <figcaption class="clip small">
        <strong>{group.title}</strong>
        {#if group.nodes.length > 1}<span class="soft">{plural(group.nodes.length, 'node')}</span>{/if}
      </figcaption>
      <div class="tiles">
        <canvas
          aria-hidden="true"
          style:width="{group.grid.width}px"
          style:height="{group.grid.height}px"
          onpointermove={(event) => hover(event, group)}
          onpointerleave={() => (hovered = null)}
          onclick={(event) => open(nodeUnder(event, group))}
          {@attach drawing(group)}
        ></canvas>
        {@render ring(group, hovered?.node, 'hovered')}
        {@render ring(group, current, 'current')}
      </div>
    </figure>
  {/each}
</div>
<MapLegend {nodes} isOfCards={tile.isCard} hasRequest={fits !== null} {units} bind:measure={view.measure}>
  {current && spoken(current)}
</MapLegend>
{#if hovered}<NodeTip {...hovered} fit={fitOf(hovered.node)} unit={units} />{/if}

<style>
  .map {
    display: flex;
    flex: 1;
    flex-wrap: wrap;
    align-content: flex-start;
    gap: 16px 22px;
    min-height: 0;
    padding: 14px var(--gutter) 18px;
    /* A scroll bar that came and went would change the layout that called for it. */
    overflow: hidden scroll;
    outline-offset: -2px;
    scroll-padding: 30px;
  }
  .map:has(.current) {
    outline: none;
  }
  figure {
    max-width: 100%;
  }
  figcaption {
    margin-bottom: 6px;
  }
  strong {
    margin-right: 4px;
  }
  .tiles {
    position: relative;
  }
  canvas {
    display: block;
    cursor: pointer;
  }
  .ring {
    position: absolute;
    top: 0;
    left: 0;
    box-shadow: 0 0 0 1.5px var(--text-soft);
    pointer-events: none;
  }
  .current {
    box-shadow: 0 0 0 2px var(--text);
  }
  .map:focus-visible .current {
    box-shadow:
      0 0 0 1px var(--surface),
      0 0 0 3px var(--accent-text);
  }
</style>
