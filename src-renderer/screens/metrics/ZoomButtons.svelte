<script lang="ts">
  import ChevronLeft from '@lucide/svelte/icons/chevron-left';
  import ChevronRight from '@lucide/svelte/icons/chevron-right';
  import ZoomIn from '@lucide/svelte/icons/zoom-in';
  import ZoomOut from '@lucide/svelte/icons/zoom-out';
  import Button from '../../ui/Button.svelte';
  import type { Span } from './lines';
  import { scaled } from './time-axis';

  const { span, isZoomed, onzoom }: { span: Span; isZoomed: boolean; onzoom: (wanted: Span) => void } = $props();

  function pan(share: number): void {
    const shift = share * (span.to - span.from);
    onzoom({ from: span.from + shift, to: span.to + shift });
  }
</script>

<span class="row fixed" role="group" aria-label="Zoom">
  <Button kind="ghost" icon={ChevronLeft} label="Earlier" disabled={!isZoomed} onclick={() => pan(-0.5)} />
  <Button kind="ghost" icon={ZoomOut} label="Zoom out" disabled={!isZoomed} onclick={() => onzoom(scaled(span, 3))} />
  <Button kind="ghost" icon={ZoomIn} label="Zoom in" onclick={() => onzoom(scaled(span, 1 / 3))} />
  <Button kind="ghost" icon={ChevronRight} label="Later" disabled={!isZoomed} onclick={() => pan(0.5)} />
</span>

<style>
  span {
    gap: 0;
  }
</style>
