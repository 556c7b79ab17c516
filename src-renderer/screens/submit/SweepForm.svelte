<script lang="ts">
  import CloudOff from '@lucide/svelte/icons/cloud-off';
  import PencilLine from '@lucide/svelte/icons/pencil-line';
  import Send from '@lucide/svelte/icons/send';
  import { untrack } from 'svelte';
  import type { Site } from '$contract/clusters';
  import type { SweepDraft } from '$contract/preferences';
  import { toProblem, type Problem } from '$contract/problem';
  import { newToken, RESOURCE_NAMES } from '$contract/sweep-names';
  import type { PlanPreview } from '$contract/sweeps';
  import { plural } from '$contract/units';
  import { autosave } from '../../state/autosave.svelte';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { repeat } from '../../state/repeat';
  import Button from '../../ui/Button.svelte';
  import EmptyState from '../../ui/EmptyState.svelte';
  import Notice from '../../ui/Notice.svelte';
  import { definitionOf, repeatedName } from './draft';
  import PreviewPanel from './PreviewPanel.svelte';
  import SweepFields from './SweepFields.svelte';

  const { cluster, initial }: { cluster: ClusterView; initial: SweepDraft } = $props();

  const clusterId = untrack(() => cluster.id);
  let draft = $state(untrack(() => initial));
  let site = $state.raw<Site | null>(null);
  let run = $state(0);
  /** The core's answer, and the definition that it was for. */
  let answer = $state.raw<{ source: string; preview: PlanPreview | null; problem: Problem | null } | null>(null);
  let refusal = $state.raw<Problem | null>(null);
  let submitting = $state(false);
  let token = newToken();

  const online = $derived(cluster.link.state === 'online');
  const offered = $derived(cluster.detected?.capabilities.resources ?? RESOURCE_NAMES);
  const source = $derived(JSON.stringify(definitionOf(draft, offered)));
  const repeated = $derived(repeatedName(draft));
  const problem: Problem | null = $derived(
    repeated === undefined
      ? (answer?.problem ?? null)
      : { kind: 'input', field: `parameters.${repeated}`, message: `Two parameters are named ${repeated}.` },
  );
  const preview = $derived(problem || !online ? null : (answer?.preview ?? null));

  autosave(
    () => $state.snapshot(draft),
    (saved) => api.saveSweepDraft({ cluster: clusterId, draft: saved }),
  );

  $effect(() => {
    // A failure shows through the preview, which needs the same facts.
    if (online)
      api.describeSite({ cluster: clusterId }).then(
        (described) => (site = described.site),
        () => undefined,
      );
  });

  $effect(() => {
    const [asked, index] = [source, run];
    if (!online) return undefined;
    // After a try, the same form keeps its token, so that it cannot be queued twice. A changed one is another sweep.
    if (untrack(() => refusal && asked !== answer?.source)) {
      token = newToken();
      refusal = null;
    }
    return repeat(async (signal) => {
      const outcome = await api
        .previewSweep({ cluster: clusterId, definition: JSON.parse(asked), token, run: index })
        .then(
          (planned) => ({ preview: planned, problem: null }),
          (error: unknown) => ({ preview: null, problem: toProblem(error) }),
        );
      if (!signal.aborted) answer = { source: asked, ...outcome };
      return null;
    });
  });

  /** A fault that is shown at its field is named by the field's label, and not by its key in a sweep file. */
  function faultText({ field = '', message, hint }: Problem): string {
    const [section = '', name] = field.split('.');
    if (section === 'parameters' && name !== undefined) return `See the parameter ${name || 'that has no name'}.`;
    return message.startsWith(`${field} `)
      ? 'See the field that is marked in red.'
      : [message, hint].filter(Boolean).join(' ');
  }

  async function submit(): Promise<void> {
    if (!preview) return;
    submitting = true;
    try {
      const sweep = await api.submitSweep({
        cluster: clusterId,
        definition: JSON.parse(source),
        ticket: preview.ticket,
      });
      preferences.go({ cluster: clusterId, screen: 'sweeps', sweep: sweep.id });
    } catch (error) {
      refusal = toProblem(error);
    }
    submitting = false;
  }
</script>

<div class="columns">
  <div class="fields"><SweepFields cluster={clusterId} bind:draft {offered} {site} {preview} {problem} /></div>
  <PreviewPanel {preview} bind:run>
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
      <div class="stack send">
        <Button
          kind="primary"
          icon={Send}
          busy={submitting}
          disabled={!preview || answer?.source !== source}
          onclick={submit}
        >
          <span class="clip">Submit {preview ? plural(preview.runCount, 'run') : ''} to {cluster.title}</span>
        </Button>
      </div>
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
  }
</style>
