<script lang="ts">
  import type { SweepDraft } from '$contract/preferences';
  import type { Problem } from '$contract/common';
  import { choicesOf } from '../../ui/choices';
  import { errorAt } from '../../ui/field-errors';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';
  import ScriptBox from './ScriptBox.svelte';

  interface Props {
    draft: SweepDraft;
    names: string[];
    problem: Problem | null;
    isChange: boolean;
  }
  let { draft = $bindable(), names, problem, isChange }: Props = $props();

  const SYNTAXES = choicesOf({ shell: 'Shell: ${HOME} stays', python: 'Python: ${{HOME}}, {n:03d}' });
  let editor: { insert(text: string): void };
  const insertable = $derived(
    new Set([
      ...names,
      ...draft.constants.map(({ name }) => name.trim()).filter(Boolean),
      'index',
      'run_dir',
      'output_dir',
      ...(draft.files.length > 0 ? ['files_dir'] : []),
    ]),
  );
</script>

<div class="top">
  <TextField label="Name" disabled={isChange} bind:value={draft.name} error={errorAt(problem, 'name')} />
  <SelectField label="Braces" choices={SYNTAXES} bind:value={draft.syntax} />
</div>
<ScriptBox bind:this={editor} bind:value={draft.script} error={errorAt(problem, 'script')} />
<div class="row chips soft">
  Insert
  {#each insertable as name (name)}
    <button type="button" class="code" onclick={() => editor.insert(`{${name}}`)}>{`{${name}}`}</button>
  {/each}
</div>

<style>
  .top {
    display: grid;
    grid-template-columns: minmax(0, 320px) minmax(0, 210px);
    justify-content: space-between;
    gap: 12px;
  }
  .chips > .code {
    padding: 3px 6px;
    border-radius: 4px;
    background: var(--surface-selected);
    color: var(--accent-text);
    font-size: 11.5px;
  }
</style>
