<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { ClusterNode } from '$contract/nodes';
  import { capitalise } from '../../ui/format';
  import Segmented from '../../ui/Segmented.svelte';
  import { canvasScale } from './canvas-scale';
  import { drawSwatch, type Swatch } from './draw-tiles';
  import { amountOf, CONDITION_LOOKS, FIT_WORDS, type Measure } from './node-looks';

  interface Props {
    nodes: ClusterNode[];
    /** Cards show every resource, so there is none to choose. */
    isOfCards: boolean;
    hasRequest: boolean;
    units: string;
    measure: Measure;
    /** The node that the keyboard is on, in words. */
    children: Snippet;
  }
  let { nodes, isOfCards, hasRequest, units, measure = $bindable(), children }: Props = $props();

  const SIZE = 12;
  const present = $derived(new Set(nodes.map(({ condition }) => condition)));
  const entries: (Swatch & { label: string; isFaded?: boolean })[] = $derived([
    { label: 'Free', condition: 'up', share: 0 },
    ...(isOfCards ? [] : [{ label: 'Partly used', condition: 'up', share: 0.5 } as const]),
    { label: isOfCards ? 'In use' : 'Full', condition: 'up', share: 1 },
    ...(hasRequest ? [{ label: FIT_WORDS['when-empty'], condition: 'up', share: 1, isFaded: true } as const] : []),
    ...(Object.keys(CONDITION_LOOKS) as Swatch['condition'][])
      .filter((condition) => condition !== 'up' && present.has(condition))
      .map((condition) => ({ label: CONDITION_LOOKS[condition].label, condition, share: 0 })),
  ]);
  const measures = $derived(
    (
      [
        { value: 'fullest', label: 'Fullest' },
        { value: 'cpus', label: capitalise(units) },
        { value: 'memory', label: 'Memory' },
        { value: 'gpus', label: 'GPUs' },
      ] as const
    ).filter(({ value }) => value === 'fullest' || value === measure || nodes.some((node) => amountOf(node, value))),
  );
</script>

<div class="row legend fixed small">
  <ul class="row" aria-label="Legend">
    {#each entries as { label, isFaded = false, ...swatch } (label)}
      <li class="row">
        <canvas
          aria-hidden="true"
          style:width="{SIZE}px"
          {@attach (canvas) => drawSwatch(canvas, SIZE, canvasScale(), swatch, isFaded)}
        ></canvas>
        {label}
      </li>
    {/each}
  </ul>
  <p class="clip grow right" aria-live="polite">{@render children()}</p>
  {#if !isOfCards}<Segmented label="Fill the tiles by" options={measures} bind:value={measure} />{/if}
</div>

<style>
  .legend {
    gap: 16px;
    min-height: 40px;
    padding: 4px var(--gutter);
    border-top: 1px solid var(--border);
    color: var(--text-soft);
  }
  ul {
    flex-wrap: wrap;
    gap: 0 14px;
  }
  li {
    gap: 5px;
  }
</style>
