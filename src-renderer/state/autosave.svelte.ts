import { toasts } from './toasts.svelte';

const PAUSE_MS = 250;

/**
 * Saves what `read` gives shortly after each change, and at once when the component or the page goes away.
 * Returns the way to drop a save that is still to come.
 */
export function autosave<T>(read: () => T, save: (value: T) => Promise<unknown>): () => void {
  let pending: { value: T } | null = null;
  let isFirst = true;
  const flush = (): void => {
    if (pending) save(pending.value).catch(toasts.report);
    pending = null;
  };
  $effect(() => {
    const value = read();
    if (!isFirst) pending = { value };
    isFirst = false;
    const timer = setTimeout(flush, PAUSE_MS);
    return () => clearTimeout(timer);
  });
  $effect(() => {
    window.addEventListener('beforeunload', flush);
    return () => {
      window.removeEventListener('beforeunload', flush);
      flush();
    };
  });
  return () => (pending = null);
}
