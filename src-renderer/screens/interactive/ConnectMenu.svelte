<script lang="ts">
  import SquareTerminal from '@lucide/svelte/icons/square-terminal';
  import type { SavedSshEntry } from '$contract/interactive';
  import { api } from '../../state/core';
  import { interactive } from '../../state/interactive.svelte';
  import { terminals } from '../../state/terminals.svelte';
  import { toasts } from '../../state/toasts.svelte';
  import Menu from '../../ui/Menu.svelte';
  import ForwardDialog from './ForwardDialog.svelte';
  import SshDialog from './SshDialog.svelte';

  /** `id` is that of an interactive job. */
  const { cluster, job, id }: { cluster: string; job: string; id?: string } = $props();

  let isForwarding = $state(false);
  let entry = $state.raw<SavedSshEntry | null>(null);

  function prepareSsh(): void {
    toasts.say(`Connecting to job ${job}…`);
    interactive
      .withSession((signsInAgain) => api.saveSshEntry({ cluster, job, signsInAgain }))
      .then((saved) => (entry = saved), toasts.report);
  }
</script>

<Menu
  label="Connect"
  icon={SquareTerminal}
  items={[
    { label: 'Terminal in the job', run: () => terminals.open(id ? { cluster, interactive: id } : { cluster, job }) },
    { label: 'Forward a port…', run: () => (isForwarding = true) },
    { label: 'Open in VS Code, or with ssh…', run: prepareSsh },
  ]}
/>
{#if isForwarding}<ForwardDialog {cluster} {job} onclose={() => (isForwarding = false)} />{/if}
{#each entry ? [entry] : [] as saved (saved)}<SshDialog {job} entry={saved} onclose={() => (entry = null)} />{/each}
