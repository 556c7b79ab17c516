<script lang="ts">
  import Trash2 from '@lucide/svelte/icons/trash-2';
  import type { Environments } from '$contract/clusters';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { matcher } from '../../ui/table';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import Loaded from '../common/Loaded.svelte';

  let {
    cluster,
    lines = $bindable(),
    onclose,
  }: { cluster: ClusterView; lines: string; onclose: () => void } = $props();

  const MOST_SHOWN = 200;
  let chosen = $state(lines.split('\n').filter(Boolean));
  let filter = $state('');
  let name = $state('');

  function choicesIn({ modules, conda }: Environments) {
    const all = [
      ...conda.map((environment) => ({ ...environment, kind: 'conda' })),
      ...modules.map((module) => ({ name: module, line: `module load ${module}`, kind: 'module' })),
    ];
    const matches = matcher(filter);
    return all.filter((choice) => matches?.(`${choice.kind} ${choice.name}`) ?? true);
  }

  function toggle(line: string): void {
    chosen = chosen.includes(line) ? chosen.filter((other) => other !== line) : [...chosen, line];
  }

  async function use(): Promise<void> {
    if (name.trim()) await api.saveSetup({ cluster: cluster.id, name, lines: chosen.join('\n') });
    lines = chosen.join('\n');
  }
</script>

<TaskDialog
  title="Set-up on {cluster.title}"
  width={560}
  action={name.trim() ? 'Save and use' : 'Use these lines'}
  task={use}
  {onclose}
>
  {#each Object.entries(cluster.setups ?? {}) as [saved, text] (saved)}
    <div class="row">
      <Button onclick={() => (chosen = text.split('\n'))}>{saved}</Button>
      <span class="soft code clip grow">{text.replaceAll('\n', '; ')}</span>
      <Button
        kind="ghost"
        icon={Trash2}
        label="Delete the set-up {saved}"
        onclick={() => api.saveSetup({ cluster: cluster.id, name: saved, lines: null }).catch(toasts.report)}
      />
    </div>
  {/each}
  <div class="row"><SearchBox label="Filter the list" bind:value={filter} /></div>
  <div class="choices fixed">
    <Loaded title="Asking for modules and environments…" load={() => api.listEnvironments({ cluster: cluster.id })}>
      {#snippet children(environments)}
        {const choices = $derived(choicesIn(environments))}
        {#each choices.slice(0, MOST_SHOWN) as { name: own, line, kind } (line)}
          <label class="row hoverable" title={line}>
            <input type="checkbox" checked={chosen.includes(line)} onchange={() => toggle(line)} />
            <span class="code clip grow">{own}</span><span class="soft">{kind}</span>
          </label>
        {:else}
          <p class="soft">
            {filter ? 'Nothing matches.' : `${cluster.title} lists no modules and no conda environments.`}
          </p>
        {/each}
        {#if choices.length > MOST_SHOWN}<p class="soft">Type to find the other {choices.length - MOST_SHOWN}.</p>{/if}
      {/snippet}
    </Loaded>
  </div>
  {#if chosen.length > 0}<pre>{chosen.join('\n')}</pre>{/if}
  <TextField
    label="Save under a name"
    placeholder="Optional"
    help="A sweep file can then say setup: NAME."
    bind:value={name}
  />
</TaskDialog>

<style>
  .choices {
    height: 200px;
    overflow-y: auto;
    border: 1px solid var(--border);
    border-radius: var(--radius);
  }
  label,
  p {
    padding: 3px 10px;
  }
  pre {
    white-space: pre-wrap;
  }
</style>
