<script lang="ts">
  import type { Site } from '$contract/clusters';
  import type { Problem } from '$contract/problem';
  import type { ResourceName } from '$contract/sweep-names';
  import { formatDuration } from '$contract/units';
  import { errorAt } from '../../ui/field-errors';
  import SelectField, { type Choice } from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    resources: Record<string, string>;
    offered: readonly ResourceName[];
    /** Null while the cluster has not been asked. */
    site: Site | null;
    /** The partition that the runs go to, which the script may have named. */
    planned: string | null;
    parameterNames: string[];
    problem: Problem | null;
  }
  let { resources = $bindable(), offered, site, planned, parameterNames, problem }: Props = $props();

  const chosen = $derived(planned ?? resources.partition);
  const partition = $derived(site?.partitions.find(({ name, isDefault }) => (chosen ? name === chosen : isDefault)));
  const defaultPartition = $derived(site?.partitions.find(({ isDefault }) => isDefault));
  const named = (names: string[] = []): Choice[] => names.map((name) => ({ value: name, label: name }));
  const partitions = $derived(
    site?.partitions.map(({ name, gpuModels }) => ({
      value: name,
      label: gpuModels.length > 0 ? `${name} (GPUs)` : name,
    })) ?? [],
  );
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
      help: partition?.maxSeconds ? `At most ${formatDuration(partition.maxSeconds)}` : undefined,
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
    { key: 'constraint', label: 'Node features', blank: site?.features[0] ? `such as ${site.features[0]}` : '' },
    { key: 'exclusive', label: 'Whole nodes', blank: 'No', choices: [{ value: 'true', label: 'Yes' }] },
    { key: 'extra', label: 'Other options', blank: '--mail-type=END' },
  ]);
  const varied = $derived(parameterNames.map((name) => ({ value: `{${name}}`, label: `From {${name}}` })));
</script>

<div class="grid">
  {#each fields.filter(({ key }) => offered.includes(key)) as { key, label, blank, choices, help } (key)}
    {const error = $derived(errorAt(problem, `resources.${key}`))}
    <div class={{ wide: key === 'extra' }}>
      <!-- A list that the cluster does not give has to be typed. -->
      {#if choices && (choices.length > 0 || !site)}
        <SelectField
          {label}
          {help}
          {error}
          choices={[{ value: '', label: blank }, ...choices, ...varied]}
          bind:value={() => resources[key] ?? '', (value) => (resources[key] = value)}
        />
      {:else}
        <TextField
          {label}
          {help}
          {error}
          placeholder={blank}
          bind:value={() => resources[key] ?? '', (value) => (resources[key] = value ?? '')}
        />
      {/if}
    </div>
  {/each}
</div>

<style>
  .wide {
    grid-column: 1 / -1;
  }
</style>
