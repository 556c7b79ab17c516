<script lang="ts">
  import { untrack } from 'svelte';
  import { countRuns, describeCost, deservesRetry } from '$contract/sweeps';
  import type { Run, RunState, SweepDefinition } from '$contract/sweeps';
  import { formatDuration, newToken, parseDuration, parseMemory, plural, toProblem } from '$contract/common';
  import type { Problem } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { repeat } from '../../state/repeat';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import Notice from '../../ui/Notice.svelte';
  import StateBadge from '../../ui/StateBadge.svelte';
  import { presentStates, STATE_LOOKS } from '../../ui/states';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import { reviseInForm } from '../submit/handover';

  interface Props {
    cluster: ClusterView;
    sweep: string;
    definition: SweepDefinition;
    runs: Run[];
    /** Whether only the failures among the runs are ticked at first. */
    failuresOnly: boolean;
    onclose: () => void;
  }
  const { cluster, sweep, definition: before, runs, failuresOnly, onclose }: Props = $props();

  const ticket = { token: newToken(), createdAt: 0 };
  const groups = untrack(() => presentStates(countRuns(runs)));
  const has = (state: RunState): boolean => groups.some((group) => group.state === state);

  /** Twice what proved too little, unless that could be less than another of the runs needs. */
  function suggestions(): { time: string; memory: string } {
    const most = (amountOf: (run: Run) => number | null): number =>
      runs.reduce((high, run) => Math.max(high, amountOf(run) ?? 0), 0);
    const given = (run: Run, name: 'time' | 'memory'): string => run.overrides?.[name] ?? before.resources[name] ?? '';
    const fits = (state: RunState, name: 'time' | 'memory'): boolean =>
      has(state) && runs.every((run) => run.state === state || !given(run, name).includes('{'));
    const seconds = most(
      (run) =>
        parseDuration(given(run, 'time')) ??
        (run.startedAt && run.endedAt && Math.round((run.endedAt - run.startedAt) / 60) * 60),
    );
    const bytes = most((run) => parseMemory(given(run, 'memory')) ?? run.peakMemoryBytes);
    return {
      time: fits('timeout', 'time') ? formatDuration(2 * Math.max(60, seconds)) : '',
      memory: fits('out-of-memory', 'memory') && bytes > 0 ? `${Math.ceil((2 * bytes) / 2 ** 30)}G` : '',
    };
  }

  const suggested = suggestions();
  let { time, memory } = $state(suggested);
  let states = $state(
    untrack(() => [...new Set(runs.filter((run) => !failuresOnly || deservesRetry(run)).map(({ state }) => state))]),
  );
  let freshFiles = $state(false);
  let outlook = $state.raw<{ cost: string; isHeld: boolean; warnings: string[]; problem: Problem | null } | null>(null);

  const overrides = $derived({
    ...(time.trim() && { time: time.trim() }),
    ...(memory.trim() && { memory: memory.trim() }),
  });
  const change = $derived({
    sweep,
    retry: runs.flatMap((run) => (states.includes(run.state) ? run.index : [])),
    overrides,
    freshFiles,
  });
  const hasMemory = $derived(cluster.detected?.capabilities.resources.includes('memory') ?? true);
  const problem = $derived(outlook?.problem ?? null);

  $effect(() => {
    const request = { cluster: cluster.id, definition: before, token: ticket.token, run: 0, change };
    return repeat(async (signal) => {
      const next = await api.previewSweep(request).then(
        (plan) => ({
          cost: describeCost(plan),
          isHeld: plan.heldRuns === plan.runCount,
          warnings: plan.warnings,
          problem: null,
        }),
        (error: unknown) => ({ cost: '', isHeld: false, warnings: [], problem: toProblem(error) }),
      );
      if (!signal.aborted) outlook = next;
      return null;
    });
  });
</script>

<TaskDialog
  title="Retry runs"
  width={540}
  action={outlook?.isHeld ? 'Save the change' : `Retry ${plural(change.retry.length, 'run')}`}
  disabled={change.retry.length === 0}
  task={() => api.changeSweep({ ...change, ticket })}
  {onclose}
>
  <p>
    Each keeps its folder, and its earlier attempts keep their scripts and logs. New limits apply to these runs alone.
  </p>
  <div class="row states">
    {#each groups as { state, count } (state)}
      <label class="row">
        <input type="checkbox" value={state} bind:group={states} />
        <StateBadge {state} text="{count} {STATE_LOOKS[state].label.toLowerCase()}" />
      </label>
    {/each}
  </div>
  <div class="pair">
    <TextField
      label={cluster.detected?.words.time ?? 'Time limit'}
      placeholder="As before{before.resources.time ? `: ${before.resources.time}` : ''}"
      help={time && time === suggested.time ? 'Twice what was too short' : undefined}
      error={errorAt(problem, 'resources.time')}
      bind:value={time}
    />
    {#if hasMemory}
      <TextField
        label="Memory per node"
        placeholder="As before"
        help={memory && memory === suggested.memory ? 'Twice what was too little' : undefined}
        error={errorAt(problem, 'resources.memory')}
        bind:value={memory}
      />
    {/if}
  </div>
  {#if before.files.length > 0}
    <label class="row"><input type="checkbox" bind:checked={freshFiles} />Send the local files as they are now</label>
  {/if}
  {#if outlook?.cost}<p class="soft">{outlook.cost}.</p>{/if}
  {#if outlook?.warnings.length}<Notice tone="waiting" problem={{ message: outlook.warnings.join('\n') }} />{/if}
  {#snippet aside()}
    <Button kind="ghost" onclick={() => reviseInForm(cluster.id, before, change)}>Change the script or more…</Button>
  {/snippet}
</TaskDialog>

<style>
  .states {
    flex-wrap: wrap;
    gap: 6px 18px;
  }
</style>
