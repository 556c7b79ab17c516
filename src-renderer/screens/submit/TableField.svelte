<script lang="ts">
  import X from '@lucide/svelte/icons/x';
  import type { PlanPreview } from '$contract/sweeps';
  import { plural } from '$contract/common';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Field from '../../ui/Field.svelte';
  import SampleTable from '../../ui/SampleTable.svelte';

  interface Props {
    text: string;
    shape: PlanPreview['table'] | undefined;
    error: string | undefined;
    onremove: () => void;
  }
  let { text = $bindable(), shape, error, onremove }: Props = $props();
  let input: HTMLInputElement;
  const read = $derived(text.trim() && !error && shape?.count ? shape : null);

  async function readChosen(): Promise<void> {
    const bytes = await input.files?.[0]?.arrayBuffer();
    input.value = '';
    // The detector is large, so it is loaded when needed.
    const { decodeText } = await import('$contract/decode-text');
    if (bytes) text = decodeText(new Uint8Array(bytes));
  }
</script>

<Field label="Table of runs" {error}>
  {#snippet children(attributes)}
    <textarea
      class="code"
      rows="4"
      wrap="off"
      spellcheck="false"
      placeholder="Paste cells from a spreadsheet. The first row names the parameters."
      bind:value={text}
      {...attributes}></textarea>
  {/snippet}
</Field>
{#if read}<SampleTable label="The table as it was read" columns={read.columns} rows={read.first} />{/if}
<div class="row">
  <span class="soft grow">{read ? `${plural(read.count, 'row')}, each crossed with the parameters below` : ''}</span>
  <input
    bind:this={input}
    type="file"
    accept=".csv,.tsv,.txt"
    hidden
    onchange={() => readChosen().catch(toasts.report)}
  />
  <Button onclick={() => input.click()}>Read a CSV file</Button>
  <Button kind="ghost" icon={X} label="Remove the table" onclick={onremove} />
</div>
