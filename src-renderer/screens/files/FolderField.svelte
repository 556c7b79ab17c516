<script lang="ts">
  import FolderOpen from '@lucide/svelte/icons/folder-open';
  import { toProblem, type Problem } from '$contract/common';
  import { picker } from '../../state/file-picker.svelte';
  import Button from '../../ui/Button.svelte';
  import Field from '../../ui/Field.svelte';
  import Notice from '../../ui/Notice.svelte';

  interface Props {
    label: string;
    value: string;
    placeholder: string;
    help?: string;
    error?: string;
    /** Signs in if need be, and gives the id of the cluster to browse. */
    connect: () => Promise<string>;
  }
  let { label, value = $bindable(), placeholder, help, error, connect }: Props = $props();
  let busy = $state(false);
  let failure = $state.raw<Problem>();

  async function browse(): Promise<void> {
    busy = true;
    failure = undefined;
    const cluster = await connect().catch((cause: unknown) => void (failure = toProblem(cause)));
    busy = false;
    if (cluster === undefined) return;
    const [path] = await picker.pick({
      cluster,
      title: `Choose the ${label.toLowerCase()}`,
      what: 'folder',
      start: value,
    });
    value = path ?? value;
  }
</script>

<Field {label} {help} {error}>
  {#snippet children(attributes)}
    <div class="row tight">
      <input autocomplete="off" spellcheck="false" {placeholder} bind:value {...attributes} />
      <Button icon={FolderOpen} label="Browse for a folder" {busy} onclick={browse} />
    </div>
    {#if failure}<Notice problem={failure} />{/if}
  {/snippet}
</Field>
