import type { Route } from '$contract/preferences';
import { epochSeconds } from '$contract/common';
import { clusterTitles } from './cluster-titles';
import { preferences } from './preferences.svelte';
import { toasts } from './toasts.svelte';

const openedAt = epochSeconds();

/** What was last seen before the window opened is too old to tell news from. */
export const isFresh = (seenAt: number | null | undefined): boolean => (seenAt ?? 0) >= openedAt;

/** A click on one opens `route`. */
export function notify(lines: string[], route: Route): void {
  if (!preferences.notifies || Notification.permission !== 'granted') return;
  for (const line of lines) {
    new Notification(line, { body: `On ${clusterTitles.get(route.cluster) ?? 'a cluster'}` }).addEventListener(
      'click',
      () => {
        window.focus();
        preferences.go(route);
      },
    );
  }
}

/** A browser asks the user first. */
export async function setNotifying(isOn: boolean): Promise<void> {
  const isAllowed = isOn && (await Notification.requestPermission()) === 'granted';
  if (isOn && !isAllowed) toasts.say('This browser does not let Jobdeck show notifications.');
  preferences.setNotifies(isAllowed);
}
