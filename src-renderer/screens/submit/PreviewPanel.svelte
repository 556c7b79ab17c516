<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Snippet } from 'svelte';
  import { asTyped, plural } from '$contract/common';
  import { describeCost, type PlanPreview } from '$contract/sweeps';
  import Button from '../../ui/Button.svelte';
  import { describeParameters } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';
  import ScriptEditor from '../../ui/ScriptEditor.svelte';

  interface Props {
    /** Null while the form has a fault, or the cluster is out of reach. */
    preview: PlanPreview | null;
    /** The run to show. */
    run: number;
    /** Takes the place of a missing preview. */
    placeholder: Snippet;
    footer: Snippet;
    /** Whether it plans only some runs of a sweep. */
    isChange: boolean;
  }
  let { preview, run = $bindable(), placeholder, footer, isChange }: Props = $props();

  const shape = $derived.by(() => {
    if (!preview) return '';
    const { factors, runCount } = preview;
    if ((preview.searchRuns ?? 0) > runCount) return `${runCount} at first, and the others chosen from their results`;
    const left = factors.reduce((product, factor) => product * factor, 1) - runCount;
    const grid =
      factors.length > 1 && !isChange ? `${factors.join(' × ')}${left > 0 ? `, less ${left} excluded` : ''}, ` : '';
    if (preview.jobs < runCount) return `${grid}packed into ${plural(preview.jobs, 'job')}`;
    return preview.runCount === 1 ? 'a single job' : `${grid}submitted as ${plural(preview.submissions, 'job array')}`;
  });
</script>

<aside class="column" aria-label="Preview">
  {#if preview}
    {const index = $derived(preview.position)}
    {const last = $derived(preview.runCount - 1)}
    <header>
      <h2>{plural(preview.searchRuns ?? preview.runCount, 'run')}</h2>
      <span class="soft">{shape}</span>
      <span class="soft cost">{describeCost(preview)}</span>
    </header>
    {#if last > 0}
      <div class="row picker tight">
        <Button icon={ChevronLeft} label="Previous run" disabled={index === 0} onclick={() => (run = index - 1)} />
        <input
          type="number"
          aria-label="Run to preview"
          min="0"
          max={last}
          value={index}
          oninput={({ currentTarget }) =>
            (run = Math.max(0, Math.min(last, Math.floor(currentTarget.valueAsNumber) || 0)))}
        />
        <Button icon={ChevronRight} label="Next run" disabled={index === last} onclick={() => (run = index + 1)} />
        <span class="code clip" title={describeParameters(preview.run)}>{describeParameters(preview.run)}</span>
      </div>
    {/if}
    <div class="script column">
      <p class="soft caption">
        {preview.meaning ? 'The script, as it is submitted' : `The exact script of run ${preview.run.index}`}
      </p>
      <ScriptEditor label="Script of the previewed run" value={preview.run.script.trimEnd()} readonly />
      {#if preview.run.options.length > 0}<p class="code soft options wrap">
          {#if preview.jobs < preview.runCount}<span>Its job:&nbsp;</span>{/if}
          {#each preview.run.options as option, position (position)}<span>{`${asTyped(option)} `}</span>{/each}
        </p>{/if}
    </div>
    {#if preview.warnings.length > 0}
      <div class="warnings fixed"><Notice tone="waiting" problem={{ message: preview.warnings.join('\n') }} /></div>
    {/if}
  {:else}
    {@render placeholder()}
  {/if}
  {@render footer()}
</aside>

<style>
  aside {
    flex: 0 0 clamp(320px, 42%, 720px);
    gap: 10px;
    min-width: 0;
    padding: 16px var(--gutter);
    border-left: 1px solid var(--border);
    background: var(--surface-sunken);
  }
  header {
    display: flex;
    flex-wrap: wrap;
    align-items: baseline;
    gap: 0 10px;
  }
  h2 {
    font-size: 20px;
    letter-spacing: -0.01em;
  }
  .cost {
    flex-basis: 100%;
  }
  .picker input {
    flex: none;
    width: 64px;
    text-align: center;
  }
  .picker input::-webkit-inner-spin-button {
    display: none;
  }
  .picker span {
    margin-left: 6px;
  }
  .script {
    flex: 1;
    min-height: 90px;
    overflow: hidden;
    border: 1px solid var(--border);
    border-radius: var(--radius);
    background: var(--surface);
  }
  .caption,
  .options {
    padding: 6px 12px;
    font-size: 12px;
  }
  .caption {
    border-bottom: 1px solid var(--border);
  }
  .options {
    border-top: 1px solid var(--border);
  }
  /* A line would otherwise break after an option's dashes. */
  .options span {
    display: inline-block;
    white-space: pre-wrap;
  }
  .warnings {
    max-height: 30%;
    overflow-y: auto;
  }
</style>
