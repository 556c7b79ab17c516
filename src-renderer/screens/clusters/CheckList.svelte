<script lang="ts">
  import CircleCheck from '@lucide/svelte/icons/circle-check';
  import CircleDashed from '@lucide/svelte/icons/circle-dashed';
  import LoaderCircle from '@lucide/svelte/icons/loader-circle';
  import OctagonX from '@lucide/svelte/icons/octagon-x';
  import TriangleAlert from '@lucide/svelte/icons/triangle-alert';
  import { CHECK_LABELS, CHECK_STEPS, type CheckResult } from '$contract/clusters';
  import Notice from '../../ui/Notice.svelte';

  const { results }: { results: CheckResult[] } = $props();

  const LOOKS = {
    passed: { icon: CircleCheck, tone: 'good' },
    warning: { icon: TriangleAlert, tone: 'waiting' },
    failed: { icon: OctagonX, tone: 'bad' },
    skipped: { icon: CircleDashed, tone: 'quiet' },
    checking: { icon: LoaderCircle, tone: 'quiet' },
    waiting: { icon: CircleDashed, tone: 'quiet' },
  };
  const steps = $derived([...CHECK_STEPS, ...results.slice(CHECK_STEPS.length).map(({ step }) => step)]);
  let list: HTMLElement;

  $effect(() => {
    if (results.length >= 0) list.scrollIntoView({ block: 'nearest' });
  });
</script>

<ul bind:this={list} aria-label="Checks">
  {#each steps as step, index (index)}
    {const result = $derived(results[index])}
    {const outcome = $derived(result?.outcome ?? (index === results.length ? 'checking' : 'waiting'))}
    {const { icon: Icon, tone } = $derived(LOOKS[outcome])}
    <li>
      <div class="row">
        <span class="row" role="img" aria-label={outcome} style:color="var(--{tone})">
          <Icon size={16} class={outcome === 'checking' ? 'spin' : ''} />
        </span>
        <span class="label">{CHECK_LABELS[step]}</span>
        {#if outcome === 'passed'}<span class="soft clip" title={result?.detail}>{result?.detail}</span>{/if}
      </div>
      {#if result?.problem}<Notice problem={result.problem} tone={outcome === 'failed' ? 'bad' : 'waiting'} />{/if}
    </li>
  {/each}
</ul>

<style>
  ul,
  li {
    display: flex;
    flex-direction: column;
    gap: 6px;
  }
  ul {
    padding: 12px;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    scroll-margin: 18px;
  }
  [role='img'],
  .label {
    flex: none;
  }
  .label {
    width: 140px;
    font-weight: 520;
  }
</style>
