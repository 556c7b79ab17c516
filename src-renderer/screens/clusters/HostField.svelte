<script lang="ts">
  import { api } from '../../state/core';
  import TextField from '../../ui/TextField.svelte';

  interface Props {
    host: string;
    configFile: string;
    error?: string;
  }
  let { host = $bindable(), configFile, error }: Props = $props();

  const SHOWN = 12;
  let aliases = $state.raw<string[]>([]);
  const matching = $derived(
    aliases.includes(host)
      ? aliases
      : aliases.filter((alias) => alias.toLowerCase().includes(host.trim().toLowerCase())),
  );

  $effect(() => {
    const asked = configFile;
    api.listSshHosts({ configFile: asked.trim() || null }).then(
      (hosts) => asked === configFile && (aliases = hosts),
      () => (aliases = []),
    );
  });
</script>

<div class="host">
  <TextField
    label="Host"
    placeholder="user@login.example.org, or an alias from your SSH config"
    bind:value={host}
    {error}
    data-initial-focus
  />
  {#if matching.length > 0}
    <div class="row aliases small" role="group" aria-label="From your SSH config">
      <span class="soft">From your SSH config:</span>
      {#each matching.slice(0, SHOWN) as alias (alias)}
        <button type="button" aria-pressed={alias === host} onclick={() => (host = alias)}>{alias}</button>
      {/each}
      {#if matching.length > SHOWN}<span class="soft">and {matching.length - SHOWN} more; type to narrow</span>{/if}
    </div>
  {/if}
</div>

<style>
  .aliases {
    flex-wrap: wrap;
    gap: 5px;
    margin-top: 7px;
  }
  button {
    padding: 3px 9px;
    border: 1px solid var(--border-strong);
    border-radius: 12px;
  }
  button:hover,
  button[aria-pressed='true'] {
    border-color: var(--accent-text);
    background: var(--surface-selected);
    color: var(--accent-text);
  }
</style>
