<script lang="ts">
  import Download from '@lucide/svelte/icons/download';
  import Upload from '@lucide/svelte/icons/upload';
  import X from '@lucide/svelte/icons/x';
  import type { Transfer } from '$contract/files';
  import { formatBytes, plural } from '$contract/common';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';

  const { transfers }: { transfers: Transfer[] } = $props();

  function describe({ state, direction, files, doneBytes, totalBytes, to }: Transfer): string {
    const words = {
      running: `${formatBytes(doneBytes)} of ${formatBytes(totalBytes)}`,
      done: `${direction === 'upload' ? 'Uploaded' : 'Downloaded'} ${plural(files, 'file')} (${formatBytes(totalBytes)}) to ${to}`,
      cancelled: 'Cancelled. The files that had arrived whole are kept.',
      failed: 'Failed',
    };
    return words[state];
  }
</script>

{#if transfers.length > 0}
  <ul class="fixed" aria-label="Transfers">
    {#each transfers as transfer (transfer.id)}
      {const Icon = $derived(transfer.direction === 'upload' ? Upload : Download)}
      {const stop = () => api.stopTransfer({ id: transfer.id }).catch(toasts.report)}
      <li>
        <div class="row">
          <Icon size={15} role="img" aria-label={transfer.direction} />
          <span class="clip label">{transfer.label}</span>
          {#if transfer.state === 'running'}
            <progress
              aria-label="Progress of {transfer.label}"
              max={transfer.totalBytes || 1}
              value={transfer.doneBytes}
            ></progress>
          {/if}
          <span class={['clip', 'grow', transfer.state === 'failed' ? 'failed' : 'soft']} title={describe(transfer)}>
            {describe(transfer)}
          </span>
          {#if transfer.state === 'running'}
            <Button label="Cancel the transfer of {transfer.label}" onclick={stop}>Cancel</Button>
          {:else}
            <Button kind="ghost" icon={X} label="Dismiss" onclick={stop} />
          {/if}
        </div>
        {#if transfer.state === 'failed' && transfer.problem}<Notice problem={transfer.problem} />{/if}
        {#if transfer.skipped.length > 0}
          <details>
            <summary>{plural(transfer.skipped.length, 'item')} left out</summary>
            <pre>{transfer.skipped.slice(0, 200).join('\n')}</pre>
          </details>
        {/if}
      </li>
    {/each}
  </ul>
{/if}

<style>
  ul {
    --control-height: 26px;
    max-height: 150px;
    padding: 4px var(--gutter);
    overflow-y: auto;
    border-top: 1px solid var(--border-strong);
    background: var(--surface-sunken);
  }
  li {
    padding: 2px 0;
  }
  .label {
    max-width: 30%;
    font-weight: 560;
  }
  progress {
    flex: 0 1 240px;
    height: 6px;
    overflow: hidden;
    border-radius: 3px;
    background: var(--border-strong);
    appearance: none;
  }
  progress::-webkit-progress-bar {
    background: none;
  }
  progress::-webkit-progress-value {
    background: var(--fill-running);
  }
  .failed {
    color: var(--bad);
    white-space: normal;
  }
  details {
    margin-left: 23px;
  }
  summary {
    color: var(--waiting);
    cursor: pointer;
  }
</style>
