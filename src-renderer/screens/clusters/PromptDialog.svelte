<script lang="ts">
  import type { Prompt } from '$contract/clusters';
  import { withoutEscapes } from '$contract/common';
  import { api, onEvent } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import TextField from '../../ui/TextField.svelte';

  let prompt = $state.raw<Prompt | undefined>();
  let typed = $state<string[]>([]);
  let remember = $state(false);

  function take([next]: Prompt[]): void {
    if (next?.id === prompt?.id) return;
    typed = next?.question.kind === 'secrets' ? next.question.fields.map(() => '') : [];
    remember = false;
    prompt = next;
  }

  $effect(() => {
    api.listPrompts({}).then(take, () => undefined);
    return onEvent('prompts', ({ prompts }) => take(prompts));
  });

  function answer(answers: string[] | null): void {
    if (prompt) api.answerPrompt({ id: prompt.id, answers, remember }).catch(toasts.report);
  }
</script>

{#each prompt ? [prompt] : [] as { id, question, clusterName } (id)}
  <Dialog
    title={question.kind === 'host-key' ? `Is this really ${clusterName}?` : question.title}
    width={500}
    onclose={() => answer(null)}
    onsubmit={() => answer([...typed])}
  >
    {#if question.kind === 'host-key'}
      <p class="wrap">
        This is your first connection to <strong>{question.host}</strong>. Its {question.keyType} key has this fingerprint:
      </p>
      <pre class="fingerprint wrap">{question.fingerprint}</pre>
      <p class="soft wrap">
        Compare it with the one that your site publishes. If you trust it, it is added to {question.file}.
      </p>
    {:else}
      {#if question.instructions}<pre class="wrap">{withoutEscapes(question.instructions)}</pre>{/if}
      {#each question.fields as { label, echo }, index (index)}
        <TextField
          label={withoutEscapes(label).trim()}
          type={echo ? 'text' : 'password'}
          bind:value={typed[index]}
          data-initial-focus
        />
      {/each}
      {#if question.remember}
        <label class="row">
          <input type="checkbox" bind:checked={remember} />
          {question.remember === 'keychain'
            ? "Remember it in this computer's keychain"
            : 'Remember it until Jobdeck is closed'}
        </label>
      {/if}
    {/if}
    {#snippet buttons()}
      <Button onclick={() => answer(null)} data-initial-focus>Cancel</Button>
      <Button kind="primary" type="submit">{question.kind === 'host-key' ? 'Trust and connect' : 'Continue'}</Button>
    {/snippet}
  </Dialog>
{/each}

<style>
  pre {
    padding: 10px 12px;
    border-radius: var(--radius);
    background: var(--surface-sunken);
    white-space: pre-wrap;
  }
  .fingerprint {
    font-weight: 600;
    user-select: all;
  }
</style>
