<script lang="ts" module>
  interface Form {
    kind: 'shell' | 'jupyter' | 'command';
    script: string;
    resources: Record<string, string>;
    workdir: string;
    setup: string;
  }
  /** As it was last started on each cluster. */
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- read only when the dialog opens
  const lastForms = new Map<string, Form>();
</script>

<script lang="ts">
  import Package from '@lucide/svelte/icons/package';
  import { untrack } from 'svelte';
  import type { Site } from '$contract/clusters';
  import { RESOURCE_NAMES, toProblem, type Problem } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { interactive } from '../../state/interactive.svelte';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import Field from '../../ui/Field.svelte';
  import Segmented from '../../ui/Segmented.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';
  import FolderField from '../files/FolderField.svelte';
  import { resourcesOf } from '../submit/draft';
  import ResourceFields from '../submit/ResourceFields.svelte';
  import SetupDialog from '../submit/SetupDialog.svelte';

  const { cluster, onclose }: { cluster: ClusterView; onclose: () => void } = $props();

  const KINDS: { value: Form['kind']; label: string }[] = [
    { value: 'shell', label: 'Shell' },
    { value: 'jupyter', label: 'JupyterLab' },
    { value: 'command', label: 'My own command' },
  ];
  const SETUP_EXAMPLE = 'module load cuda\nconda activate my-env';
  const id = untrack(() => cluster.id);
  let form = $state<Form>(
    lastForms.get(id) ?? { kind: 'shell', script: '', resources: { time: '1:00:00' }, workdir: '', setup: '' },
  );
  let site = $state.raw<Site | null>(null);
  let problem = $state.raw<Problem | null>(null);
  let picking = $state(false);
  const offered = $derived(cluster.detected?.capabilities.resources ?? RESOURCE_NAMES);
  const connect = (): Promise<string> => api.connect({ cluster: id }).then(() => id);
  api.describeSite({ cluster: id }).then(
    (described) => (site = described.site),
    () => undefined,
  );

  async function start(): Promise<boolean> {
    const { kind, script, workdir, setup } = form;
    const definition = {
      script,
      setup,
      resources: resourcesOf(form.resources, offered),
      ...(workdir.trim() && { workdir }),
    };
    problem = null;
    lastForms.set(id, $state.snapshot(form));
    try {
      await interactive.follow(await api.startInteractive({ cluster: id, kind, definition }));
      return true;
    } catch (error) {
      problem = toProblem(error);
      if (/^(resources\.|script|workdir|setup)/.test(problem.field ?? '')) return false;
      throw error;
    }
  }
</script>

<TaskDialog title="An interactive job on {cluster.title}" width={680} action="Start" task={start} {onclose}>
  <div class="row"><Segmented label="What to run" options={KINDS} bind:value={form.kind} /></div>
  {#if form.kind === 'command'}
    <TextField
      label="Command"
      class="code"
      placeholder="tensorboard --logdir runs --port {'{port}'}"
      help="Other users of the node can reach a port. To keep them out, have the program ask for $JOBDECK_TOKEN."
      error={errorAt(problem, 'script')}
      bind:value={form.script}
    />
  {/if}
  <ResourceFields
    bind:resources={form.resources}
    {offered}
    info={cluster.detected}
    {site}
    planned={null}
    parameterNames={[]}
    {problem}
  />
  <FolderField
    {connect}
    label="Working folder"
    placeholder="Home"
    bind:value={form.workdir}
    error={errorAt(problem, 'workdir')}
  />
  <Field label="Set-up lines" error={errorAt(problem, 'setup')}>
    {#snippet children(attributes)}
      <textarea
        class="code"
        rows="2"
        spellcheck="false"
        placeholder={SETUP_EXAMPLE}
        bind:value={form.setup}
        {...attributes}></textarea>
    {/snippet}
  </Field>
  {#snippet aside()}<Button icon={Package} onclick={() => (picking = true)}>Pick a set-up</Button>{/snippet}
</TaskDialog>
{#if picking}<SetupDialog {cluster} bind:lines={form.setup} onclose={() => (picking = false)} />{/if}
