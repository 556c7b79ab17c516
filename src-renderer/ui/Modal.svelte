<script lang="ts">
  import { Dialog } from 'bits-ui';

  let { onclose, ref = null, ...content }: Dialog.ContentProps & { onclose: () => void } = $props();

  // At once: the library would wait a frame, and lose the first keys typed.
  const focusFirst = (): void =>
    (ref?.querySelector<HTMLElement>('[data-initial-focus]') ?? ref?.querySelector('input, button'))?.focus();
</script>

<Dialog.Root bind:open={() => true, onclose}>
  <Dialog.Portal>
    <Dialog.Overlay />
    <Dialog.Content bind:ref preventScroll={false} onOpenAutoFocus={focusFirst} {...content} />
  </Dialog.Portal>
</Dialog.Root>
