<script lang="ts">
  import { untrack } from 'svelte';
  import { isFailure } from '$contract/jobs';
  import type { SweepDefinition } from '$contract/sweep-definition';
  import { newToken } from '$contract/sweep-names';
  import { describeCost } from '$contract/sweep-outlook';
  import { countRuns, type Run, type RunState } from '$contract/sweeps';
  import { toProblem, type Problem } from '$contract/problem';
  import { formatDuration, parseDuration, parseMemory, plural } from '$contract/units';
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

  /** Twice what proved too little. */
  function suggestions(): { time: string; memory: string } {
    const { time = '', memory = '' } = before.resources;
    const longest = runs.reduce(
      (most, run) => (run.state === 'timeout' ? Math.max(most, (run.endedAt ?? 0) - (run.startedAt ?? 0)) : most),
      60,
    );
    const bytes = parseMemory(memory) ?? runs.reduce((most, run) => Math.max(most, run.peakMemoryBytes ?? 0), 0);
    return {
      time: has('timeout') ? formatDuration(2 * (parseDuration(time) ?? Math.round(longest / 60) * 60)) : time,
      memory: has('out-of-memory') && bytes > 0 ? `${Math.ceil((2 * bytes) / 2 ** 30)}G` : memory,
    };
  }

  const suggested = suggestions();
  let { time, memory } = $state(suggested);
  let states = $state(groups.map(({ state }) => state).filter((state) => !failuresOnly || isFailure(state)));
  let freshFiles = $state(false);
  let outlook = $state.raw<{ cost: string; warnings: string[]; problem: Problem | null } | null>(null);

  const change = $derived({
    sweep,
    retry: runs.flatMap((run) => (states.includes(run.state) ? run.index : [])),
    freshFiles,
  });
  const definition = $derived({
    ...before,
    resources: { ...before.resources, time: time.trim() || undefined, memory: memory.trim() || undefined },
  });
  const hasMemory = $derived(cluster.detected?.capabilities.resources.includes('memory') ?? true);
  const problem = $derived(outlook?.problem ?? null);

  $effect(() => {
    const request = { cluster: cluster.id, definition, token: ticket.token, run: 0, change };
    return repeat(async (signal) => {
      const next = await api.previewSweep(request).then(
        (plan) => ({ cost: describeCost(plan), warnings: plan.warnings, problem: null }),
        (error: unknown) => ({ cost: '', warnings: [], problem: toProblem(error) }),
      );
      if (!signal.aborted) outlook = next;
      return null;
    });
  });
</script>

<TaskDialog
  title="Retry runs"
  width={540}
  action="Retry {plural(change.retry.length, 'run')}"
  disabled={change.retry.length === 0}
  task={() => api.changeSweep({ ...change, definition, ticket })}
  {onclose}
>
  <p>Each keeps its folder, and its earlier attempts keep their scripts and logs.</p>
  <div class="row states">
    {#each groups as { state, count } (state)}
      <label class="row">
        <input type="checkbox" value={state} bind:group={states} />
        <StateBadge {state} text="{count} {STATE_LOOKS[state].label.toLowerCase()}" />
      </label>
    {/each}
  </div>
  <div class="fields">
    <TextField
      label={cluster.detected?.words.time ?? 'Time limit'}
      placeholder="As before"
      help={has('timeout') && time === suggested.time ? 'Twice what was too short' : undefined}
      error={errorAt(problem, 'resources.time')}
      bind:value={time}
    />
    {#if hasMemory}
      <TextField
        label="Memory per node"
        placeholder="As before"
        help={has('out-of-memory') && memory && memory === suggested.memory ? 'Twice what was too little' : undefined}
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
    <Button kind="ghost" onclick={() => reviseInForm(cluster.id, definition, change)}>
      Change the script or more…
    </Button>
  {/snippet}
</TaskDialog>

<style>
  .states {
    flex-wrap: wrap;
    gap: 6px 18px;
  }
  .fields {
    display: grid;
    grid-template-columns: 1fr 1fr;
    gap: 12px;
  }
</style>
