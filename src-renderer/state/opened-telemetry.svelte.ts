import type { TelemetrySource } from '$contract/api/telemetry';
import type { TelemetryFile } from '$contract/telemetry';
import { plural } from '$contract/common';
import { api } from './core';
import { labelAmong } from './file-labels';
import { preferences } from './preferences.svelte';
import { toasts } from './toasts.svelte';

export interface Shown {
  label: string;
  source: TelemetrySource;
  /** Whether more samples may come. */
  live?: boolean;
}

const MOST_OVERLAID = 32;
const RECENT_KEPT = 8;

const isSameFile = (a: TelemetryFile, b: TelemetryFile): boolean => a.cluster === b.cluster && a.path === b.path;

/** What the telemetry screen shows: recordings, or else a dataset. It outlasts a look at another screen. */
class Opened {
  sources = $state.raw<Shown[]>([]);
  dataset = $state.raw<{ cluster: string; folder: string } | null>(null);

  show(sources: Shown[]): void {
    if (sources.length > MOST_OVERLAID)
      toasts.say(`The first ${MOST_OVERLAID} of ${plural(sources.length, 'recording')} are shown.`);
    [this.sources, this.dataset] = [sources.slice(0, MOST_OVERLAID), null];
    preferences.go({ cluster: preferences.lastCluster, screen: 'telemetry' });
  }

  /** Opens files, or a dataset's folder. With `overlay`, files join what is shown. */
  async openPaths(cluster: string, typed: string[], overlay = false): Promise<void> {
    const found = await Promise.all(typed.map((path) => api.locatePath({ cluster, path })));
    const folder = found.find(({ isFolder }) => isFolder)?.path;
    const files = found.map(({ path }) => this.remember({ cluster, path }));
    if (files.length === 0) return;
    const kept = overlay ? this.sources : [];
    const earlier = kept.flatMap(({ source }) => ('path' in source ? source : []));
    const added = files.filter((file) => !earlier.some((other) => isSameFile(file, other)));
    const labelled = (source: TelemetryFile): Shown => ({ label: labelAmong(source, [...earlier, ...added]), source });
    const all = [
      ...kept.map((shown) => ('path' in shown.source ? labelled(shown.source) : shown)),
      ...added.map(labelled),
    ];
    this.show(folder === undefined ? all : []);
    if (folder !== undefined) this.dataset = { cluster, folder };
  }

  nameColumns(index: number, file: TelemetryFile): void {
    this.sources = this.sources.map((shown, other) =>
      other === index ? { ...shown, source: this.remember(file) } : shown,
    );
  }

  /** Gives the file with the names that its columns were last given. */
  private remember(file: TelemetryFile): TelemetryFile {
    const isSame = (other: TelemetryFile): boolean => isSameFile(file, other);
    const known = { ...preferences.recentTelemetry.find(isSame), ...file };
    preferences.setRecentTelemetry(
      [known, ...preferences.recentTelemetry.filter((other) => !isSame(other))].slice(0, RECENT_KEPT),
    );
    return known;
  }
}

export const opened = new Opened();
