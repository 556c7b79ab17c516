<script lang="ts">
  import { untrack } from 'svelte';
  import type { Job } from '$contract/jobs';
  import { plural } from '$contract/common';
  import type { ClusterView } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import { formatSpan } from '../../ui/format';
  import SelectField from '../../ui/SelectField.svelte';
  import TaskDialog from '../../ui/TaskDialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    cluster: ClusterView;
    jobs: Job[];
    ondone: () => unknown;
    onclose: () => void;
  }
  const { cluster, jobs, ondone, onclose }: Props = $props();

  const AS_THEY_ARE = 'As they are';
  /** Empty where the jobs differ. */
  const shared = (textOf: (job: Job) => string): string => {
    const [first = '', ...others] = new Set(jobs.map(textOf));
    return others.length === 0 ? first : '';
  };
  const before = {
    time: shared((job) => formatSpan(job.timeLimitSeconds)),
    partition: shared((job) => job.partition ?? ''),
    name: shared((job) => job.name),
  };
  const typed = $state({ ...before });
  let partitions = $state.raw([{ value: before.partition, label: before.partition || AS_THEY_ARE }]);
  const changes = $derived(
    Object.fromEntries(
      (['time', 'partition', 'name'] as const).flatMap((name) =>
        typed[name].trim() && typed[name] !== before[name] ? [[name, typed[name].trim()]] : [],
      ),
    ),
  );

  api.describeSite({ cluster: untrack(() => cluster.id) }).then(({ site }) => {
    const choices = site.partitions.map(({ name, maxSeconds }) => ({
      value: name,
      label: `${name} (${maxSeconds === null ? 'no time limit' : `up to ${formatSpan(maxSeconds)}`})`,
    }));
    partitions = [...partitions.filter(({ value }) => !choices.some((choice) => choice.value === value)), ...choices];
  }, toasts.report);

  async function apply(): Promise<void> {
    const count = await api.editJobs({ cluster: cluster.id, ids: jobs.map(({ id }) => id), ...changes });
    toasts.say(`Changed ${plural(count, 'job')} on ${cluster.title}.`);
    ondone();
  }
</script>

<TaskDialog
  title="Change {jobs.length > 1 ? plural(jobs.length, 'waiting job') : `job ${jobs[0]?.id}`}"
  action="Change"
  disabled={Object.keys(changes).length === 0}
  task={apply}
  {onclose}
>
  <p>A job keeps its id and the time that it has waited.</p>
  <TextField
    label="Time limit"
    placeholder={AS_THEY_ARE}
    help="Such as 30m, 2:00:00 or 1-12. Some sites let you only shorten it."
    bind:value={typed.time}
    data-initial-focus
  />
  <SelectField label="Partition" choices={partitions} bind:value={typed.partition} />
  <TextField label="Name" placeholder={AS_THEY_ARE} bind:value={typed.name} />
</TaskDialog>
