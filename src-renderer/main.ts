import '@fontsource-variable/inter/wght.css';
import '@fontsource-variable/jetbrains-mono/wght.css';
import './ui/theme.css';
import './ui/base.css';
import './ui/popups.css';
import { mount } from 'svelte';
import App from './App.svelte';
import { laterScreens } from './screens/shell/later-screens.svelte';
import { changeDrafts } from './state/change-drafts.svelte';
import { clusters } from './state/clusters.svelte';
import { api } from './state/core';
import { interactive } from './state/interactive.svelte';
import { preferences } from './state/preferences.svelte';
import { sweeps } from './state/sweeps.svelte';
import { terminals } from './state/terminals.svelte';
import { transfers } from './state/transfers.svelte';

function reportVisibility(): void {
  api.setVisible({ visible: !document.hidden }).catch(() => undefined);
}

async function start(): Promise<void> {
  // Loaded first, so that the window is laid out once: on the right screen, in the right theme, and with its jobs.
  const font = document.fonts.load('13px "Inter Variable"');
  const sweepsAndChanges = sweeps.load().then(() => changeDrafts.load());
  await Promise.allSettled([font, preferences.load(), clusters.load(), sweepsAndChanges, transfers.load()]);
  await clusters.find(preferences.route?.cluster)?.board.loaded;
  if (preferences.route?.screen !== 'jobs') await laterScreens.load();
  mount(App, { target: document.body });
  requestAnimationFrame(() => setTimeout(() => void laterScreens.load()));
  void Promise.allSettled([terminals.load(), interactive.load(clusters.all.map(({ id }) => id))]);
  document.addEventListener('visibilitychange', reportVisibility);
  reportVisibility();
  window.addEventListener('online', () => void api.wake({}).catch(() => undefined));
}

void start();
