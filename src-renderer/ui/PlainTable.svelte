<script lang="ts" generics="Row">
  import type { Snippet } from 'svelte';

  interface Props {
    label: string;
    headings: string[];
    rows: Row[];
    /** A `td` for each heading. */
    cells: Snippet<[Row]>;
  }
  const { label, headings, rows, cells }: Props = $props();
</script>

<table class="tabular" aria-label={label}>
  <thead>
    <tr>
      {#each headings as heading (heading)}<th class="small">{heading}</th>{/each}
    </tr>
  </thead>
  <tbody>
    {#each rows as row, index (index)}<tr>{@render cells(row)}</tr>{/each}
  </tbody>
</table>

<style>
  table {
    width: 100%;
    border-collapse: collapse;
  }
  th {
    background: var(--surface-sunken);
    color: var(--text-soft);
    font-weight: 560;
    text-align: left;
    white-space: nowrap;
  }
  th,
  tr > :global(td) {
    padding: 7px 4px 7px var(--gutter);
    border-bottom: 1px solid var(--border);
    vertical-align: top;
  }
  tr > :global(:last-child) {
    padding-right: var(--gutter);
  }
</style>
