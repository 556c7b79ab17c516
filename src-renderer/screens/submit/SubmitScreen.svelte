<script lang="ts">
  import { untrack } from 'svelte';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import ScreenHeader from '../shell/ScreenHeader.svelte';
  import { newDraft } from './draft';
  import SweepForm from './SweepForm.svelte';
  import type { SweepDraft } from '$contract/preferences';

  const { cluster }: { cluster: ClusterView } = $props();
  const clusterId = untrack(() => cluster.id);
  let initial = $state.raw<SweepDraft | null>(null);
  let confirming = $state(false);

  void api
    .getSweepDraft({ cluster: clusterId })
    .catch(toasts.report)
    .then((saved) => (initial = saved ?? newDraft()));

  function startOver(): void {
    initial = newDraft();
    api.saveSweepDraft({ cluster: clusterId, draft: initial }).catch(toasts.report);
  }
</script>

<ScreenHeader {cluster} title="Submit">
  <Button kind="ghost" onclick={() => (confirming = true)}>Start over</Button>
</ScreenHeader>
{#key initial}
  {#if initial}<SweepForm {cluster} {initial} />{/if}
{/key}

{#if confirming}
  <Confirm
    title="Clear the form?"
    confirmLabel="Clear it"
    keepLabel="Keep it"
    onconfirm={startOver}
    onclose={() => (confirming = false)}
  >
    <p>The script, the parameters and the resources in it are lost. Submitted sweeps are not affected.</p>
  </Confirm>
{/if}
