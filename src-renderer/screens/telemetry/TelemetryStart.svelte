<script lang="ts">
  import FileChartLine from '@lucide/svelte/icons/file-chart-line';
  import type { Snippet } from 'svelte';
  import { LOCAL_CLUSTER } from '$contract/clusters';
  import { baseName, parentPath } from '$contract/files';
  import { clusters } from '../../state/clusters.svelte';
  import { preferences } from '../../state/preferences.svelte';
  import { offeringItself } from '../../ui/actions';

  const { onopen, children }: { onopen: (cluster: string, path: string) => void; children: Snippet } = $props();
  const recent = $derived(preferences.recentTelemetry.filter(({ cluster }) => clusters.find(cluster)));
</script>

<div class="start stack">
  <div class="zone stack">
    <FileChartLine size={28} strokeWidth={1.5} aria-hidden="true" />
    <h2>Drop a telemetry file or a dataset's folder here</h2>
    <p class="soft">
      Logs of <code>nvidia-smi</code> and <code>amd-smi</code>, <code>sh5util</code> extracts, and the MIT Supercloud Dataset,
      of any size, plain or gzipped. To overlay your own jobs or runs, select them in their table and choose Compare usage.
    </p>
    <div class="row">{@render children()}</div>
  </div>
  {#if recent.length > 0}
    <section aria-label="Recent">
      <h2>Recent</h2>
      {#each recent as { cluster, path } (cluster + path)}
        <button type="button" class="row" onclick={() => onopen(cluster, path)} {@attach offeringItself('Recent')}>
          <span class="link fixed">{baseName(path)}</span>
          <span class="soft clip">
            {cluster === LOCAL_CLUSTER ? '' : `${clusters.find(cluster)?.title}: `}{parentPath(path)}
          </span>
        </button>
      {/each}
    </section>
  {/if}
</div>

<style>
  .start {
    gap: 24px;
    width: min(640px, 100%);
    margin: auto;
    padding: var(--gutter);
    overflow-y: auto;
  }
  .zone {
    align-items: center;
    padding: 36px 32px;
    border: 1.5px dashed var(--border-strong);
    border-radius: 12px;
    text-align: center;
  }
  .zone h2 {
    font-size: 15px;
  }
  section button {
    width: 100%;
    height: 26px;
  }
</style>
