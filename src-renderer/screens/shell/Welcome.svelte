<script lang="ts">
  import ArrowRight from '@lucide/svelte/icons/arrow-right';
  import Laptop from '@lucide/svelte/icons/laptop';
  import Server from '@lucide/svelte/icons/server';
  import logo from '../../../assets/icon.svg';
  import { clusterEditor } from '../../state/cluster-editor.svelte';
  import { clusters } from '../../state/clusters.svelte';
  import { example } from '../../state/example.svelte';

  const id = $props.id();
  const addCluster = {
    title: 'Add a cluster',
    text: 'Sign in to Slurm, OAR or a few plain machines over SSH, as you would in a terminal. No admin is needed.',
    icon: Server,
    choose: () => clusterEditor.add(),
  };
  const runExample = {
    title: 'Run an example here',
    text: 'Six short runs estimate π on this computer. Watch them queue, read their output and see their CPU curves.',
    icon: Laptop,
    choose: () => example.run(),
  };
  const choices = $derived(clusters.canRunLocally ? [addCluster, runExample] : [addCluster]);
</script>

<div class="welcome column">
  <img src={logo} alt="" width="56" height="56" />
  <h1>Welcome to Jobdeck</h1>
  <p class="soft">Submit parameter sweeps, watch your jobs, and see what they used.</p>
  <div class="choices">
    {#each choices as { title, text, icon: Icon, choose }, index (title)}
      <button
        class="column"
        type="button"
        aria-label={title}
        aria-describedby="{id}-{index}"
        disabled={example.starting}
        onclick={choose}
      >
        <Icon size={22} aria-hidden="true" />
        <span class="row title">{title}<ArrowRight size={15} aria-hidden="true" /></span>
        <span id="{id}-{index}" class="soft">{text}</span>
      </button>
    {/each}
  </div>
</div>

<style>
  .welcome {
    flex: 1;
    align-items: center;
    justify-content: center;
    padding: 0 var(--gutter) 8vh;
  }
  h1 {
    margin: 18px 0 4px;
    font-size: 24px;
    letter-spacing: -0.02em;
  }
  p {
    font-size: 14px;
  }
  .choices {
    display: grid;
    grid-auto-columns: minmax(0, 290px);
    grid-auto-flow: column;
    gap: 16px;
    margin-top: 32px;
  }
  button {
    gap: 6px;
    padding: 20px;
    border: 1px solid var(--border-strong);
    border-radius: 10px;
    background: var(--surface-raised);
    color: var(--accent-text);
    text-align: left;
  }
  button:hover {
    border-color: var(--accent-text);
  }
  .title {
    margin-top: 8px;
    color: var(--text);
    font-size: 15px;
    font-weight: 620;
  }
</style>
