import type { Bridge } from './contract/api/bridge';
import type { AppEvent, Handlers } from './contract/api/calls';
import { dispatchTo } from './contract/api/dispatch';
import { packJobs } from './contract/jobs';
import { Diagnostics } from './features/clusters/diagnostics';
import { clusterHandlers } from './features/clusters/handlers';
import { Prompts } from './features/clusters/prompts';
import { ClusterRegistry, newLink } from './features/clusters/registry';
import { detailHandlers } from './features/details/handlers';
import { Inspector } from './features/details/inspector';
import { fileHandlers } from './features/files/handlers';
import { Transfers } from './features/files/transfers';
import { interactiveHandlers } from './features/interactive/handlers';
import { Interactive } from './features/interactive/interactive';
import { jobHandlers } from './features/jobs/handlers';
import { Histories } from './features/jobs/history/histories';
import { Monitors } from './features/jobs/monitors';
import { nodeHandlers } from './features/nodes/handlers';
import { preemptionHandlers } from './features/preemption/handlers';
import { preferenceHandlers } from './features/preferences/handlers';
import { PreferenceStore } from './features/preferences/preference-store';
import { foldersOf } from './features/sweeps/file-hooks';
import { sweepHandlers } from './features/sweeps/handlers';
import { hooksOf } from './features/sweeps/job-hooks';
import { Results } from './features/sweeps/results/results';
import { SweepStore } from './features/sweeps/store/sweep-store';
import { Sweeps } from './features/sweeps/sweeps';
import { telemetryHandlers } from './features/telemetry/handlers';
import { Loadings } from './features/telemetry/loading';
import { JobTelemetry } from './features/telemetry/recording/job-telemetry';
import { SecretStore, type Keychain } from './platform/storage/secret-store';

/** Closing finishes pending writes and signs out. Jobs go on. */
export type App = Bridge & { interactive: Interactive; close(): Promise<void> };

export interface AppOptions {
  home: string;
  /** Whether it stays open for a window, and so follows sweeps and other processes' changes unasked. */
  resident: boolean;
  keychain?: Keychain;
  openLink?: typeof newLink;
}

export async function createApp({ home, resident, keychain, openLink = newLink }: AppOptions): Promise<App> {
  const listeners = new Set<(event: AppEvent) => void>();
  const emit = (event: AppEvent): void => {
    diagnostics.noteEvent(event);
    if (event.type === 'clusters') monitors.follow(event.list);
    for (const listener of listeners) listener(event);
  };
  const diagnostics = new Diagnostics(home, resident);
  const prompts = new Prompts(emit);
  const clusters = new ClusterRegistry(home, prompts, new SecretStore(home, keychain ?? null), emit, openLink);
  const monitors: Monitors = new Monitors(home, clusters, (update) => {
    const changed = sweeps.withRunNames(update.cluster, update.changed);
    if (listeners.size > 0) emit({ type: 'jobs', update: { ...update, changed: packJobs(changed) } });
    sweeps.onPoll(update);
    interactive.onPoll(update);
    histories.note(update.cluster, changed);
  });
  const [store, results] = [new SweepStore(home), new Results(home, (cluster) => clusters.get(cluster).link)];
  const sweeps = new Sweeps({ store, results, emit, monitors, ask: prompts.askFor('the sweep') }, resident);
  const histories = new Histories(home, clusters, hooksOf(sweeps));
  const inspector = new Inspector(clusters, monitors, sweeps, histories);
  const interactive = new Interactive({ home, clusters, monitors, inspector, prompts, emit }, resident);
  const jobTelemetry = new JobTelemetry(home, inspector);
  const [loadings, transfers, preferences] = [new Loadings(emit), new Transfers(emit), new PreferenceStore(home)];
  clusters.onRemove = (id) => Promise.all([monitors.forget(id), histories.forget(id)]);
  await clusters.start(resident);
  await sweeps.start();

  const handlers: Handlers = {
    ...clusterHandlers(clusters, prompts, diagnostics),
    ...jobHandlers(clusters, monitors, histories, hooksOf(sweeps)),
    ...nodeHandlers(clusters, (cluster) => monitors.hurry(cluster)),
    ...sweepHandlers({ home, clusters, sweeps, monitors, transfers }),
    ...detailHandlers(clusters, sweeps, inspector),
    ...preemptionHandlers({ home, clusters, sweeps, inspector, histories }),
    ...telemetryHandlers({ home, clusters, jobs: jobTelemetry, loadings }),
    ...fileHandlers(clusters, transfers, (cluster) => foldersOf(sweeps, cluster)),
    ...interactiveHandlers(interactive),
    ...preferenceHandlers(preferences),
  };

  return {
    call: dispatchTo(handlers, (name, problem) => diagnostics.noteFailure(name, problem)),
    interactive,
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      loadings.cancelAll();
      jobTelemetry.close();
      const closing = [interactive, sweeps, monitors, histories, transfers].map((feature) => feature.close());
      await Promise.all([...closing, preferences.settled()]);
      clusters.close();
      await diagnostics.settled();
    },
  };
}
