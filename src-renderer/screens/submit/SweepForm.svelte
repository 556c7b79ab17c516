<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import PencilLine from '@lucide/svelte/icons/pencil-line';
  import Send from '@lucide/svelte/icons/send';
  import { untrack } from 'svelte';
  import type { Site } from '$contract/clusters';
  import type { SweepDraft } from '$contract/preferences';
  import { formatBytes, newToken, plural, RESOURCE_NAMES, toProblem, type Problem } from '$contract/common';
  import { describeUnfinished, type Change, type PlanPreview, type Sweep } from '$contract/sweeps';
  import { autosave } from '../../state/autosave.svelte';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api, onEvent } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import BatchFields from './BatchFields.svelte';
  import ChangedFiles from './ChangedFiles.svelte';
  import { definitionOf, repeatedName } from './draft';
  import PreviewPanel from './PreviewPanel.svelte';
  import RetryResources from './RetryResources.svelte';
  import SweepFields from './SweepFields.svelte';

  interface Props {
    cluster: ClusterView;
    initial: SweepDraft;
    /** With it, the form changes a sweep that was submitted. */
    change?: Change;
    /** Turns the batch script in the form into a parameter sweep. */
    onconvert?: () => void;
    save: (draft: SweepDraft, change?: Change) => Promise<unknown>;
    onsent: (sweep: string) => void;
  }
  const { cluster, initial, change: given, save, onsent, onconvert }: Props = $props();

  const clusterId = untrack(() => cluster.id);
  let draft = $state(untrack(() => initial));
  let site = $state.raw<Site | null>(null);
  let run = $state(0);
  /** The core's answer, and the definition that it was for. */
  let answer = $state.raw<{ source: string; preview: PlanPreview | null; problem: Problem | null } | null>(null);
  let refusal = $state.raw<Problem | null>(null);
  let lastPreview = $state.raw<PlanPreview | null>(null);
  let submitting = $state<'all' | 'trial' | null>(null);
  let upload = $state<string | null>(null);
  let overrides = $state(untrack(() => ({ ...given?.overrides })));
  let freshFiles = $state<boolean | null>(untrack(() => (given?.freshFiles ? true : null)));
  /** Null while that is being found out. */
  let haveFilesChanged = $state<boolean | null>(false);
  let unfinished = $state.raw<Sweep | null>(null);
  let token = newToken();

  const online = $derived(cluster.link.state === 'online');
  const offered = $derived(cluster.detected?.capabilities.resources ?? RESOURCE_NAMES);
  const source = $derived(JSON.stringify(definitionOf(draft, offered)));
  const filledOverrides = $derived(
    Object.fromEntries(Object.entries(overrides).flatMap(([name, text]) => (text.trim() ? [[name, text.trim()]] : []))),
  );
  const change = $derived(given && { ...given, overrides: filledOverrides, freshFiles: freshFiles ?? false });
  const hasFiles = $derived(haveFilesChanged === false || (haveFilesChanged === true && freshFiles !== null));
  const problem = $derived(repeatedName(draft) ?? answer?.problem ?? null);
  const preview = $derived(problem || !online ? null : (answer?.preview ?? null));
  const sentRuns = $derived(preview && (preview.searchRuns ?? preview.runCount) - (preview.heldRuns ?? 0));

  const isReady = $derived(preview !== null && answer?.source === source && submitting === null && hasFiles);

  export const current = (): SweepDraft => $state.snapshot(draft);
  const saveForm = untrack(() => save);
  autosave(
    () => [current(), change] as const,
    (form) => saveForm(...form),
  );

  $effect(() =>
    onEvent('snapshot', ({ token: of, size, doneBytes }) => {
      if (of === token)
        upload =
          doneBytes < size.bytes ? `Sending files: ${formatBytes(doneBytes)} of ${formatBytes(size.bytes)}` : null;
    }),
  );

  $effect(() => {
    const files = $state.snapshot(draft.files);
    if (!given) return undefined;
    haveFilesChanged = null;
    return repeat(async (signal) => {
      const found = await api.haveFilesChanged({ sweep: given.sweep, files }).catch(() => true);
      if (!signal.aborted) haveFilesChanged = found;
      return null;
    });
  });

  $effect(() => {
    // A failure shows through the preview, which needs the same facts.
    if (online)
      api.describeSite({ cluster: clusterId }).then(
        (described) => (site = described.site),
        () => undefined,
      );
  });

  $effect(() => {
    const [asked, index, changing] = [source, run, change];
    unfinished = null;
    if (!online) return undefined;
    // After a try, the same form keeps its token, so that it cannot be queued twice. A changed one is another sweep.
    if (untrack(() => refusal && asked !== answer?.source)) {
      token = newToken();
      refusal = null;
    }
    return repeat(async (signal) => {
      const outcome = await api
        .previewSweep({ cluster: clusterId, definition: JSON.parse(asked), token, run: index, change: changing })
        .then(
          (planned) => ({ preview: planned, problem: null }),
          (error: unknown) => ({ preview: null, problem: toProblem(error) }),
        );
      if (!signal.aborted) [answer, lastPreview] = [{ source: asked, ...outcome }, outcome.preview ?? lastPreview];
      return null;
    });
  });

  /** A fault that is shown at its field is named by the field's label, and not by its key in a sweep file. */
  function faultText({ field = '', message, hint }: Problem): string {
    const name = /^parameters\.(.*?)(\.(from|to|step|factor|uniform|logUniform|integer))?$/.exec(field)?.[1];
    if (name !== undefined) return `See the parameter ${name || 'that has no name'}.`;
    return [message, hint].filter(Boolean).join(' ');
  }

  async function resume({ id }: Sweep): Promise<void> {
    submitting = 'all';
    await api.resumeSweep({ sweep: id }).then(
      () => onsent(id),
      (error: unknown) => (refusal = toProblem(error)),
    );
    [submitting, unfinished] = [null, null];
  }

  async function submit(what: 'all' | 'trial', isAnew = false): Promise<void> {
    if (!preview) return;
    submitting = what;
    const request = { definition: JSON.parse(source) as unknown, ticket: preview.ticket };
    const trial = what === 'trial' ? preview.run.index : undefined;
    try {
      const earlier = change || isAnew ? null : await api.findUnfinished({ cluster: clusterId, ...request });
      unfinished = earlier?.id.endsWith(token) ? null : earlier;
      if (change) onsent((await api.changeSweep({ ...change, ...request })).id);
      else if (!unfinished) onsent((await api.submitSweep({ cluster: clusterId, ...request, trial })).id);
    } catch (error) {
      refusal = toProblem(error);
    }
    [submitting, upload] = [null, null];
  }
</script>

<div class="columns">
  <div class="fields">
    <RetryResources bind:overrides resources={draft.resources} />
    {#if draft.batch}
      <BatchFields
        {cluster}
        bind:draft
        bind:batch={draft.batch}
        {offered}
        {site}
        preview={lastPreview}
        {problem}
        onconvert={change ? undefined : onconvert}
      />
    {:else}
      <SweepFields
        {cluster}
        bind:draft
        {offered}
        {site}
        preview={lastPreview}
        {problem}
        isChange={change !== undefined}
      />
    {/if}
  </div>
  <PreviewPanel {preview} bind:run isChange={change !== undefined}>
    {#snippet placeholder()}
      {#if !online}
        <EmptyState
          icon={CloudOff}
          title="Not connected"
          text="You can go on typing. The preview appears once {cluster.title} answers."
        />
      {:else if problem?.kind === 'input'}
        <EmptyState icon={PencilLine} title="Not ready yet" text={faultText(problem)} />
      {:else if problem}
        <div class="grow"><Notice {problem} /></div>
      {:else}
        <EmptyState title="Planning the runs…" />
      {/if}
    {/snippet}
    {#snippet footer()}
      {#if refusal}<Notice problem={refusal} />{/if}
      {#if upload}<p class="soft" role="status">{upload}</p>{/if}
      {#if haveFilesChanged}<ChangedFiles bind:isFresh={freshFiles} />{/if}
      {#each unfinished ? [unfinished] : [] as earlier (earlier.id)}
        <Notice tone="waiting" problem={{ message: describeUnfinished(earlier) }} />
        <div class="row send">
          <Button disabled={!isReady} onclick={() => submit('all', true)}>Submit every run anew</Button>
          <Button kind="primary" disabled={submitting !== null} onclick={() => resume(earlier)}>Resume it</Button>
        </div>
      {:else}
        <div class="row send">
          {#if !change && !draft.batch && (preview?.runCount ?? 0) > 1}
            <Button
              title="Submits the run that is shown. The others wait until you submit them."
              busy={submitting === 'trial'}
              disabled={!isReady}
              onclick={() => submit('trial')}
            >
              Try one run first
            </Button>
          {/if}
          <Button
            kind="primary"
            icon={Send}
            busy={submitting === 'all'}
            disabled={!isReady}
            onclick={() => submit('all')}
          >
            <span class="clip">
              {#if sentRuns === 0}
                Save the change
              {:else}
                Submit {sentRuns ? plural(sentRuns, 'run') : ''} to {cluster.title}
              {/if}
            </span>
          </Button>
        </div>
      {/each}
    {/snippet}
  </PreviewPanel>
</div>

<style>
  .columns {
    display: flex;
    flex: 1;
    min-height: 0;
  }
  .fields {
    flex: 1;
    min-width: 0;
    overflow-y: auto;
  }
  .send {
    --control-height: 36px;
    flex-wrap: wrap;
  }
  .send > :global(button) {
    flex-grow: 1;
    max-width: 100%;
  }
</style>
