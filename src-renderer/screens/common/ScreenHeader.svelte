<script lang="ts">
  import Settings from '@lucide/svelte/icons/settings';
  import SquareTerminal from '@lucide/svelte/icons/square-terminal';
  import type { Snippet } from 'svelte';
  import { isLinkProblem, type Problem } from '$contract/common';
  import { clusterEditor } from '../../state/cluster-editor.svelte';
  import { clusters, type ClusterView } from '../../state/clusters.svelte';
  import { terminals } from '../../state/terminals.svelte';
  import Button from '../../ui/Button.svelte';
  import Notice from '../../ui/Notice.svelte';

  interface Props {
    cluster: ClusterView;
    title: string;
    /** What went wrong on this screen. A link that is down is shown in its place, being the cause. */
    problem?: Problem | null;
    /** Where its terminal starts, if not at home. */
    folder?: string;
    /** Shown before the title. */
    lead?: Snippet;
    children?: Snippet;
  }
  const { cluster, title, problem = null, folder, lead, children }: Props = $props();
  const link = $derived(cluster.link);
  const scheduler = $derived([cluster.detected?.label, cluster.detected?.version].filter(Boolean).join(' '));
  const signIn = (): void => clusters.signIn(cluster.id);
</script>

<header class="row fixed">
  {@render lead?.()}
  <h1 class="clip">{title}</h1>
  <span class="soft clip grow">
    {[cluster.title, link.state === 'connecting' ? `${link.step}…` : scheduler].filter(Boolean).join(' · ')}
  </span>
  {@render children?.()}
  <Button
    kind="ghost"
    icon={SquareTerminal}
    label={folder ? 'Open a terminal in this folder' : 'Open a terminal'}
    onclick={() => terminals.open({ cluster: cluster.id, folder })}
  />
  <Button kind="ghost" icon={Settings} label="Cluster settings" onclick={() => clusterEditor.edit(cluster)} />
</header>

{#if link.state === 'needs-sign-in'}
  <Notice banner tone="waiting" problem={link.problem}>
    <Button kind="primary" onclick={signIn}>{cluster.wasOnline ? 'Sign in again' : 'Sign in'}</Button>
  </Notice>
{:else if link.state === 'failed'}
  <Notice banner problem={link.problem}><Button onclick={signIn}>Try now</Button></Notice>
{:else if link.state === 'offline' && cluster.board.status.problem}
  <Notice banner tone="waiting" problem={{ message: `You are signed out of ${cluster.title}.` }}>
    <Button kind="primary" onclick={signIn}>Sign in</Button>
  </Notice>
{:else if problem && !isLinkProblem(problem)}
  <Notice banner {problem} />
{/if}

<style>
  header {
    height: 52px;
    padding: 0 10px 0 var(--gutter);
    border-bottom: 1px solid var(--border);
  }
  span {
    margin-left: 4px;
    padding-top: 2px;
  }
</style>
