import type { Handlers } from '../../contract/api/calls';
import type { CLUSTER_CALLS } from '../../contract/api/clusters';
import { listSshHosts } from '../../platform/connection/ssh/config-file';
import { SCHEDULERS } from '../../schedulers/registry';
import type { Diagnostics } from './diagnostics';
import { listEnvironments } from './environments';
import type { Prompts } from './prompts';
import type { ClusterRegistry } from './registry';

export function clusterHandlers(
  clusters: ClusterRegistry,
  prompts: Prompts,
  diagnostics: Diagnostics,
): Handlers<typeof CLUSTER_CALLS> {
  return {
    listClusters: () => clusters.list(),
    saveCluster: ({ cluster, settings, signIn }) => clusters.save(settings, cluster, signIn),
    removeCluster: ({ cluster }) => clusters.remove(cluster),
    setProfilesAside: () => clusters.setProfilesAside(),
    listSchedulers: () => SCHEDULERS.map(({ kind, label, jobId }) => ({ kind, label, jobId: jobId.source })),
    listSshHosts: ({ configFile }) => listSshHosts(configFile),
    connect: ({ cluster }) => clusters.connect(cluster),
    disconnect: ({ cluster }) => clusters.get(cluster).link.disconnect(),
    checkCluster: ({ cluster, settings }) => clusters.check(cluster, settings),
    describeSite: async ({ cluster }) => {
      const scheduler = await clusters.get(cluster).scheduler();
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
    listActivity: ({ cluster, since }) => clusters.get(cluster).link.activity.since(since),
    listEnvironments: ({ cluster }) => listEnvironments(clusters.get(cluster).link),
    saveSetup: ({ cluster, name, lines }) => clusters.saveSetup(cluster, name, lines),
    getAbout: () => diagnostics.about(),
    getDiagnostics: () => diagnostics.report(),
  };
}
