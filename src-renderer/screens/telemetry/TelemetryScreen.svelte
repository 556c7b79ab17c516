<script lang="ts">
  import FileChartLine from '@lucide/svelte/icons/file-chart-line';
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import Plus from '@lucide/svelte/icons/plus';
  import X from '@lucide/svelte/icons/x';
  import { LOCAL_CLUSTER } from '$contract/clusters';
  import { baseName } from '$contract/files';
  import { toProblem, type Problem } from '$contract/common';
  import type { TelemetryFile } from '$contract/telemetry';
  import { clusters } from '../../state/clusters.svelte';
  import { picker } from '../../state/file-picker.svelte';
  import { opened } from '../../state/opened-telemetry.svelte';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';
  import Select from '../../ui/Select.svelte';
  import DatasetView from '../dataset/DatasetView.svelte';
  import TelemetryView from '../metrics/TelemetryView.svelte';
  import ColumnNamesDialog from './ColumnNamesDialog.svelte';
  import { pathOfDropped } from './dropped-paths';
  import TelemetryStart from './TelemetryStart.svelte';

  let where = $state(LOCAL_CLUSTER);
  let typed = $state('');
  let problem = $state.raw<Problem | null>(null);
  let naming = $state.raw<{ index: number; file: TelemetryFile } | null>(null);
  let isDraggedOver = $state(false);
  let copying = $state<string | null>(null);
  const subject = $derived(
    opened.dataset ? baseName(opened.dataset.folder) : opened.sources.map(({ label }) => label).join(', '),
  );

  async function open(cluster: string, paths: string[] | Promise<string[]>, overlay = false): Promise<void> {
    try {
      await opened.openPaths(cluster, await paths, overlay);
      [problem, typed] = [null, ''];
    } catch (error) {
      problem = toProblem(error);
    }
    copying = null;
  }

  function choose(what: 'files' | 'folder', overlay = false): void {
    const title = `Choose ${what === 'files' ? 'files' : 'a folder'} on ${clusters.find(where)?.title ?? ''}`;
    void open(
      where,
      where === LOCAL_CLUSTER ? picker.pickLocal(what) : picker.pick({ cluster: where, what, title }),
      overlay,
    );
  }

  function ondragover(event: DragEvent): void {
    isDraggedOver = event.dataTransfer?.types.includes('Files') ?? false;
    if (isDraggedOver) event.preventDefault();
  }

  function ondrop(event: DragEvent): void {
    if (!isDraggedOver) return;
    event.preventDefault();
    isDraggedOver = false;
    const paths = [...(event.dataTransfer?.files ?? [])].map((file) =>
      pathOfDropped(file, (share) => (copying = `Reading ${file.name}… ${Math.floor(share * 100)} %`)),
    );
    void open(LOCAL_CLUSTER, Promise.all(paths), event.shiftKey);
  }

  function askForNames(index: number): void {
    const file = opened.sources[index]?.source;
    if (file && 'path' in file) naming ??= { index, file };
  }
</script>

<svelte:window {ondragover} {ondrop} ondragleave={({ relatedTarget }) => (isDraggedOver &&= relatedTarget !== null)} />

{#snippet choosers()}
  <Button icon={FileChartLine} onclick={() => choose('files')}>Open files</Button>
  <Button icon={FolderOpen} onclick={() => choose('folder')}>Open a dataset</Button>
{/snippet}

<header class="row title-bar">
  <h1>Telemetry</h1>
  <span class="soft clip" title={subject}>{subject}</span>
  {#if subject}<Button kind="ghost" icon={X} label="Close it" onclick={() => opened.show([])} />{/if}
  <span class="grow"></span>
  {#if clusters.all.length > 1}
    <Select
      aria-label="Where the file is"
      style="flex: none; width: auto; max-width: 160px"
      choices={clusters.all.map(({ id, title }) => ({ value: id, label: title }))}
      bind:value={where}
    />
  {/if}
  <input
    aria-label="Path"
    placeholder="Type a path and press Enter"
    spellcheck="false"
    bind:value={typed}
    onkeydown={({ key }) => key === 'Enter' && typed.trim() && open(where, [typed])}
  />
  {#if subject}<Button icon={FileChartLine} label="Open files" onclick={() => choose('files')} />{/if}
  {#if opened.sources.length > 0}<Button icon={Plus} onclick={() => choose('files', true)}>Overlay</Button>{/if}
</header>
{#if problem}<Notice banner {problem} />{/if}
{#if copying}<p class="band" role="status">{copying}</p>{/if}
<div class={['split', { isDraggedOver }]}>
  {#each opened.dataset ? [opened.dataset] : [] as dataset (dataset)}
    <DatasetView {...dataset} />
  {:else}
    {#if opened.sources.length > 0}
      <!-- A file that is opened again may have grown. -->
      {#key opened.sources}<TelemetryView sources={opened.sources} onunnamed={askForNames} />{/key}
    {:else}
      <TelemetryStart onopen={(cluster, path) => open(cluster, [path])}>{@render choosers()}</TelemetryStart>
    {/if}
  {/each}
</div>
{#each naming ? [naming] : [] as { index, file } (file)}
  <ColumnNamesDialog {file} onnamed={(named) => opened.nameColumns(index, named)} onclose={() => (naming = null)} />
{/each}

<style>
  header input {
    flex: 0 3 280px;
    min-width: 140px;
  }
  .isDraggedOver {
    outline: 2px dashed var(--accent-text);
    outline-offset: -6px;
  }
</style>
