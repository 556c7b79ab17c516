import { LOCAL_CLUSTER } from '$contract/clusters';
import type { JobTableChoice, Preferences, ResultView, Route } from '$contract/preferences';
import { api } from './core';
import { toasts } from './toasts.svelte';

const USUAL_TABLE: JobTableChoice = { users: null, columns: null, properties: [] };
const RESULT_VIEWS_KEPT = 200;
// Kept apart, since Chromium sends no event for a change that a chart has already read from `matches`.
const darkScheme = matchMedia('(prefers-color-scheme: dark)');
let systemIsDark = $state(darkScheme.matches);
darkScheme.addEventListener('change', ({ matches }) => (systemIsDark = matches));

/** The theme, the open screen and each job table's choices, which all outlast a restart. */
class PreferenceState {
  private saved = $state.raw<Preferences>({
    theme: 'system',
    route: null,
    notifies: true,
    recentTelemetry: [],
    tables: {},
    resultViews: [],
  });
  private clusterBefore: string = LOCAL_CLUSTER;

  get theme(): Preferences['theme'] {
    return this.saved.theme;
  }

  get isDark(): boolean {
    return this.theme === 'system' ? systemIsDark : this.theme === 'dark';
  }

  get route(): Route | null {
    return this.saved.route;
  }

  /** The cluster that is open, or on a screen that has none, the one that was. */
  get lastCluster(): string {
    return this.route?.cluster ?? this.clusterBefore;
  }

  async load(): Promise<void> {
    await api.getPreferences({}).then((saved) => (this.saved = saved), toasts.report);
  }

  setTheme(theme: Preferences['theme']): void {
    this.change({ theme });
  }

  get notifies(): boolean {
    return this.saved.notifies;
  }

  setNotifies(notifies: boolean): void {
    this.change({ notifies });
  }

  get recentTelemetry(): Preferences['recentTelemetry'] {
    return this.saved.recentTelemetry;
  }

  setRecentTelemetry(recentTelemetry: Preferences['recentTelemetry']): void {
    this.change({ recentTelemetry });
  }

  tableOf(cluster: string): JobTableChoice {
    return new Map(Object.entries(this.saved.tables)).get(cluster) ?? USUAL_TABLE;
  }

  setTable(cluster: string, changes: Partial<JobTableChoice>): void {
    this.change({ tables: { ...this.saved.tables, [cluster]: { ...this.tableOf(cluster), ...changes } } });
  }

  resultViewOf(sweep: string): ResultView | undefined {
    return this.saved.resultViews.find((view) => view.sweep === sweep);
  }

  setResultView(view: ResultView): void {
    const others = this.saved.resultViews.filter(({ sweep }) => sweep !== view.sweep);
    this.change({ resultViews: [view, ...others].slice(0, RESULT_VIEWS_KEPT) });
  }

  go(route: Route | null): void {
    this.clusterBefore = this.lastCluster;
    this.change({ route });
  }

  private change(changes: Partial<Preferences>): void {
    this.saved = { ...this.saved, ...changes };
    // A file that cannot be saved was reported when it was loaded.
    api.savePreferences({ preferences: this.saved }).catch(() => undefined);
  }
}

export const preferences = new PreferenceState();
