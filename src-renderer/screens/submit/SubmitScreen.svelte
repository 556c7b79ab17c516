<script lang="ts">
  import { untrack } from 'svelte';
  import type { SweepDraft } from '$contract/preferences';
  import { plural, RESOURCE_NAMES } from '$contract/common';
  import { changeDrafts } from '../../state/change-drafts.svelte';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import ScreenHeader from '../common/ScreenHeader.svelte';
  import { definitionOf, draftOf, newDraft } from './draft';
  import FormMenus from './FormMenus.svelte';
  import { takeOffer } from './handover';
  import SweepForm from './SweepForm.svelte';

  const { cluster }: { cluster: ClusterView } = $props();
  const clusterId = untrack(() => cluster.id);
  let initial = $state.raw<SweepDraft | null>(null);
  let form = $state<{ current(): SweepDraft }>();
  /** What the form held before it was filled from somewhere. */
  let replaced = $state.raw<{ draft: SweepDraft; origin: string } | null>(null);
  let confirming = $state(false);
  const revision = $derived(changeDrafts.openOn(clusterId));
  const current = (): SweepDraft => form?.current() ?? initial ?? newDraft();
  const save = (draft: SweepDraft) => api.saveSweepDraft({ cluster: clusterId, draft });

  function show(draft: SweepDraft, origin?: string): void {
    replaced = origin === undefined ? null : { draft: current(), origin };
    initial = draft;
    // After the old form's own last save.
    setTimeout(() => void save(draft).catch(toasts.report));
  }

  void api
    .getSweepDraft({ cluster: clusterId })
    .catch(toasts.report)
    .then((saved) => {
      initial = saved ?? newDraft();
      const offer = takeOffer();
      if (offer) show(offer.draft, offer.origin);
    });

  async function convert(): Promise<void> {
    const draft = current();
    const sweep = await api.convertToSweep({ cluster: clusterId, definition: definitionOf(draft, RESOURCE_NAMES) });
    show(draftOf(sweep), `${draft.batch?.fileName ?? 'the script'}, turned into a parameter sweep`);
  }

  function leave(sweep: string): void {
    preferences.go({ cluster: clusterId, screen: 'sweeps', sweep });
    changeDrafts.discard(sweep);
  }
</script>

{#each revision ? [revision] : [] as ongoing (ongoing)}
  {const { sweep, retry } = ongoing.change}
  <ScreenHeader {cluster} title="Change {ongoing.draft.name}">
    <Button onclick={() => leave(sweep)}>Discard the change</Button>
  </ScreenHeader>
  <p class="row band" role="status">
    {retry.length > 0 ? `${plural(retry.length, 'run')} will go again with what you change here, and new` : 'New'}
    values become new runs. Runs that are queued or have ended stay as they are.
  </p>
  <SweepForm
    {cluster}
    initial={ongoing.draft}
    change={ongoing.change}
    save={(draft, change = ongoing.change) => changeDrafts.save(ongoing, { draft, change })}
    onsent={leave}
  />
{:else}
  <ScreenHeader {cluster} title="Submit">
    <FormMenus {cluster} {current} onopen={show} />
    <Button kind="ghost" onclick={() => (confirming = true)}>Start over</Button>
  </ScreenHeader>
  {#each replaced ? [replaced] : [] as { draft, origin } (origin)}
    <p class="row band" role="status">
      <span class="clip">The form was filled from {origin}.</span>
      <button type="button" class="link" onclick={() => show(draft)}>Undo</button>
    </p>
  {/each}
  {#key initial}
    {#if initial}<SweepForm
        bind:this={form}
        {cluster}
        {initial}
        {save}
        onsent={leave}
        onconvert={() => convert().catch(toasts.report)}
      />{/if}
  {/key}
{/each}

{#if confirming}
  <Confirm
    title="Clear the form?"
    confirmLabel="Clear it"
    keepLabel="Keep it"
    onconfirm={() => show(newDraft())}
    onclose={() => (confirming = false)}
  >
    <p>The script, the parameters and the resources in it are lost. Submitted sweeps are not affected.</p>
  </Confirm>
{/if}
