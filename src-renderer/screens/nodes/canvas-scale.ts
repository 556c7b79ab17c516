import { createSubscriber } from 'svelte/reactivity';
import { devicePixelRatio } from 'svelte/reactivity/window';

const subscribe = createSubscriber((update) => {
  const theme = new MutationObserver(update);
  theme.observe(document.documentElement, { attributeFilter: ['data-theme'] });
  document.fonts.addEventListener('loadingdone', update);
  return () => {
    theme.disconnect();
    document.fonts.removeEventListener('loadingdone', update);
  };
});

/** Device pixels per pixel. Whatever reads it is drawn again when that, the theme or a font changes. */
export function canvasScale(): number {
  subscribe();
  return devicePixelRatio.current ?? 1;
}
