<script lang="ts">
  import { MODE_WORDS, type PreemptionClass } from '$contract/preemption';
  import { spellSeconds } from '$contract/common';
  import { graphOf, type Box } from './policy-graph';

  const { classes }: { classes: PreemptionClass[] } = $props();

  const SIZE = { width: 196, height: 56, across: 20, down: 52 };
  const NAME_LETTERS = 25;
  const id = $props.id();
  const { boxes, arrows, apart } = $derived(graphOf(classes));
  const rowOf = (depth: number): Box[] => boxes.filter((box) => box.depth === depth);
  const rowWidth = (depth: number): number => rowOf(depth).length * (SIZE.width + SIZE.across);
  const width = $derived(Math.max(0, ...boxes.map(({ depth }) => rowWidth(depth))));
  const height = $derived(Math.max(0, ...boxes.map((box) => topOf(box))) + SIZE.height + 2);
  let focused = $state.raw<Box | null>(null);

  function topOf({ depth }: Box): number {
    return 1 + depth * (SIZE.height + SIZE.down);
  }
  const middleOf = (box: Box): number =>
    (width - rowWidth(box.depth)) / 2 + (rowOf(box.depth).indexOf(box) + 0.5) * (SIZE.width + SIZE.across);

  /** An arrow that skips a row ends off the middle, where it does not hide behind the one from the row above. */
  function pathOf(from: Box, to: Box): string {
    const shift = Math.min(3, to.depth - from.depth - 1) * 28;
    const [x1, y1, x2, y2] = [middleOf(from) + shift, topOf(from) + SIZE.height, middleOf(to) + shift, topOf(to) - 2];
    return `M${x1} ${y1}C${x1} ${y1 + 28} ${x2} ${y2 - 32} ${x2} ${y2}`;
  }

  function titleOf({ names }: Box): string {
    const all = names.join(', ');
    if (all.length <= NAME_LETTERS) return all;
    const first = names[0] ?? '';
    return `${first.length > 18 ? `${first.slice(0, 17)}…` : first}${names.length > 1 ? ` +${names.length - 1}` : ''}`;
  }

  function fateOf({ sample: { mode, graceSeconds } }: Box): string {
    if (mode === null || mode === 'off' || mode === 'suspend') return mode ? MODE_WORDS[mode] : 'unknown';
    return `${MODE_WORDS[mode]}, ${graceSeconds ? `${spellSeconds(graceSeconds)} of grace` : 'no grace'}`;
  }
  const words = $derived(arrows.map(([from, to]) => `${from.names.join(', ')} over ${to.names.join(', ')}`).join('; '));
</script>

{#if boxes.length > 0}
  <svg viewBox="0 0 {width} {height}" style:max-width="{width}px" role="img" aria-label="Who preempts whom: {words}">
    <marker {id} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="6" markerHeight="6" orient="auto">
      <path d="M0 0L8 4L0 8z" />
    </marker>
    {#each arrows as [from, to], index (index)}
      <path
        class={['arrow', { faint: focused && focused !== from && focused !== to }]}
        d={pathOf(from, to)}
        marker-end="url(#{id})"
      />
    {/each}
    {#each boxes as box (box)}
      <g
        role="presentation"
        class={{ exposed: box.sample.preemptible }}
        transform="translate({middleOf(box)} {topOf(box)})"
        onpointerenter={() => (focused = box)}
        onpointerleave={() => (focused = null)}
      >
        <title>{box.names.join(', ')}</title>
        <rect x={-SIZE.width / 2} width={SIZE.width} height={SIZE.height} rx="8" />
        <text y="23" class="name small">{titleOf(box)}</text>
        <text class="small" y="42">{fateOf(box)}</text>
      </g>
    {/each}
  </svg>
  <p class="soft small">
    An arrow points from jobs that may preempt to those that give way.
    {#if apart.length > 0}Not involved: {apart.join(', ')}.{/if}
  </p>
{/if}

<style>
  svg {
    align-self: center;
    width: 100%;
  }
  p {
    text-align: center;
  }
  marker path {
    fill: var(--text-soft);
  }
  .arrow {
    fill: none;
    stroke: var(--text-soft);
    stroke-width: 1.3;
  }
  .faint {
    opacity: 0.15;
  }
  rect {
    fill: var(--surface-sunken);
    stroke: var(--border-strong);
  }
  .exposed rect {
    stroke: var(--fill-odd);
    stroke-width: 1.5;
  }
  text {
    fill: var(--text-soft);
    text-anchor: middle;
  }
  .name {
    fill: var(--text);
    font-size: 13px;
    font-weight: 600;
  }
</style>
