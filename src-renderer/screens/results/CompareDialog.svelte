<script lang="ts">
  import { untrack } from 'svelte';
  import { countsInWords } from '$contract/jobs';
  import { clusters } from '../../state/clusters.svelte';
  import { sweeps } from '../../state/sweeps.svelte';
  import { formatInstant } from '../../ui/format';
  import SearchBox from '../../ui/SearchBox.svelte';
  import { matcher } from '../../ui/table';
  import TaskDialog from '../../ui/TaskDialog.svelte';

  interface Props {
    sweep: string;
    others: string[];
    onchosen: (others: string[]) => void;
    onclose: () => void;
  }
  const { sweep, others, onchosen, onclose }: Props = $props();

  let chosen = $state(untrack(() => [...others]));
  let filter = $state('');
  const all = $derived(
    clusters.all.flatMap(({ id, title }) =>
      sweeps.on(id).flatMap((one) => (one.id === sweep ? [] : { ...one, title })),
    ),
  );
  const shown = $derived(
    all.filter(({ id, title }) => chosen.includes(id) || (matcher(filter)?.(`${id} ${title}`) ?? true)),
  );
</script>

<TaskDialog
  title="Compare with"
  width={640}
  action="Show"
  task={() => Promise.resolve(onchosen($state.snapshot(chosen)))}
  {onclose}
>
  <div class="row"><SearchBox label="Filter sweeps" bind:value={filter} /></div>
  <div class="stack snug list">
    {#each shown as { id, title, createdAt, counts } (id)}
      <label class="row">
        <input type="checkbox" value={id} bind:group={chosen} />
        <span class="fixed">{id}</span>
        <span class="soft clip small">{title} · {formatInstant(createdAt)} · {countsInWords(counts)}</span>
      </label>
    {:else}
      <p class="soft">There is no other sweep.</p>
    {/each}
  </div>
</TaskDialog>

<style>
  .list {
    max-height: 320px;
    overflow-y: auto;
  }
</style>
