<script lang="ts">
  import Package from '@lucide/svelte/icons/package';
  import Plus from '@lucide/svelte/icons/plus';
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import Field from '../../ui/Field.svelte';
  import TextField from '../../ui/TextField.svelte';
  import FolderField from '../files/FolderField.svelte';
  import LocalFiles from './LocalFiles.svelte';
  import SettingRows from './SettingRows.svelte';
  import SetupDialog from './SetupDialog.svelte';

  let {
    cluster,
    draft = $bindable(),
    problem,
  }: { cluster: ClusterView; draft: SweepDraft; problem: Problem | null } = $props();

  const SETUP_EXAMPLE = 'module load cuda\nconda activate my-env';
  let picking = $state(false);
  const connect = (): Promise<string> => api.connect({ cluster: cluster.id }).then(() => cluster.id);
</script>

<LocalFiles bind:files={draft.files} />
<FolderField
  {connect}
  label="Working folder"
  placeholder={draft.files.length > 0 ? "The run's own copy of the files" : "The run's own folder"}
  help={draft.workdir ? 'If it is in a git repository, each attempt records the commit.' : undefined}
  bind:value={draft.workdir}
  error={errorAt(problem, 'workdir')}
/>
<Field label="Set-up lines" error={errorAt(problem, 'setup')}>
  {#snippet children(attributes)}
    <textarea
      class="code"
      rows="2"
      spellcheck="false"
      placeholder={SETUP_EXAMPLE}
      bind:value={draft.setup}
      {...attributes}></textarea>
  {/snippet}
</Field>
<TextField
  label="Container"
  class="code"
  placeholder="docker://python:3.12, or the path of an image"
  help={draft.container.image
    ? 'The script runs in it under Apptainer or Singularity, after the set-up lines.'
    : undefined}
  bind:value={draft.container.image}
  error={problem?.field?.startsWith('container.binds') ? undefined : errorAt(problem, 'container')}
/>
{#if draft.container.image.trim()}
  <TextField
    label="More folders to bind"
    class="code"
    placeholder="/scratch/data, /refs:/mnt/refs"
    bind:value={draft.container.binds}
    error={errorAt(problem, 'container.binds')}
  />
{/if}
<SettingRows bind:rows={draft.env} noun="Variable" section="env" {problem} />
<TextField
  label="Secrets"
  class="code"
  placeholder="WANDB_API_KEY, HF_TOKEN"
  help="Names of variables. Their values come from this computer's environment, or you are asked when you submit."
  bind:value={draft.secrets}
  error={errorAt(problem, 'secrets')}
/>
<div class="row chips">
  <Button icon={Package} onclick={() => (picking = true)}>Pick or save a set-up</Button>
  <Button kind="ghost" icon={Plus} onclick={() => draft.env.push({ name: '', value: '', raw: false })}>
    Environment variable
  </Button>
</div>

{#if picking}<SetupDialog {cluster} bind:lines={draft.setup} onclose={() => (picking = false)} />{/if}
