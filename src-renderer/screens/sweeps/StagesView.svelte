<script lang="ts">
  import Repeat from '@lucide/svelte/icons/repeat';
  import type { Snippet } from 'svelte';
  import { isFailure } from '$contract/jobs';
  import { hasSucceeded, type Run, type Sweep } from '$contract/sweeps';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api, onEvent } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Toolbar from '../../ui/Toolbar.svelte';
  import RunPane from './RunPane.svelte';
  import RunTile from './RunTile.svelte';
  import { stageGridOf } from './stage-grid';

  interface Props {
    cluster: ClusterView;
    ids: string[];
    views: Snippet;
    onretry: (sweep: string, runs: Run[]) => void;
  }
  const { cluster, ids, views, onretry }: Props = $props();

  const MOST = { rows: 500, runsInCell: 100 };
  let loaded = $state.raw<Record<string, Sweep>>({});
  let picked = $state.raw<{ sweep: string; index: number } | null>(null);
  let showsAll = $state(true);
  const key = $derived(ids.join(' '));
  const grid = $derived(stageGridOf(ids.flatMap((id) => loaded[id] ?? [])));
  const isDone = (label: string): boolean =>
    grid.columns.every(({ byLabel }) => byLabel?.get(label)?.every(hasSucceeded) ?? true);
  const labels = $derived(showsAll ? grid.labels : grid.labels.filter((label) => !isDone(label)));
  const opened = $derived(picked && loaded[picked.sweep]?.runs[picked.index]);
  const failuresIn = ({ runs }: Sweep): Run[] =>
    runs.filter((run) => run.ended && isFailure(run.state) && !run.isObsolete);

  $effect(() => {
    const shown = key.split(' ');
    const load = (sweep: string): void =>
      void api.getSweep({ sweep }).then((found) => (loaded = { ...loaded, [sweep]: found }), toasts.report);
    shown.forEach(load);
    return onEvent('sweep', ({ sweep: { id }, runsChanged }) => runsChanged && shown.includes(id) && load(id));
  });
</script>

{#snippet cell(sweep: Sweep, runs: Run[])}
  <div class="row tiles">
    {#each runs.slice(0, MOST.runsInCell) as run (run.index)}
      <RunTile
        {run}
        of={sweep.name}
        aria-pressed={picked?.sweep === sweep.id && picked.index === run.index}
        onclick={() => (picked = { sweep: sweep.id, index: run.index })}
      />
    {/each}
    {#if runs.length > MOST.runsInCell}<span class="soft">+{runs.length - MOST.runsInCell}</span>{/if}
  </div>
{/snippet}

<Toolbar>
  {@render views()}
  <label class="row"><input type="checkbox" bind:checked={showsAll} />Show completed rows</label>
  <span class="grow"></span>
  {#each grid.columns.filter(({ sweep }) => failuresIn(sweep).length > 0) as { sweep } (sweep.id)}
    <Button
      icon={Repeat}
      title="Also submits the later runs that they held up"
      onclick={() => onretry(sweep.id, failuresIn(sweep))}
    >
      Retry {failuresIn(sweep).length} of {sweep.name}
    </Button>
  {/each}
</Toolbar>
<div class="split">
  <div class="scroll frame">
    <table aria-label="Stages">
      <thead>
        <tr>
          <th class="soft code side">{grid.names.join(' ') || 'Stage'}</th>
          {#each grid.columns as { sweep } (sweep.id)}
            <th>
              <button
                type="button"
                class="link"
                onclick={() => preferences.go({ cluster: cluster.id, screen: 'sweeps', sweep: sweep.id })}
              >
                {sweep.name}
              </button>
            </th>
          {/each}
        </tr>
      </thead>
      <tbody>
        {#each labels.slice(0, MOST.rows) as label, row (label)}
          <tr>
            <th class="code clip side" scope="row" title={label}>{label || 'Runs'}</th>
            {#each grid.columns as { sweep, byLabel } (sweep.id)}
              {#if byLabel}
                <td>{@render cell(sweep, byLabel.get(label) ?? [])}</td>
              {:else if row === 0}
                <td class="whole" rowspan={Math.min(labels.length, MOST.rows)}>{@render cell(sweep, sweep.runs)}</td>
              {/if}
            {/each}
          </tr>
        {/each}
      </tbody>
    </table>
    {#if labels.length > MOST.rows}<p class="soft">And {labels.length - MOST.rows} more rows.</p>{/if}
  </div>
  {#each picked && opened ? [{ ...picked, run: opened }] : [] as { sweep, run } (sweep)}
    <RunPane view={cluster} {sweep} {run} onclose={() => (picked = null)} />
  {/each}
</div>

<style>
  .frame {
    flex: 1;
    padding: 8px var(--gutter) 12px;
  }
  table {
    border-spacing: 14px 4px;
  }
  th {
    font-weight: 450;
  }
  .side {
    max-width: 320px;
    text-align: right;
  }
  .tiles {
    flex-wrap: wrap;
    gap: 3px;
    min-width: 96px;
  }
  .whole {
    padding-left: 14px;
    border-left: 1px solid var(--border);
    vertical-align: top;
  }
</style>
