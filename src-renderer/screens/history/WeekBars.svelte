<script lang="ts">
  import { formatHours, type Week } from '$contract/history';
  import { formatDay } from './dates';

  interface Props {
    title: string;
    weeks: Week[];
    amount: 'coreHours' | 'gpuHours';
    /** Whether the weeks are named below it. */
    hasAxis: boolean;
    /** The start of the week under the pointer. */
    hovered: number | null;
  }
  let { title, weeks, amount, hasAxis, hovered = $bindable() }: Props = $props();

  /** So many weeks have space for a figure and a date each. */
  const MAX_LABELLED_WEEKS = 6;
  const most = $derived(Math.max(...weeks.map((week) => week[amount])) || 1);
  const total = $derived(weeks.reduce((sum, week) => sum + week[amount], 0));
  const pointed = $derived(weeks.find(({ start }) => start === hovered));
  const isLabelled = $derived(weeks.length <= MAX_LABELLED_WEEKS);
  const namedEvery = $derived(isLabelled ? 1 : Math.ceil(weeks.length / 4));
</script>

<figure aria-label="{title} by week" class={{ isLabelled }}>
  <figcaption class="row">
    <strong>{title}</strong>
    <span class="soft grow clip">{pointed ? `week of ${formatDay(pointed.start)}` : 'by week'}</span>
    <strong>{formatHours(pointed?.[amount] ?? total)}</strong>
  </figcaption>
  <ul onpointerleave={() => (hovered = null)}>
    {#each weeks as week, index (week.start)}
      <li
        aria-label="Week of {formatDay(week.start)}: {formatHours(week[amount])}"
        class={{ pointed: week === pointed }}
        onpointerenter={() => (hovered = week.start)}
      >
        {#if week[amount] > 0}
          <span class={['bar', amount]} style:height="{(week[amount] / most) * 100}%">
            {#if isLabelled}<span class="figure soft">{formatHours(week[amount])}</span>{/if}
          </span>
        {/if}
        {#if hasAxis && index % namedEvery === Math.floor(namedEvery / 2)}<span class="date soft">
            {formatDay(week.start)}
          </span>{/if}
      </li>
    {/each}
  </ul>
</figure>

<style>
  figure {
    display: flex;
    flex: 1;
    flex-direction: column;
    gap: 4px;
    min-height: 0;
    font-size: 12px;
    font-variant-numeric: tabular-nums;
  }
  strong {
    font-size: 13px;
  }
  ul {
    display: flex;
    flex: 1;
    min-height: 0;
    box-shadow: 0 1px var(--border-strong);
  }
  li {
    position: relative;
    display: flex;
    flex: 1;
    align-items: flex-end;
    justify-content: center;
    min-width: 0;
  }
  .isLabelled li {
    padding-top: 15px;
  }
  .pointed {
    background: var(--surface-hover);
  }
  .bar {
    position: relative;
    width: 72%;
    max-width: 48px;
    min-height: 1px;
    border-radius: 2px 2px 0 0;
    background: var(--accent);
  }
  .gpuHours {
    background: var(--fill-odd);
  }
  .figure,
  .date {
    position: absolute;
    left: 50%;
    font-size: 11px;
    white-space: nowrap;
    translate: -50%;
  }
  .figure {
    bottom: 100%;
  }
  .date {
    top: calc(100% + 5px);
  }
</style>
