<script lang="ts">
  import FileDown from '@lucide/svelte/icons/file-down';
  import FileUp from '@lucide/svelte/icons/file-up';
  import type { ProfileSettings } from '$contract/clusters';
  import { plural } from '$contract/common';
  import { clusters } from '../../state/clusters.svelte';
  import { api } from '../../state/core';
  import { toasts } from '../../state/toasts.svelte';
  import Button from '../../ui/Button.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import { saveFile } from '../../ui/save-file';

  let input: HTMLInputElement;
  let offer = $state.raw<{ text: string; profiles: ProfileSettings[] } | null>(null);

  async function exportAll(): Promise<void> {
    const { text, leftOut } = await api.exportProfiles({});
    saveFile('jobdeck-profiles.json', text, 'application/json');
    if (leftOut.length > 0) toasts.say(leftOut.join(' '));
  }

  async function readChosen(): Promise<void> {
    const bytes = await input.files?.[0]?.arrayBuffer();
    input.value = '';
    if (!bytes) return;
    const { decodeText } = await import('$contract/decode-text');
    const text = decodeText(new Uint8Array(bytes));
    const profiles = await api.importProfiles({ text, save: false });
    if (profiles.length > 0) offer = { text, profiles };
    else toasts.say('Every cluster in that file is saved already.');
  }

  function accept(text: string): void {
    api.importProfiles({ text, save: true }).catch(toasts.report);
    offer = null;
  }
</script>

<input bind:this={input} type="file" accept=".json" hidden onchange={() => readChosen().catch(toasts.report)} />
<Button kind="ghost" icon={FileDown} label="Import profiles" onclick={() => input.click()} />
<Button
  kind="ghost"
  icon={FileUp}
  label="Export profiles"
  disabled={clusters.all.length < 2}
  onclick={() => exportAll().catch(toasts.report)}
/>

{#each offer ? [offer] : [] as { text, profiles } (text)}
  <Dialog
    title="Add {plural(profiles.length, 'cluster')}?"
    width={520}
    onclose={() => (offer = null)}
    onsubmit={() => accept(text)}
  >
    <p>Jobdeck will connect to each as you, and run its set-up line there.</p>
    <ul class="stack">
      {#each profiles as { name, ssh } (name)}
        <li class="wrap">
          <strong>{name}</strong>
          <span class="soft">
            {ssh?.host}{ssh?.jump ? `, through ${ssh.jump}` : ''}{ssh?.configFile ? `, from ${ssh.configFile}` : ''}
          </span>
          {#if ssh?.setup}<p class="code">{ssh.setup}</p>{/if}
        </li>
      {/each}
    </ul>
    {#snippet buttons()}
      <Button onclick={() => (offer = null)} data-initial-focus>Close</Button>
      <Button kind="primary" type="submit">Add</Button>
    {/snippet}
  </Dialog>
{/each}
