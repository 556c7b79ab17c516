<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import type { Run } from '$contract/sweeps';
  import Button from '../../ui/Button.svelte';
  import type { Selection } from '../../ui/selection.svelte';
  import { gridOf } from './run-grid';
  import RunTile from './RunTile.svelte';

  const { runs, parameterNames, selection }: { runs: Run[]; parameterNames: string[]; selection: Selection } = $props();

  const PAGE_RUNS = 1200;
  let wantedPage = $state(0);
  let frame: HTMLElement;
  const lastPage = $derived(Math.ceil(runs.length / PAGE_RUNS) - 1);
  const page = $derived(Math.min(wantedPage, lastPage));
  const shown = $derived(runs.slice(page * PAGE_RUNS, (page + 1) * PAGE_RUNS));
  const grid = $derived(gridOf(shown, parameterNames));
  const order = $derived(grid.rows.flatMap(({ cells }) => cells.flat().map(({ index }) => String(index))));
  const focusKey = $derived(order.find((key) => key === selection.current) ?? order[0]);

  function choose(event: MouseEvent, key: string): void {
    if (event.shiftKey) selection.extendTo(key, order);
    else if (event.ctrlKey || event.metaKey) selection.toggle(key);
    else selection.only(key);
  }

  function move(event: KeyboardEvent, key: string): void {
    const perRow = grid.across === null ? 1 : (grid.rows[0]?.cells.flat().length ?? 1);
    const step = { ArrowRight: 1, ArrowLeft: -1, ArrowDown: perRow, ArrowUp: -perRow }[event.key];
    const next = step && order[order.indexOf(key) + step];
    const isToggle = event.key === ' ';
    const isAll = event.key === 'a' && (event.ctrlKey || event.metaKey);
    if (isToggle) selection.toggle(key);
    if (isAll) selection.set(order);
    if (next || isToggle || isAll) event.preventDefault();
    if (!next) return;
    selection.stepTo(next, order, event);
    frame.querySelector<HTMLElement>(`[data-run="${next}"]`)?.focus();
  }
</script>

<div class="frame" role="group" aria-label="Grid of runs" bind:this={frame}>
  {#if lastPage > 0}
    <div class="row pages">
      <Button icon={ChevronLeft} label="Earlier runs" disabled={page === 0} onclick={() => (wantedPage = page - 1)} />
      <Button
        icon={ChevronRight}
        label="Later runs"
        disabled={page === lastPage}
        onclick={() => (wantedPage = page + 1)}
      />
      <span class="soft">Runs {shown[0]?.index} to {shown.at(-1)?.index}</span>
    </div>
  {/if}
  <table class="code">
    {#if grid.across !== null}
      <thead>
        <tr>
          <th class="soft side">{grid.across} →</th>
          {#each grid.columns as value (value)}<th class="clip" title={value}>{value || '""'}</th>{/each}
        </tr>
      </thead>
    {/if}
    <tbody>
      {#each grid.rows as { label, cells } (label)}
        <tr>
          {#if label}<th class="clip side" scope="row" title={label}>{label}</th>{:else if grid.across !== null}<td
            ></td>{/if}
          {#each cells as cell, column (column)}
            <td>
              <div class={['cell', { loose: grid.across === null }]}>
                {#each cell as run (run.index)}
                  {const key = $derived(String(run.index))}
                  <RunTile
                    {run}
                    grows={grid.across !== null}
                    data-run={key}
                    aria-pressed={selection.keys.has(key)}
                    tabindex={key === focusKey ? 0 : -1}
                    onclick={(event) => choose(event, key)}
                    onkeydown={(event) => move(event, key)}
                    onkeyup={(event) => event.key === ' ' && event.preventDefault()}
                  />
                {/each}
              </div>
            </td>
          {/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  .frame {
    flex: 1;
    min-height: 0;
    padding: 0 var(--gutter) 12px;
    overflow: auto;
  }
  .pages {
    padding-top: 10px;
  }
  table {
    margin-top: 8px;
    border-spacing: 14px 4px;
  }
  th {
    max-width: 150px;
    font-weight: 450;
  }
  thead th {
    position: sticky;
    top: 0;
    z-index: 1;
    background: var(--surface);
  }
  .side {
    max-width: 420px;
    padding-right: 6px;
    text-align: right;
    white-space: pre;
  }
  .cell {
    display: flex;
    flex-wrap: wrap;
    justify-content: center;
    gap: 3px;
    min-width: 44px;
  }
  .loose {
    justify-content: flex-start;
  }
</style>
