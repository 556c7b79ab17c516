<script lang="ts">
  import Check from '@lucide/svelte/icons/check';
  import Copy from '@lucide/svelte/icons/copy';
  import Button from './Button.svelte';

  const { text, label }: { text: string | (() => string); label: string } = $props();
  let copied = $state(false);

  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(typeof text === 'string' ? text : text());
    copied = true;
    setTimeout(() => (copied = false), 1500);
  }
</script>

<Button kind="ghost" icon={copied ? Check : Copy} {label} onclick={copy} />
