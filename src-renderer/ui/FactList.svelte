<script lang="ts">
  const { title, facts }: { title: string; facts: [name: string, value: string][] } = $props();
</script>

<section>
  <h3>{title}</h3>
  <dl>
    {#each facts as [name, value], index (index)}
      <div class={{ wide: value.length > 36 }}>
        <dt class="soft">{name}</dt>
        <dd>{value}</dd>
      </div>
    {/each}
  </dl>
</section>

<style>
  section {
    padding: 12px var(--gutter) 4px;
  }
  dl {
    display: grid;
    grid-auto-flow: dense;
    grid-template-columns: repeat(auto-fill, minmax(300px, 1fr));
    gap: 0 24px;
    margin-top: 4px;
  }
  div {
    display: grid;
    grid-template-columns: 130px 1fr;
    gap: 8px;
    padding: 3px 0;
    border-bottom: 1px solid var(--border);
  }
  .wide {
    grid-column: 1 / -1;
  }
  dt,
  dd {
    min-width: 0;
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }
</style>
