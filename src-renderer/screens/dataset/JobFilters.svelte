<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import ChevronsLeft from '@lucide/svelte/icons/chevrons-left';
  import ChevronsRight from '@lucide/svelte/icons/chevrons-right';
  import type { Dataset } from '$contract/telemetry';
  import { STATES } from '$contract/jobs';
  import { plural } from '$contract/common';
  import Button from '../../ui/Button.svelte';
  import { anyOr } from '../../ui/choices';
  import SearchBox from '../../ui/SearchBox.svelte';
  import Select from '../../ui/Select.svelte';
  import { STATE_LOOKS } from '../../ui/states';
  import Toolbar from '../../ui/Toolbar.svelte';
  import { PAGE_ROWS, type DatasetBrowser } from './dataset-browser.svelte';
  import { formatCount } from './words';

  interface Props {
    dataset: Dataset;
    /** How many jobs the filter keeps, once that is known. */
    matching: number | null;
    browser: DatasetBrowser;
  }
  let { dataset, matching, browser = $bindable() }: Props = $props();

  const { offset } = $derived(browser);
  const last = $derived(Math.max(0, Math.ceil((matching ?? 0) / PAGE_ROWS) - 1) * PAGE_ROWS);
  const pageButtons = $derived([
    { label: 'First page', icon: ChevronsLeft, to: 0 },
    { label: 'Previous page', icon: ChevronLeft, to: Math.max(0, offset - PAGE_ROWS) },
    { label: 'Next page', icon: ChevronRight, to: Math.min(last, offset + PAGE_ROWS) },
    { label: 'Last page', icon: ChevronsRight, to: last },
  ]);
  const states = $derived(
    STATES.filter((state) => dataset.states[state] > 0).map((value) => ({ value, label: STATE_LOOKS[value].label })),
  );
  const labels = $derived(
    dataset.labels.map(({ label, jobs }) => ({ value: label, label: `${label} (${formatCount(jobs)})` })),
  );
</script>

<Toolbar>
  <div class="row grow filters">
    <SearchBox label="Job id, user or node" bind:value={browser.search} />
    {#if dataset.log}
      <Select aria-label="State" style="width: 124px" choices={anyOr('Any state', states)} bind:value={browser.state} />
    {/if}
    {#if dataset.labels.length > 0}
      <Select aria-label="Label" style="width: 124px" choices={anyOr('Any label', labels)} bind:value={browser.label} />
    {/if}
    <label class="row"><input type="checkbox" bind:checked={browser.gpu} />GPU jobs</label>
    <label class="row"><input type="checkbox" bind:checked={browser.withFiles} />Has telemetry</label>
  </div>
  {#if matching !== null}
    <span class="soft tabular fixed" role="status">
      {#if last > 0}{formatCount(offset + 1)}–{formatCount(Math.min(matching, offset + PAGE_ROWS))} of{/if}
      {plural(matching, 'job')}
    </span>
  {/if}
  {#if last > 0}
    <div class="pager" role="group" aria-label="Pages">
      {#each pageButtons as { label, icon, to } (label)}
        <Button kind="ghost" {icon} {label} disabled={to === offset} onclick={() => (browser.offset = to)} />
      {/each}
    </div>
  {/if}
</Toolbar>

<style>
  .filters {
    flex-wrap: wrap;
  }
  label {
    gap: 6px;
    margin-left: 6px;
  }
  .pager {
    display: flex;
  }
</style>
