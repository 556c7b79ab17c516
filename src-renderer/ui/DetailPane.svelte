<script lang="ts" module>
  /** Shared, so that the pane keeps its size and its tab from one row or screen to the next. */
  const memory = $state({ share: 0.5, tab: '' });
</script>

<script lang="ts" generics="Tab extends string">
  import X from '@lucide/svelte/icons/x';
  import { Tabs } from 'bits-ui';
  import type { Snippet } from 'svelte';
  import { offeringItself } from './actions';
  import Button from './Button.svelte';
  import Grip from './Grip.svelte';

  interface Props {
    label: string;
    tabs: [Tab, ...Tab[]];
    onclose: () => void;
    heading: Snippet;
    children: Snippet<[Tab]>;
  }
  const { label, tabs, onclose, heading, children }: Props = $props();
  const tab = $derived(tabs.find((name) => name === memory.tab) ?? tabs[0]);
</script>

<section class="column fixed" aria-label={label} style:height="{memory.share * 100}%">
  <Grip label="Height of the pane" bind:share={memory.share} />
  <Tabs.Root class="split" bind:value={() => tab, (name) => (memory.tab = name)}>
    <header class="row fixed">
      <div class="row grow heading">{@render heading()}</div>
      <Tabs.List hidden={tabs.length === 1}>
        {#each tabs as name (name)}<Tabs.Trigger value={name} {@attach offeringItself(label)}>
            {name}
          </Tabs.Trigger>{/each}
      </Tabs.List>
      <Button kind="ghost" icon={X} label="Close the pane" onclick={onclose} />
    </header>
    <Tabs.Content class="split" value={tab} tabindex={-1}>{@render children(tab)}</Tabs.Content>
  </Tabs.Root>
</section>

<style>
  section {
    position: relative;
    border-top: 1px solid var(--border-strong);
  }
  header {
    height: 40px;
    padding: 0 10px 0 var(--gutter);
    border-bottom: 1px solid var(--border);
  }
  .heading {
    gap: 12px;
    overflow: hidden;
    white-space: nowrap;
  }
  header :global([role='tab']) {
    height: 39px;
    padding: 0 11px;
    color: var(--text-soft);
    font-weight: 520;
  }
  header :global([role='tab']:is(:hover, [aria-selected='true'])) {
    color: var(--text);
  }
  header :global([aria-selected='true']) {
    box-shadow: inset 0 -2px var(--accent-text);
  }
</style>
