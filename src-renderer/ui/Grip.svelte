<script lang="ts">
  /** The upper edge of a pane, which sets its `share` of the height around it. */
  let { label, most = 0.8, share = $bindable() }: { label: string; most?: number; share: number } = $props();

  function resize(wanted: number): void {
    share = Math.max(0.2, Math.min(most, wanted));
  }

  function drag({ currentTarget, pointerId, clientY }: PointerEvent & { currentTarget: HTMLElement }): void {
    const frame = currentTarget.parentElement?.parentElement?.getBoundingClientRect();
    if (frame && currentTarget.hasPointerCapture(pointerId)) resize((frame.bottom - clientY) / frame.height);
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex, a11y_no_noninteractive_element_interactions -->
<div
  role="separator"
  tabindex="0"
  aria-label={label}
  aria-valuenow={Math.round(share * 100)}
  onpointerdown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
  onpointermove={drag}
  onkeydown={({ key }) => resize(share + 0.05 * (Number(key === 'ArrowUp') - Number(key === 'ArrowDown')))}
></div>

<style>
  div {
    position: absolute;
    inset: -4px 0 auto;
    z-index: 2;
    height: 7px;
    cursor: row-resize;
    touch-action: none;
  }
  div:hover {
    background: linear-gradient(transparent 2px, var(--accent) 2px 5px, transparent 5px);
  }
</style>
