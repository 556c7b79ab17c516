<script lang="ts">
  import { untrack } from 'svelte';
  import { baseName } from '$contract/files';
  import { COLUMN_NAMES, type ColumnPreview, type TelemetryFile } from '$contract/telemetry';
  import { api } from '../../state/core';
  import { choicesOf } from '../../ui/choices';
  import Select from '../../ui/Select.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import Loaded from '../common/Loaded.svelte';

  interface Props {
    file: TelemetryFile;
    onnamed: (file: TelemetryFile) => void;
    onclose: () => void;
  }
  const { file, onnamed, onclose }: Props = $props();

  let columns = $state<string[]>([]);
  const used = $derived(columns.filter((name) => name !== '-'));
  const isTwice = $derived(new Set(used).size < used.length);

  async function preview(): Promise<ColumnPreview> {
    const found = await api.previewColumns(file);
    const given = untrack(() => file.columns);
    columns = [...(given?.length === found.guesses.length ? given : found.guesses)];
    return found;
  }
</script>

<TaskDialog
  title="Name the columns of {baseName(file.path)}"
  width={620}
  action="Chart it"
  disabled={isTwice || used.every((name) => name === 'timestamp' || name === 'index')}
  task={() => Promise.resolve(onnamed({ ...file, columns: [...columns] }))}
  {onclose}
>
  <p>The file has no header. These names are guessed from the values, so check them against the query that made it.</p>
  <Loaded title="Reading its first rows…" load={preview}>
    {#snippet children({ rows })}
      <div class="columns">
        {#each columns.keys() as index (index)}
          <Select
            aria-label="Column {index + 1}"
            choices={choicesOf(COLUMN_NAMES)}
            bind:value={() => columns[index] ?? '', (name) => (columns[index] = name)}
          />
          <span class="code soft clip">{rows.map((row) => row[index]).join('  |  ')}</span>
        {/each}
      </div>
    {/snippet}
  </Loaded>
  {#if isTwice}<p role="alert" style:color="var(--bad)">Two columns have the same name.</p>{/if}
</TaskDialog>

<style>
  .columns {
    display: grid;
    grid-template-columns: 230px minmax(0, 1fr);
    align-items: center;
    gap: 6px 14px;
  }
</style>
