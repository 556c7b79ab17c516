<script lang="ts">
  import Plus from '@lucide/svelte/icons/plus';
  import { tick, untrack } from 'svelte';
  import { placeholdersIn, type PlanPreview } from '$contract/sweeps';
  import type { ParameterDraft, SweepDraft } from '$contract/preferences';
  import { BUILT_IN_NAMES, newToken, type Problem } from '$contract/common';
  import Button from '../../ui/Button.svelte';
  import { errorAt } from '../../ui/field-errors';
  import { isDrawn, newParameter } from './draft';
  import ExclusionRows from './ExclusionRows.svelte';
  import ParameterRow from './ParameterRow.svelte';
  import SettingRows from './SettingRows.svelte';
  import TableField from './TableField.svelte';

  interface Props {
    draft: SweepDraft;
    names: string[];
    preview: PlanPreview | null;
    problem: Problem | null;
  }
  let { draft = $bindable(), names, preview, problem }: Props = $props();

  let list: HTMLElement;
  let hasTable = $state(draft.table !== '');
  const defined = $derived([...names, ...BUILT_IN_NAMES, ...draft.constants.map(({ name }) => name.trim())]);
  const undefinedNames = $derived(
    placeholdersIn([draft.script, ...Object.values(draft.resources)].join('\n'), draft.syntax).filter(
      (name) => !defined.includes(name),
    ),
  );
  const pairError = $derived(problem?.field?.startsWith('zip') && errorAt(problem, problem.field));

  const hasRange = $derived(draft.parameters.some(({ kind }) => isDrawn(kind)));
  // A range means nothing in a grid.
  $effect(() => {
    if (hasRange) untrack(() => (draft.search.method ||= 'random'));
  });

  async function addParameter(name = ''): Promise<void> {
    draft.parameters.push(newParameter(name));
    await tick();
    list.lastElementChild?.querySelectorAll('input')[name === '' ? 0 : 1]?.focus();
  }

  function pair(parameter: ParameterDraft, partner: ParameterDraft | undefined): void {
    if (partner) partner.pair ||= newToken();
    parameter.pair = partner?.pair ?? '';
  }

  function removeTable(): void {
    [draft.table, hasTable] = ['', false];
  }
</script>

{#if hasTable}
  <TableField bind:text={draft.table} shape={preview?.table} error={errorAt(problem, 'table')} onremove={removeTable} />
{/if}
<div class={['stack', 'parameters', { none: draft.parameters.length === 0 }]} bind:this={list}>
  {#each draft.parameters as parameter, index (parameter)}
    {const name = $derived(parameter.name.trim())}
    <ParameterRow
      bind:parameter={() => parameter, (changed) => (draft.parameters[index] = changed)}
      number={index + 1}
      earlier={draft.parameters.slice(0, index)}
      values={preview && Object.hasOwn(preview.parameters, name) ? preview.parameters[name] : undefined}
      error={errorAt(problem, `parameters.${name}`)}
      onpair={(partner) => pair(parameter, partner)}
      onremove={() => draft.parameters.splice(index, 1)}
    />
  {/each}
</div>
{#if pairError}<p class="error">{pairError}</p>{/if}
<ExclusionRows bind:rules={draft.exclude} {names} error={errorAt(problem, 'exclude')} />
<SettingRows bind:rows={draft.constants} noun="Constant" section="constants" {problem} />
<div class="row chips">
  <Button icon={Plus} onclick={() => addParameter()}>Add a parameter</Button>
  {#if !hasTable}<Button kind="ghost" icon={Plus} onclick={() => (hasTable = true)}>Table of runs</Button>{/if}
  <Button kind="ghost" icon={Plus} disabled={names.length === 0} onclick={() => draft.exclude.push({})}>
    Exclusion
  </Button>
  <Button kind="ghost" icon={Plus} onclick={() => draft.constants.push({ name: '', value: '', raw: false })}>
    Constant
  </Button>
  {#each undefinedNames.slice(0, 6) as name (name)}
    <Button kind="ghost" icon={Plus} onclick={() => addParameter(name)}>Define {`{${name}}`}</Button>
  {/each}
</div>

<style>
  .parameters {
    gap: 8px;
  }
  .none {
    display: none;
  }
</style>
