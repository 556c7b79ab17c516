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

  interface Props {
    label: string;
    tabs: [Tab, ...Tab[]];
    onclose: () => void;
    heading: Snippet;
    children: Snippet<[Tab]>;
  }
  const { label, tabs, onclose, heading, children }: Props = $props();
  const tab = $derived(tabs.find((name) => name === memory.tab) ?? tabs[0]);
  let pane: HTMLElement;

  function resize(share: number): void {
    memory.share = Math.max(0.2, Math.min(0.8, share));
  }

  function drag(event: PointerEvent & { currentTarget: HTMLElement }): void {
    const frame = pane.parentElement?.getBoundingClientRect();
    if (frame && event.currentTarget.hasPointerCapture(event.pointerId))
      resize((frame.bottom - event.clientY) / frame.height);
  }
</script>

<section class="column fixed" bind:this={pane} aria-label={label} style:height="{memory.share * 100}%">
  <!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
  <div
    class="grip"
    role="separator"
    tabindex="0"
    aria-label="Height of the pane"
    aria-valuenow={Math.round(memory.share * 100)}
    onpointerdown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
    onpointermove={drag}
    onkeydown={({ key }) => resize(memory.share + 0.05 * (Number(key === 'ArrowUp') - Number(key === 'ArrowDown')))}
  ></div>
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
  .grip {
    position: absolute;
    inset: -4px 0 auto;
    z-index: 2;
    height: 7px;
    cursor: row-resize;
    touch-action: none;
  }
  .grip:hover {
    background: linear-gradient(transparent 2px, var(--accent) 2px 5px, transparent 5px);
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
