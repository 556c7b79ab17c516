<script lang="ts">
  import type { SchedulerInfo, Site } from '$contract/clusters';
  import { formatDuration, type Problem, type ResourceName } from '$contract/common';
  import type { Resources } from '$contract/sweeps';
  import { toChoice, type Choice } from '../../ui/choices';
  import { errorAt } from '../../ui/field-errors';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';
  import { joinValues, splitValues } from './draft';
  import FilterBuilder from './FilterBuilder.svelte';

  interface Props {
    resources: Record<string, string>;
    offered: readonly ResourceName[];
    info: SchedulerInfo | null;
    /** Null while the cluster has not been asked. */
    site: Site | null;
    /** The partition that the runs go to, which the script may have named. */
    planned: string | null;
    parameterNames: string[];
    /** What a batch script asks for by itself, which a blank field stands for. */
    meaning?: Resources | null;
    problem: Problem | null;
  }
  let { resources = $bindable(), offered, info, site, planned, parameterNames, meaning, problem }: Props = $props();

  const chosen = $derived(planned ?? resources.partition);
  const partition = $derived(site?.partitions.find(({ name, isDefault }) => (chosen ? name === chosen : isDefault)));
  const defaultPartition = $derived(site?.partitions.find(({ isDefault }) => isDefault));
  const named = (names: string[] = []): Choice[] => names.map(toChoice);
  const partitions = $derived(
    site?.partitions.map(({ name, gpuModels }) => ({
      value: name,
      label: gpuModels.length > 0 ? `${name} (GPUs)` : name,
    })) ?? [],
  );
  /** Schedulers disagree on whether `2:30` starts with hours, so the form says how it reads it. */
  const timeReading = $derived.by(() => {
    const [, minutes, seconds] = /^(\d+)(?::(\d+))?$/.exec(resources.time?.trim() ?? '') ?? [];
    return (
      minutes &&
      `${minutes} min${Number(seconds) ? ` ${Number(seconds)} s` : ''}. For hours: ${minutes}:${seconds ?? '00'}:00`
    );
  });
  const wantsGpus = $derived(Boolean(resources.gpuModel) || Number(resources.gpus) > 0);

  const fields: { key: ResourceName; label: string; blank: string; choices?: Choice[]; help?: string }[] = $derived([
    {
      key: 'partition',
      label: 'Partition',
      blank:
        planned && !resources.partition
          ? `Script's (${planned})`
          : defaultPartition
            ? `Default (${defaultPartition.name})`
            : 'Default',
      choices: partitions,
    },
    { key: 'account', label: 'Account', blank: 'Default', choices: named(site?.accounts) },
    { key: 'qos', label: 'QOS', blank: 'Default', choices: named(site?.qos) },
    {
      key: 'time',
      label: 'Time limit',
      blank: 'hh:mm:ss',
      help: timeReading ?? (partition?.maxSeconds ? `At most ${formatDuration(partition.maxSeconds)}` : undefined),
    },
    { key: 'nodes', label: 'Nodes', blank: '1' },
    { key: 'tasks', label: 'Tasks', blank: '1' },
    { key: 'tasksPerNode', label: 'Tasks per node', blank: 'Any' },
    { key: 'cpus', label: 'CPUs per task', blank: '1' },
    { key: 'memory', label: 'Memory per node', blank: 'such as 4G' },
    { key: 'gpus', label: 'GPUs per node', blank: resources.gpuModel ? '1' : '0' },
    {
      key: 'gpuModel',
      label: 'GPU model',
      blank: 'Any',
      choices: named(partition?.gpuModels.length ? partition.gpuModels : site?.gpuModels),
      help: wantsGpus && partition?.gpuModels.length === 0 ? `${partition.name} lists no GPU models` : undefined,
    },
    { key: 'types', label: 'Job types', blank: 'such as besteffort' },
    { key: 'constraint', label: 'Node features', blank: site?.features[0] ? `such as ${site.features[0]}` : '' },
    { key: 'exclusive', label: 'Whole nodes', blank: 'No', choices: [{ value: 'true', label: 'Yes' }] },
    { key: 'extra', label: 'Other options', blank: '' },
  ]);
  const varied = $derived(parameterNames.map((name) => ({ value: `{${name}}`, label: `From {${name}}` })));
  const id = $props.id();
  const filters = $derived(site?.filters ?? []);
  // Read once, so that a field does not vanish while it is being emptied.
  const filledAtFirst = Object.keys(resources).filter((key) => resources[key]);
  const shown = $derived(
    fields.filter(
      ({ key }) =>
        offered.includes(key) &&
        (filledAtFirst.includes(key) || (info ? !info.capabilities.minorResources.includes(key) : key !== 'types')),
    ),
  );
  const types = $derived(splitValues(resources.types ?? ''));

  function setBestEffort(isOn: boolean): void {
    resources.types = joinValues([...types.filter((type) => type !== 'besteffort'), ...(isOn ? ['besteffort'] : [])]);
  }

  function addCondition(condition: string): void {
    const before = resources.constraint?.trim() ?? '';
    resources.constraint = before
      ? `${/\bor\b/i.test(before.replace(/\([^()]*\)/g, '')) ? `(${before})` : before} AND ${condition}`
      : condition;
  }
</script>

<div class="grid">
  {#each shown as { key, label: usual, blank: usualBlank, choices, help } (key)}
    {const own = $derived(
      meaning?.[key] && `Script's (${meaning[key] === 'true' ? 'yes' : [meaning[key]].flat().join(', ')})`,
    )}
    {const blank = $derived(own ?? usualBlank)}
    {const error = $derived(errorAt(problem, `resources.${key}`))}
    {const label = $derived(info?.words[key] ?? usual)}
    {const hasBuilder = $derived(key === 'constraint' && filters.length > 0)}
    {const isOpenList = $derived(info?.capabilities.listsAll === false && (key === 'partition' || key === 'account'))}
    <div class={{ wide: key === 'extra' || hasBuilder, built: hasBuilder }}>
      <!-- A list that the cluster does not give in full has to be typed. -->
      {#if choices && (choices.length > 0 || !site) && !isOpenList}
        <SelectField
          {label}
          {help}
          {error}
          choices={[
            { value: '', label: blank },
            ...choices.map((choice) =>
              key === 'gpuModel' ? { ...choice, value: joinValues([choice.value]) } : choice,
            ),
            ...varied,
          ]}
          bind:value={() => resources[key] ?? '', (value) => (resources[key] = value)}
        />
      {:else}
        <TextField
          {label}
          {help}
          {error}
          placeholder={own ?? info?.examples[key] ?? blank}
          list={choices && `${id}-${key}`}
          bind:value={() => resources[key] ?? '', (value) => (resources[key] = value ?? '')}
        />
        {#if choices}<datalist id="{id}-{key}">
            {#each choices as { value } (value)}<option {value}></option>{/each}
          </datalist>{/if}
      {/if}
      {#if hasBuilder}<FilterBuilder {filters} onadd={addCondition} />{/if}
    </div>
  {/each}
</div>
{#if shown.some(({ key }) => key === 'types')}
  <label class="row">
    <input type="checkbox" bind:checked={() => types.includes('besteffort'), setBestEffort} />
    Best effort: use idle nodes, and be killed when another job needs them
  </label>
{/if}

<style>
  .wide {
    grid-column: 1 / -1;
  }
  .built {
    display: grid;
    grid-template-columns: 1fr auto;
    align-items: end;
    gap: 8px;
  }
</style>
