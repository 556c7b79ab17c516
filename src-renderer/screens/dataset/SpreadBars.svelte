<script lang="ts">
  import { SPREAD_EDGES, type Spread } from '$contract/telemetry';
  import { formatDuration, plural } from '$contract/common';
  import { formatCount, formatShare } from './words';

  /** `colour` is a theme token. */
  const { title, spread, colour }: { title: string; spread: Spread; colour: string } = $props();

  function brief(seconds: number): string {
    if (seconds < 3600) return seconds < 60 ? `${seconds} s` : `${seconds / 60} min`;
    return `${seconds / 3600} h`;
  }

  const most = $derived(Math.max(...spread.counts));
  const total = $derived(spread.counts.reduce((sum, count) => sum + count, 0));
  const bars = $derived(
    SPREAD_EDGES.map((edge, index) => {
      const [count, next] = [spread.counts[index] ?? 0, SPREAD_EDGES[index + 1]];
      const range = next === undefined ? `${brief(edge)} or more` : `${brief(edge)} to ${brief(next)}`;
      return { edge, count, words: `${range}: ${plural(count, 'job')}, ${formatShare(count, total)}` };
    }),
  );
  const summary = $derived(
    spread.median === null
      ? 'None of these jobs has one'
      : `median ${formatDuration(spread.median)} · p95 ${formatDuration(spread.p95 ?? 0)}`,
  );
  let hovered = $state<number | null>(null);
</script>

<figure aria-label={title}>
  <figcaption class="row">
    <h2 class="fixed">{title}</h2>
    <span class="soft clip">{bars[hovered ?? -1]?.words ?? summary}</span>
  </figcaption>
  <ul onpointerleave={() => (hovered = null)}>
    {#each bars as { edge, count, words }, index (edge)}
      <li class="hoverable" aria-label={words} onpointerenter={() => (hovered = index)}>
        {#if count > 0}
          <span class="bar" style:height="{(count / most) * 100}%" style:background="var({colour})">
            {#if index === spread.counts.indexOf(most)}<span class="soft peak">{formatCount(count)}</span>{/if}
          </span>
        {/if}
        {#if index % 3 === 1}<span class="soft edge">{brief(edge)}</span>{/if}
      </li>
    {/each}
  </ul>
</figure>

<style>
  ul {
    display: flex;
    flex: 1;
    min-height: 0;
    margin-bottom: 18px;
    box-shadow: 0 1px var(--border-strong);
  }
  li {
    position: relative;
    display: flex;
    flex: 1;
    align-items: flex-end;
    padding: 16px 1px 0;
  }
  .bar {
    position: relative;
    flex: 1;
    min-height: 1px;
    border-radius: 2px 2px 0 0;
  }
  .peak,
  .edge {
    position: absolute;
    font-size: 11px;
    white-space: nowrap;
    translate: -50%;
  }
  .peak {
    bottom: 100%;
    left: 50%;
  }
  .edge {
    top: calc(100% + 5px);
    left: 0;
  }
</style>
