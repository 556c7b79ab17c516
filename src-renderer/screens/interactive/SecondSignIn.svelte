<script lang="ts">
  import { interactive } from '../../state/interactive.svelte';
  import Button from '../../ui/Button.svelte';
  import Dialog from '../../ui/Dialog.svelte';
</script>

{#each interactive.question ? [interactive.question] : [] as question (question)}
  <Dialog title="Sign in a second time?" onclose={() => question.answer(false)} onsubmit={() => question.answer(true)}>
    <p>The server allows no further session on Jobdeck's connection. This needs a connection of its own.</p>
    {#snippet buttons()}
      <Button onclick={() => question.answer(false)}>Not now</Button>
      <Button kind="primary" type="submit">Sign in again</Button>
    {/snippet}
  </Dialog>
{/each}
