<script lang="ts">
  interface Props {
    label: string;
    columns: string[];
    rows: (string | number | null)[][];
    /** Whether long cells are shown whole. */
    wide?: boolean;
  }
  const { label, columns, rows, wide = false }: Props = $props();
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div role="group" aria-label={label} tabindex="0">
  <table class="code">
    <thead>
      <tr>
        {#each columns as name, index (index)}<th>{name}</th>{/each}
      </tr>
    </thead>
    <tbody>
      {#each rows as row, number (number)}
        <tr>
          {#each row as cell, index (index)}<td class={{ clip: !wide }}>{cell}</td>{/each}
        </tr>
      {/each}
    </tbody>
  </table>
</div>

<style>
  div {
    min-height: 0;
    overflow: auto;
    border: 1px solid var(--border);
    border-radius: var(--radius);
  }
  table {
    width: 100%;
    border-collapse: collapse;
  }
  th,
  td {
    padding: 2px 10px;
    text-align: left;
  }
  .clip {
    max-width: 220px;
  }
  th {
    position: sticky;
    top: 0;
    background: var(--surface-sunken);
  }
</style>
