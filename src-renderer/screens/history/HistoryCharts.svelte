<script lang="ts">
  import { weeksOf } from '$contract/history';
  import type { Job } from '$contract/jobs';
  import type { Range } from './timeline-layout';
  import Timeline from './Timeline.svelte';
  import WeekBars from './WeekBars.svelte';

  interface Props {
    jobs: Job[];
    span: Range;
    hasGpus: boolean;
    /** While a job is open, the charts leave space for its pane. */
    selected: string | undefined;
    onpick: (job: Job) => void;
  }
  const { jobs, span, hasGpus, selected, onpick }: Props = $props();
  const weeks = $derived(weeksOf(jobs, span.from, span.to));
  const seconds = $derived(span.to - span.from);
  let hovered = $state<number | null>(null);
</script>

<div class={['charts', { low: selected !== undefined }]}>
  <!-- Another span ends the zoom. -->
  {#key seconds}<Timeline {jobs} {span} {selected} {onpick} />{/key}
  <div class="weeks column fixed">
    <WeekBars title="Core-hours" {weeks} amount="coreHours" hasAxis={!hasGpus} bind:hovered />
    {#if hasGpus}<WeekBars title="GPU-hours" {weeks} amount="gpuHours" hasAxis bind:hovered />{/if}
  </div>
</div>

<style>
  .charts {
    display: flex;
    flex: none;
    height: clamp(170px, 30vh, 320px);
    border-bottom: 1px solid var(--border);
  }
  .low {
    height: 170px;
  }
  .weeks {
    gap: 10px;
    width: clamp(250px, 30%, 420px);
    padding: 10px var(--gutter) 26px;
    border-left: 1px solid var(--border);
  }
  @media (max-height: 720px) {
    .low {
      display: none;
    }
  }
</style>
