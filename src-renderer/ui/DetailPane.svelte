<script lang="ts" module>
  /** Shared, so that the pane keeps its size and its tab from one row or screen to the next. */
  const memory = $state({ share: 0.5, tab: '' });
</script>

<script lang="ts" generics="Tab extends string">
  import X from '@lucide/svelte/icons/x';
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
  const id = $props.id();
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

  function moveAlongTabs(event: KeyboardEvent): void {
    const step = Number(event.key === 'ArrowRight') - Number(event.key === 'ArrowLeft');
    const place = (tabs.indexOf(tab) + step + tabs.length) % tabs.length;
    memory.tab = tabs[place] ?? tab;
    if (step !== 0) document.getElementById(`${id}-${place}`)?.focus();
  }
</script>

<section bind:this={pane} aria-label={label} style:height="{memory.share * 100}%">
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
  <header class="row">
    <div class="row grow heading">{@render heading()}</div>
    <div class={['tabs', { lone: tabs.length === 1 }]} role="tablist">
      {#each tabs as name, place (name)}
        <button
          type="button"
          id="{id}-{place}"
          role="tab"
          aria-selected={name === tab}
          tabindex={name === tab ? 0 : -1}
          onclick={() => (memory.tab = name)}
          onkeydown={moveAlongTabs}
          {@attach offeringItself(label)}
        >
          {name}
        </button>
      {/each}
    </div>
    <Button kind="ghost" icon={X} label="Close the pane" onclick={onclose} />
  </header>
  <div class="content" role="tabpanel" aria-labelledby="{id}-{tabs.indexOf(tab)}">{@render children(tab)}</div>
</section>

<style>
  section {
    position: relative;
    display: flex;
    flex: none;
    flex-direction: column;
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
    flex: none;
    height: 40px;
    padding: 0 10px 0 var(--gutter);
    border-bottom: 1px solid var(--border);
  }
  .heading {
    gap: 12px;
    overflow: hidden;
    white-space: nowrap;
  }
  .tabs {
    display: flex;
    height: 100%;
  }
  .lone {
    display: none;
  }
  [role='tab'] {
    padding: 0 11px;
    color: var(--text-soft);
    font-weight: 520;
  }
  [role='tab']:hover,
  [aria-selected='true'] {
    color: var(--text);
  }
  [aria-selected='true'] {
    box-shadow: inset 0 -2px var(--accent-text);
  }
  .content {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
  }
</style>
