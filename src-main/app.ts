import { capacityHandlers } from './features/nodes/handlers';
import { poolHandlers } from './features/nodes/pool-workers';
import { Diagnostics } from './features/clusters/diagnostics';
import { Prompts } from './features/clusters/prompts';
import { ClusterRegistry, newLink } from './features/clusters/registry';
import { listSshHosts } from './platform/connection/ssh/config-file';
import { watchForWaking } from './platform/connection/wake-watch';
import { CALLS, type AppEvent, type CallName, type Handlers } from './contract/api/calls';
import type { Bridge, Reply } from './contract/api/bridge';
import type { Job } from './contract/jobs/jobs';
import { packJobs } from './contract/jobs/packed-jobs';
import { inputError, toProblem } from './contract/common/problem';
import { validate } from './contract/common/validation';
import { listFolder, makeFolder } from './features/files/listing';
import { readTextFile, writeTextFile } from './features/files/text-files';
import { Transfers } from './features/files/transfers';
import { Histories } from './features/jobs/history/histories';
import { explainJob, measureJob } from './features/details/explainer';
import { Inspector } from './features/details/inspector';
import { JobTelemetry } from './features/telemetry/recording/job-telemetry';
import { actOnJobs } from './features/jobs/job-actions';
import { editJobs } from './features/jobs/job-edits';
import { queryJobs, readProperties } from './features/jobs/job-query';
import { Monitors } from './features/jobs/monitors';
import { OtherUsers } from './features/jobs/other-users';
import { preemptionHandlers } from './features/preemption/handlers';
import { PreferenceStore } from './features/preferences/preference-store';
import { PROFILES_FILE } from './features/clusters/profile-store';
import { SecretStore, type Keychain } from './platform/storage/secret-store';
import { watchFolder } from './platform/storage/watch-folder';
import { sweepHandlers } from './features/sweeps/handlers';
import { cancelEverything } from './features/sweeps/cancel-everything';
import { markActions, requeueCheck } from './features/sweeps/requeueing';
import { sweepsFolder, SweepStore } from './features/sweeps/store/sweep-store';
import { Sweeps } from './features/sweeps/sweeps';
import { telemetryHandlers } from './features/telemetry/handlers';
import { Loadings } from './features/telemetry/loading';

export interface App extends Bridge {
  /** Finishes pending writes and signs out. Jobs go on. */
  close(): Promise<void>;
}

export interface AppOptions {
  /** The data folder. */
  home: string;
  /** Whether it stays open for a window, and so follows sweeps and other processes' changes unasked. */
  resident: boolean;
  keychain?: Keychain;
  openLink?: typeof newLink;
}

/** Wires the features into the API. */
export async function createApp({ home, resident, keychain, openLink = newLink }: AppOptions): Promise<App> {
  const listeners = new Set<(event: AppEvent) => void>();
  const diagnostics = new Diagnostics(home, resident);
  const emit = (event: AppEvent): void => {
    diagnostics.noteEvent(event);
    if (event.type === 'clusters') monitors.follow(event.list);
    for (const listener of listeners) listener(event);
  };
  const prompts = new Prompts(emit);
  const clusters = new ClusterRegistry(home, prompts, new SecretStore(home, keychain ?? null), emit, openLink);
  const monitors = new Monitors(home, (update) => {
    const changed = sweeps.withRunNames(update.cluster, update.changed);
    if (listeners.size > 0) emit({ type: 'jobs', update: { ...update, changed: packJobs(changed) } });
    sweeps.onPoll(update);
    histories.note(update.cluster, changed);
  });
  const otherUsers = new OtherUsers();
  const monitorOf = (cluster: string) => monitors.of(clusters.get(cluster));
  const sweeps: Sweeps = new Sweeps(
    {
      store: new SweepStore(home),
      emit,
      monitorOf,
      ask: prompts.askFor('the sweep'),
      isVisible: () => monitors.visible,
      onOutsideSubmission: (cluster) => clusters.find(cluster) && monitorOf(cluster).hurry(),
    },
    resident,
  );
  const named = async (cluster: string, jobs: Job[]): Promise<Job[]> => {
    await sweeps.loadAll();
    return sweeps.withRunNames(cluster, jobs);
  };
  const histories = new Histories(home, clusters, named);
  const inspector = new Inspector(clusters, monitors, sweeps, histories);
  const jobTelemetry = new JobTelemetry(home, inspector);
  const loadings = new Loadings(emit);
  const transfers = new Transfers(emit);
  const preferences = new PreferenceStore(home);
  clusters.onRetire = (cluster) => monitors.retire(cluster);
  await clusters.reload();

  const stopWatching = [watchForWaking(() => clusters.wake())];
  if (resident) {
    // Runs that wait for room go out whichever screen is open.
    await sweeps.loadAll();
    stopWatching.push(
      watchFolder(home, (names) => names.includes(PROFILES_FILE) && void clusters.reload()),
      watchFolder(sweepsFolder(home), (names) => void sweeps.onFilesChanged(names)),
    );
  }

  const schedulerOf = (cluster: string) => clusters.get(cluster).scheduler();
  const linkOf = (cluster: string) => clusters.get(cluster).link;
  const nameOf = (cluster: string) => clusters.get(cluster).profile.name;

  const handlers: Handlers = {
    listClusters: () => clusters.list(),
    saveCluster: ({ cluster, settings, signIn }) => clusters.save(settings, cluster, signIn),
    removeCluster: ({ cluster }) => clusters.remove(cluster),
    setProfilesAside: () => clusters.setProfilesAside(),
    listSshHosts: ({ configFile }) => listSshHosts(configFile),
    connect: ({ cluster }) => clusters.connect(cluster),
    disconnect: ({ cluster }) => linkOf(cluster).disconnect(),
    checkCluster: ({ cluster, settings }) => clusters.check(cluster, settings),
    describeSite: async ({ cluster }) => {
      const scheduler = await schedulerOf(cluster);
      return { scheduler: scheduler.info, site: await scheduler.site() };
    },
    listPrompts: () => prompts.list(),
    answerPrompt: ({ id, answers, remember }) => prompts.answer(id, answers && { values: answers, remember }),
    countSecrets: async ({ cluster }) => (await clusters.vaultOf(cluster).list()).length,
    forgetSecrets: ({ cluster }) => clusters.vaultOf(cluster).forget(),
    connectTrial: ({ cluster, settings }) => clusters.connectTrial(cluster, settings),
    exportProfiles: (input) => clusters.export(input.clusters),
    importProfiles: ({ text, save }) => clusters.import(text, save),
    wake: () => clusters.wake(),
    listActivity: ({ cluster, since }) => linkOf(cluster).activity.since(since),

    watchJobs: async ({ cluster }) => {
      await sweeps.loadAll();
      const board = await monitorOf(cluster).watch();
      return { ...board, jobs: packJobs(sweeps.withRunNames(cluster, board.jobs)) };
    },
    listJobsOf: ({ cluster, users, since }) => otherUsers.list(clusters.get(cluster), users, since),
    refresh: ({ cluster }) => monitorOf(cluster).refresh(),
    setVisible: ({ visible }) => monitors.setVisible(visible),
    queryJobs: async ({ cluster, ...query }) => {
      const found = await queryJobs(await schedulerOf(cluster), query, nameOf(cluster));
      return { ...found, jobs: await named(cluster, found.jobs) };
    },
    readProperties: async ({ cluster, names, placements }) =>
      readProperties(await schedulerOf(cluster), names, placements),
    describeJob: ({ cluster, job }) => inspector.describe(clusters.get(cluster), job),
    findRun: ({ cluster, job }) => inspector.findRun(clusters.get(cluster), job),
    actOnJobs: async ({ cluster, action, ids, asArrays }) =>
      actOnJobs(
        await schedulerOf(cluster),
        action,
        ids,
        nameOf(cluster),
        asArrays,
        requeueCheck(sweeps, cluster),
        markActions(sweeps, clusters.get(cluster)),
      ).finally(() => monitorOf(cluster).hurry()),
    cancelEverything: ({ cluster }) => cancelEverything(monitorOf(cluster), sweeps),
    editJobs: async ({ cluster, ...edit }) =>
      editJobs(await schedulerOf(cluster), edit, nameOf(cluster), (id) => sweeps.runOf(cluster, id)).finally(() =>
        monitorOf(cluster).hurry(),
      ),
    readLog: ({ subject, stream, from, bytes }) => inspector.readLog(subject, stream, from, bytes),
    searchLog: ({ subject, stream, text }) => inspector.searchLog(subject, stream, text),
    explainJob: ({ cluster, job }) => explainJob(inspector, clusters.get(cluster), job),
    measureJob: ({ cluster, job }) => measureJob(inspector, clusters.get(cluster), job),

    ...capacityHandlers(clusters),
    ...poolHandlers(clusters, (cluster) => monitorOf(cluster).hurry()),
    ...histories.handlers,
    ...preemptionHandlers({ home, clusters, sweeps, inspector, histories }),
    ...telemetryHandlers({ home, clusters, jobs: jobTelemetry, loadings }),
    ...sweepHandlers({ home, clusters, sweeps, inspector, transfers }),

    listFolder: ({ cluster, path, typed }) => listFolder(linkOf(cluster), path, typed),
    makeFolder: ({ cluster, path }) => makeFolder(linkOf(cluster), path),
    readFile: ({ cluster, path }) => readTextFile(linkOf(cluster), path),
    writeFile: ({ cluster, path, text, stamp }) => writeTextFile(linkOf(cluster), path, text, stamp),
    startTransfer: (request) => transfers.start(linkOf(request.cluster), request),
    listTransfers: () => transfers.list(),
    stopTransfer: ({ id }) => transfers.stop(id),

    getAbout: () => diagnostics.about(),
    getDiagnostics: () => diagnostics.report(),
    getPreferences: () => preferences.getPreferences(),
    savePreferences: (input) => preferences.savePreferences(input.preferences),
    getSweepDraft: ({ cluster }) => preferences.getSweepDraft(cluster),
    saveSweepDraft: ({ cluster, draft }) => preferences.saveSweepDraft(cluster, draft),
    getProfileDraft: () => preferences.getProfileDraft(),
    saveProfileDraft: ({ draft }) => preferences.saveProfileDraft(draft),
  };

  return {
    async call(name, input): Promise<Reply> {
      try {
        if (!Object.hasOwn(CALLS, name)) throw inputError(`There is no call "${name}".`);
        const handler = handlers[name as CallName] as (input: unknown) => unknown;
        return { ok: true, value: (await handler(validate(CALLS[name as CallName].input, input))) ?? null };
      } catch (error) {
        const problem = toProblem(error);
        diagnostics.noteFailure(name, problem);
        return { ok: false, problem };
      }
    },
    subscribe(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      for (const stop of stopWatching) stop();
      loadings.cancelAll();
      jobTelemetry.close();
      await Promise.all([
        sweeps.close(),
        monitors.close(),
        histories.close(),
        preferences.settled(),
        transfers.close(),
      ]);
      clusters.close();
      await diagnostics.settled();
    },
  };
}
