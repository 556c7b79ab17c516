<script lang="ts">
  import { onMount } from 'svelte';
  import { deletionWarnings, type Contents } from '$contract/files';
  import { plural, toProblem, type Problem } from '$contract/common';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Notice from '../../ui/Notice.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import ContentsSummary from './ContentsSummary.svelte';
  import { showChanges } from './file-changes';
  import type { FolderView } from './folder-view.svelte';

  const { view, paths, onclose }: { view: FolderView; paths: string[]; onclose: () => void } = $props();
  let contents = $state.raw<Contents | Problem | null>(null);
  const counted = $derived(contents && 'files' in contents ? contents : null);
  onMount(async () => void (contents = await api.measurePaths({ cluster: view.cluster, paths }).catch(toProblem)));

  async function remove(): Promise<void> {
    // A toast, since the dialog may have been closed by then.
    await api
      .deletePaths({ cluster: view.cluster, paths })
      .then((changes) => showChanges(view, 'Deleted', changes), toasts.report);
  }
</script>

<TaskDialog
  title="Delete {plural(paths.length, 'item')}?"
  action="Delete for good"
  kind="danger"
  disabled={!counted}
  task={remove}
  {onclose}
>
  <ContentsSummary {paths} {contents} />
  {#each counted ? deletionWarnings(counted) : [] as message (message)}
    <Notice tone="waiting" problem={{ message }} />
  {/each}
</TaskDialog>
