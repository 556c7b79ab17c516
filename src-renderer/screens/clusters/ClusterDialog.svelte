<script lang="ts">
  import { untrack } from 'svelte';
  import { LOCAL_CLUSTER, type CheckResult } from '$contract/clusters';
  import { toProblem, type Problem } from '$contract/common';
  import { autosave } from '../../state/autosave.svelte';
  import { clusters } from '../../state/clusters.svelte';
  import { api, onEvent } from '../../state/core';
  import { preferences } from '../../state/preferences.svelte';
  import { mayBeSlurm, nameFromHost, settingsOf, type ProfileForm } from '../../state/profile-form';
  import Button from '../../ui/Button.svelte';
  import Confirm from '../../ui/Confirm.svelte';
  import Dialog from '../../ui/Dialog.svelte';
  import { errorAt } from '../../ui/field-errors';
  import Notice from '../../ui/Notice.svelte';
  import SelectField from '../../ui/SelectField.svelte';
  import TextField from '../../ui/TextField.svelte';
  import FolderField from '../files/FolderField.svelte';
  import CheckList from './CheckList.svelte';
  import HostField from './HostField.svelte';

  interface Props {
    /** Undefined for a new cluster. */
    id: string | undefined;
    initial: ProfileForm;
    onclose: () => void;
  }
  const { id, initial, onclose }: Props = $props();

  const form = $state(untrack(() => ({ ...initial })));
  const saved = $derived(clusters.find(id));
  const isLocal = $derived(id === LOCAL_CLUSTER);
  let problem = $state.raw<Problem | null>(null);
  let checks = $state.raw<CheckResult[] | null>(null);
  let busy = $state<'check' | 'save' | 'other' | null>(null);
  let hasSecrets = $state(false);
  let confirmingRemoval = $state(false);
  let showsMore = $state(
    Boolean(form.identityFile || form.configFile || form.jump || form.setup || form.transport || form.slurmCluster),
  );

  const dropDraft =
    untrack(() => id) === undefined
      ? autosave(
          () => ({ ...form }),
          (draft) => api.saveProfileDraft({ draft }),
        )
      : null;
  $effect(() => onEvent('check', ({ results }) => busy === 'check' && (checks = results)));

  $effect(() => {
    if (id !== undefined)
      api.countSecrets({ cluster: id }).then(
        (count) => (hasSecrets = count > 0),
        () => undefined,
      );
  });

  async function attempt(kind: typeof busy, work: () => Promise<unknown>): Promise<void> {
    problem = null;
    busy = kind;
    await work().catch((error: unknown) => {
      problem = toProblem(error);
      checks = null;
      showsMore ||= !['name', 'ssh.host', 'root', undefined].includes(problem.field);
    });
    busy = null;
  }

  async function check(): Promise<void> {
    checks = [];
    checks = await api.checkCluster({ cluster: id, settings: settingsOf(form, isLocal) });
  }

  async function save(): Promise<void> {
    const profile = await api.saveCluster({ cluster: id, settings: settingsOf(form, isLocal), signIn: true });
    if (dropDraft) {
      dropDraft();
      api.saveProfileDraft({ draft: null }).catch(() => undefined);
      preferences.go({ cluster: profile.id, screen: profile.scheduler === 'pool' ? 'nodes' : 'jobs' });
    }
    onclose();
  }

  async function forget(): Promise<void> {
    await api.forgetSecrets({ cluster: id ?? '' });
    hasSecrets = false;
  }

  const thenClose = (call: (input: { cluster: string }) => Promise<unknown>) => () =>
    attempt('other', () => call({ cluster: id ?? '' }).then(onclose));
</script>

{#snippet slots()}
  <TextField
    label="Jobs at a time"
    placeholder={saved?.roster?.workers.length ? 'None: it only dispatches' : 'One per core'}
    help="On this machine. Workers are added under Nodes."
    inputmode="numeric"
    bind:value={form.slots}
    error={errorAt(problem, 'slots')}
  />
{/snippet}

<Dialog
  title={saved ? `Settings of ${saved.title}` : 'Add a cluster'}
  width={560}
  {onclose}
  onsubmit={() => attempt('save', save)}
>
  {#if !isLocal}<HostField
      bind:host={form.host}
      configFile={form.configFile}
      error={errorAt(problem, 'ssh.host')}
    />{/if}
  <div class="pair">
    {#if isLocal}
      {@render slots()}
    {:else}
      <TextField
        label="Name"
        placeholder={nameFromHost(form.host)}
        bind:value={form.name}
        error={errorAt(problem, 'name')}
      />
    {/if}
    <FolderField
      connect={() => api.connectTrial({ cluster: id, settings: settingsOf(form, isLocal) })}
      label="Work folder"
      placeholder={isLocal ? "In Jobdeck's data folder" : '~/jobdeck'}
      help={isLocal ? 'Where sweeps go.' : 'For sweeps. All nodes must see it.'}
      bind:value={form.root}
      error={errorAt(problem, 'root')}
    />
  </div>
  {#if !isLocal}
    <details bind:open={showsMore}>
      <summary class="link">More settings</summary>
      <div class="pair">
        <TextField
          label="Key file"
          placeholder="As ssh would choose"
          bind:value={form.identityFile}
          error={errorAt(problem, 'ssh.identityFile')}
        />
        <TextField
          label="SSH config file"
          placeholder="~/.ssh/config"
          bind:value={form.configFile}
          error={errorAt(problem, 'ssh.configFile')}
        />
        <SelectField
          label="Scheduler"
          bind:value={form.scheduler}
          error={errorAt(problem, 'scheduler')}
          choices={[
            { value: '', label: 'Detect it' },
            ...clusters.schedulers.map(({ kind, label }) => ({ value: kind, label })),
          ]}
        />
        <TextField
          label="Seconds between refreshes"
          help="0 refreshes only when you ask."
          inputmode="numeric"
          bind:value={form.pollSeconds}
          error={errorAt(problem, 'pollSeconds')}
        />
        <TextField
          label="Jump host"
          placeholder="user@gateway.example.org"
          bind:value={form.jump}
          error={errorAt(problem, 'ssh.jump')}
        />
        <SelectField
          label="SSH client"
          bind:value={form.transport}
          choices={[
            { value: '', label: 'Choose by what the host needs' },
            { value: 'ssh2', label: 'Built in' },
            { value: 'openssh', label: "The system's ssh" },
          ]}
        />
        <TextField
          label="Set-up line"
          placeholder="module load slurm"
          bind:value={form.setup}
          error={errorAt(problem, 'ssh.setup')}
        />
        {#if mayBeSlurm(form)}
          <TextField
            label="Slurm cluster"
            placeholder="As sbatch would choose"
            help="If this login reaches several."
            bind:value={form.slurmCluster}
            error={errorAt(problem, 'slurmCluster')}
          />
        {/if}
        {#if form.scheduler === 'pool'}{@render slots()}{/if}
      </div>
    </details>
  {/if}
  {#if hasSecrets}
    <p class="soft">
      A password or passphrase is remembered. <button
        type="button"
        class="link"
        onclick={() => attempt('other', forget)}
      >
        Forget it
      </button>
    </p>
  {/if}
  {#if checks}<CheckList results={checks} />{/if}
  {#if problem && !problem.field}<Notice {problem} />{/if}

  {#snippet buttons()}
    {#if saved && !isLocal}
      <Button kind="ghost" onclick={() => (confirmingRemoval = true)}>Remove…</Button>
      {#if saved.link.state === 'online' || saved.link.state === 'connecting'}<Button
          kind="ghost"
          onclick={thenClose(api.disconnect)}
        >
          Sign out
        </Button>{/if}
    {/if}
    <span class="grow"></span>
    <Button onclick={onclose}>Close</Button>
    <Button busy={busy === 'check'} onclick={() => attempt('check', check)}>Check</Button>
    <Button kind="primary" type="submit" busy={busy === 'save'}>Save</Button>
  {/snippet}
</Dialog>

{#if confirmingRemoval && saved}
  <Confirm
    title="Remove {saved.title}?"
    confirmLabel="Remove"
    keepLabel="Keep it"
    onconfirm={thenClose(api.removeCluster)}
    onclose={() => (confirmingRemoval = false)}
  >
    <p>
      Its settings and its job history are deleted from this computer. So are its remembered passwords, unless another
      cluster uses them. Past jobs that the scheduler has forgotten cannot be fetched again.
    </p>
    <p>
      Its jobs keep running and its files stay on the cluster. Add it again under the same name to see its sweeps and
      its form.
    </p>
  </Confirm>
{/if}

<style>
  summary {
    width: fit-content;
    cursor: pointer;
  }
  details .pair {
    margin-top: 10px;
  }
</style>
