<script lang="ts">
  import { plural } from '$contract/common';
  import { describeSilence } from '$contract/sweeps';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import { formatInstant } from '../../ui/format';
  import Notice from '../../ui/Notice.svelte';

  /** Those without a time are passed over. */
  const { cluster, jobs }: { cluster: string; jobs: { id: string | null; noNewsSince?: number | null }[] } = $props();

  let confirming = $state.raw<string[] | null>(null);
  const silent = $derived(jobs.flatMap(({ id, noNewsSince }) => (id && noNewsSince ? { id, noNewsSince } : [])));
  const since = $derived(Math.min(...silent.map(({ noNewsSince }) => noNewsSince)));
  const labelFor = (count: number): string => (count === 1 ? 'Run it elsewhere' : 'Run them elsewhere');

  function runElsewhere(ids: string[]): void {
    api
      .runElsewhere({ cluster, ids })
      .then((count) => toasts.say(`Put ${plural(count, 'run')} back in the queue.`), toasts.report);
  }
</script>

{#if silent.length > 0}
  <Notice banner tone="waiting" problem={describeSilence(silent.length, formatInstant(since))}>
    <Button onclick={() => (confirming = silent.map(({ id }) => id))}>{labelFor(silent.length)}</Button>
  </Notice>
{/if}
{#each confirming ? [confirming] : [] as ids (ids)}
  <Confirm
    title="Give up {plural(ids.length, 'run')} and start again?"
    confirmLabel={labelFor(ids.length)}
    keepLabel="Keep waiting"
    onconfirm={() => runElsewhere(ids)}
    onclose={() => (confirming = null)}
  >
    <p>
      Each starts again on a free worker, with the checkpoints that have reached the head. What it did after those is
      lost, even if it has finished. If it still runs, it is killed when its worker can be told.
    </p>
  </Confirm>
{/each}
