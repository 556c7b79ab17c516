import { LOCAL_CLUSTER } from '$contract/clusters';
import { commandList, type CommandName, type Route } from '$contract/preferences';
import { clusterEditor } from '../../state/cluster-editor.svelte';
import { clusters } from '../../state/clusters.svelte';
import { api } from '../../state/core';
import { example } from '../../state/example.svelte';
import { preferences } from '../../state/preferences.svelte';
import { terminals } from '../../state/terminals.svelte';
import { toasts } from '../../state/toasts.svelte';

const isMac = navigator.userAgent.includes('Macintosh');
export const shortcutFor = (key: string): string => (isMac ? `⌘${key}` : `Ctrl+${key}`);

export const overlay = $state<{ open: 'palette' | 'about' | null }>({ open: null });

export function copyDiagnostics(): void {
  api
    .getDiagnostics({})
    .then((text) => navigator.clipboard.writeText(text))
    .then(() => toasts.say('The diagnostics are on the clipboard'), toasts.report);
}

const currentCluster = () => clusters.find(preferences.lastCluster) ?? clusters.find(LOCAL_CLUSTER);
const show = (screen: Route['screen']) => () =>
  preferences.go({ cluster: currentCluster()?.id ?? LOCAL_CLUSTER, screen });

const RUNNERS: Record<CommandName, () => unknown> = {
  addCluster: () => clusterEditor.add(),
  settings: () => {
    const cluster = currentCluster();
    if (cluster) clusterEditor.edit(cluster);
  },
  example: () => example.run(),
  terminal: () => {
    if (terminals.all.length === 0) terminals.open({ cluster: currentCluster()?.id ?? LOCAL_CLUSTER });
    else terminals.isShown = !terminals.isShown;
  },
  palette: () => (overlay.open = 'palette'),
  overview: show('overview'),
  telemetry: show('telemetry'),
  jobs: show('jobs'),
  sweeps: show('sweeps'),
  submit: show('submit'),
  history: show('history'),
  nodes: show('nodes'),
  preemption: show('preemption'),
  files: show('files'),
  activity: show('activity'),
  interactive: show('interactive'),
  systemTheme: () => preferences.setTheme('system'),
  lightTheme: () => preferences.setTheme('light'),
  darkTheme: () => preferences.setTheme('dark'),
  diagnostics: copyDiagnostics,
  about: () => (overlay.open = 'about'),
};

/** An open dialog keeps the user's attention, and what was typed into it. */
export function runCommand(name: CommandName): void {
  if (name === 'diagnostics' || !document.querySelector('[role=dialog]')) RUNNERS[name]();
}

/** Digits go by key position, since some keyboards have them shifted. */
export function onShortcut(event: KeyboardEvent): void {
  if (event.defaultPrevented || event.altKey || event.shiftKey || !(isMac ? event.metaKey : event.ctrlKey)) return;
  const pressed = /^Digit(\d)$/.exec(event.code)?.[1] ?? (event.code === 'Backquote' ? '`' : event.key.toUpperCase());
  const [name] = commandList.find(([, { key }]) => key === pressed) ?? [];
  if (!name) return;
  event.preventDefault();
  runCommand(name);
}
