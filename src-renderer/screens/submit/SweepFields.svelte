<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import Plus from '@lucide/svelte/icons/plus';
  import { tick } from 'svelte';
  import type { Site } from '$contract/clusters';
  import { parentPath } from '$contract/files';
  import type { SweepDraft } from '$contract/preferences';
  import { inputError, type Problem } from '$contract/problem';
  import { BUILT_IN_NAMES, type ResourceName } from '$contract/sweep-names';
  import type { PlanPreview } from '$contract/sweeps';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import Field from '../../ui/Field.svelte';
  import ScriptEditor from '../../ui/ScriptEditor.svelte';
  import TextField from '../../ui/TextField.svelte';
  import FolderField from '../files/FolderField.svelte';
  import { picker } from '../files/picker.svelte';
  import { newParameter, placeholdersIn } from './draft';
  import FormSection from './FormSection.svelte';
  import ParameterRow from './ParameterRow.svelte';
  import ResourceFields from './ResourceFields.svelte';

  interface Props {
    cluster: string;
    draft: SweepDraft;
    offered: readonly ResourceName[];
    site: Site | null;
    preview: PlanPreview | null;
    problem: Problem | null;
  }
  let { cluster, draft = $bindable(), offered, site, preview, problem }: Props = $props();

  const MAX_SCRIPT_BYTES = 2 ** 20;
  const SETUP_EXAMPLE = 'module load cuda\nconda activate my-env';
  let editor: { insert(text: string): void };
  let parameterList: HTMLElement;
  const names = $derived([...new Set(draft.parameters.map(({ name }) => name.trim()).filter(Boolean))]);
  const undefinedNames = $derived(
    placeholdersIn(draft.script).filter((name) => ![...names, ...BUILT_IN_NAMES].includes(name)),
  );
  const scriptError = $derived(errorAt(problem, 'script'));

  const connect = (): Promise<string> => api.connect({ cluster }).then(() => cluster);

  async function openScript(): Promise<void> {
    const [path] = await picker.pick({
      cluster: await connect(),
      title: 'Choose a script',
      what: 'file',
      start: draft.workdir,
    });
    if (path === undefined) return;
    const { text, size } = await api.readFile({ cluster, path });
    if (size > MAX_SCRIPT_BYTES || (size > 0 && text === ''))
      throw inputError(`${path} is not a script: it is binary, or over 1 MiB.`);
    draft.script = text.replace(/^\uFEFF/, '').replace(/\r\n?/g, '\n');
    // Such a script is as a rule submitted from its own folder.
    draft.workdir ||= parentPath(path);
  }

  async function addParameter(name = ''): Promise<void> {
    draft.parameters.push(newParameter(name));
    await tick();
    parameterList.lastElementChild?.querySelectorAll('input')[name === '' ? 0 : 1]?.focus();
  }
</script>

<FormSection title="Script" help="What each run does. Write {'{name}'} where a parameter's value goes.">
  <div class="top">
    <div class="name"><TextField label="Name" bind:value={draft.name} error={errorAt(problem, 'name')} /></div>
    <Button icon={FolderOpen} onclick={() => openScript().catch(toasts.report)}>Open a script</Button>
  </div>
  <div class={['editor', { invalid: scriptError }]}>
    <ScriptEditor bind:this={editor} label="Script" bind:value={draft.script} />
  </div>
  {#if scriptError}<p class="error">{scriptError}</p>{/if}
  <div class="row chips soft">
    Insert
    {#each [...new Set([...names, 'index', 'run_dir', 'output_dir'])] as name (name)}
      <button type="button" class="code" onclick={() => editor.insert(`{${name}}`)}>{`{${name}}`}</button>
    {/each}
  </div>
</FormSection>

<FormSection title="Parameters" help="Every combination of values becomes a run. With none, this is a single job.">
  <div class={['stack', 'parameters', { none: draft.parameters.length === 0 }]} bind:this={parameterList}>
    {#each draft.parameters as parameter, place (parameter)}
      {const name = $derived(parameter.name.trim())}
      <ParameterRow
        bind:parameter={() => parameter, (changed) => (draft.parameters[place] = changed)}
        number={place + 1}
        values={preview && Object.hasOwn(preview.parameters, name) ? preview.parameters[name] : undefined}
        error={errorAt(problem, `parameters.${name}`)}
        onremove={() => draft.parameters.splice(place, 1)}
      />
    {/each}
  </div>
  <div class="row chips">
    <Button icon={Plus} onclick={() => addParameter()}>Add a parameter</Button>
    {#each undefinedNames.slice(0, 6) as name (name)}
      <Button kind="ghost" icon={Plus} onclick={() => addParameter(name)}>Define {`{${name}}`}</Button>
    {/each}
  </div>
</FormSection>

<FormSection
  title="Resources"
  help="For each run. A blank field is left to the script's own directives, or to the cluster."
>
  <ResourceFields
    bind:resources={draft.resources}
    {offered}
    {site}
    planned={preview?.partition ?? null}
    parameterNames={names}
    {problem}
  />
</FormSection>

<FormSection title="Environment" help="Where the script starts, and what happens before it.">
  <FolderField
    {connect}
    label="Working folder"
    placeholder="The run's own folder"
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
</FormSection>

<FormSection title="Options" help="How often and how fast the runs go, and what they record.">
  <div class="grid">
    <TextField label="Repeats" placeholder="1" bind:value={draft.repeats} error={errorAt(problem, 'repeats')} />
    <TextField
      label="Runs at a time"
      placeholder="No limit"
      bind:value={draft.maxConcurrent}
      error={errorAt(problem, 'maxConcurrent')}
    />
    <TextField
      label="Seconds per sample"
      placeholder="10"
      disabled={!draft.telemetry}
      bind:value={draft.intervalSeconds}
      error={errorAt(problem, 'telemetry.intervalSeconds')}
    />
  </div>
  <label class="row"><input type="checkbox" bind:checked={draft.telemetry} />Record CPU and memory</label>
</FormSection>

<style>
  .top {
    display: flex;
    align-items: flex-end;
    justify-content: space-between;
    gap: 12px;
  }
  .name {
    flex: 0 1 320px;
  }
  .editor {
    display: flex;
    overflow: hidden;
    border: 1px solid var(--border-strong);
    border-radius: var(--radius);
    background: var(--surface-raised);
  }
  .editor :global(.cm-editor) {
    max-height: 46vh;
  }
  .editor :global(:is(.cm-content, .cm-gutter)) {
    min-height: 112px;
  }
  .editor:focus-within {
    outline: 2px solid var(--accent-text);
    outline-offset: -1px;
  }
  .invalid {
    border-color: var(--bad);
  }
  .error {
    color: var(--bad);
    font-size: 12px;
  }
  .parameters {
    gap: 8px;
  }
  .none {
    display: none;
  }
  .chips {
    flex-wrap: wrap;
    gap: 5px;
    font-size: 12px;
  }
  .chips > .code {
    padding: 3px 6px;
    border-radius: 4px;
    background: var(--surface-selected);
    color: var(--accent-text);
    font-size: 11.5px;
  }
</style>
