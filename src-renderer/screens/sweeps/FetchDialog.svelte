<script lang="ts" module>
  const memory = $state({ pattern: '*', to: '' });
</script>

<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { untrack } from 'svelte';
  import type { Sweep } from '$contract/sweeps';
  import { plural } from '$contract/common';
  import { api } from '../../state/core';
  import { picker } from '../../state/file-picker.svelte';
  import Button from '../../ui/Button.svelte';
  import Field from '../../ui/Field.svelte';
  import Notice from '../../ui/Notice.svelte';
  import SelectField from '../../ui/SelectField.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    sweep: Sweep;
    selected: number[];
    /** Whether even a single selected run is what is wanted. */
    isChosen?: boolean;
    onclose: () => void;
  }
  const { sweep, selected, isChosen = false, onclose }: Props = $props();

  let which = $state(untrack(() => (isChosen || selected.length > 1 ? 'selected' : 'all')));
  /** How many files exist already, and for which request. */
  let clash = $state.raw<{ count: number; request: string } | null>(null);
  const completed = $derived(sweep.runs.flatMap((run) => (run.state === 'completed' ? run.index : [])));
  const choices = $derived([
    { value: 'all', label: `All ${plural(sweep.runs.length, 'run')}` },
    ...(completed.length > 0 ? [{ value: 'completed', label: `The ${completed.length} that completed` }] : []),
    ...(selected.length > 0 ? [{ value: 'selected', label: `The ${selected.length} selected` }] : []),
  ]);
  const request = $derived({ sweep: sweep.id, ...memory, runs: { completed, selected }[which] });
  const clashing = $derived(clash?.request === JSON.stringify(request) ? clash.count : 0);

  async function start(): Promise<boolean> {
    const outcome = await api.fetchRunFiles({ ...request, existing: clashing > 0 ? 'replace' : 'ask' });
    if ('conflicts' in outcome) clash = { count: outcome.conflictCount, request: JSON.stringify(request) };
    return 'transfer' in outcome;
  }

  async function browse(): Promise<void> {
    memory.to = (await picker.pickLocal('destination'))[0] ?? memory.to;
  }
</script>

<TaskDialog
  title="Fetch files"
  action={clashing > 0 ? 'Replace them' : 'Fetch'}
  disabled={!memory.to.trim()}
  task={start}
  {onclose}
>
  <TextField
    label="Files"
    class="code"
    help="Of what each run wrote, as in *.csv, **/*.png or {'{data_dir}{index}'}.*"
    bind:value={memory.pattern}
    data-initial-focus
  />
  <SelectField label="Of" {choices} bind:value={which} />
  <Field label="Into" help="It is made if need be. Each run gets a folder there that is named by its parameters.">
    {#snippet children(attributes)}
      <div class="row">
        <input spellcheck="false" placeholder="A folder on this computer" bind:value={memory.to} {...attributes} />
        <Button icon={FolderOpen} label="Browse for a folder" onclick={browse} />
      </div>
    {/snippet}
  </Field>
  {#if clashing > 0}<Notice
      tone="waiting"
      problem={{ message: `That folder already has ${plural(clashing, 'file')} of these.` }}
    />{/if}
</TaskDialog>
