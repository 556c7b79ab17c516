import { profileSettingsSchema } from '../clusters';
import type {
  About,
  ActivityEntry,
  CheckResult,
  ClusterList,
  Environments,
  Profile,
  ProfileExport,
  ProfileSettings,
  Prompt,
  SchedulerChoice,
  SchedulerInfo,
  Site,
} from '../clusters';
import { z } from 'zod';
import { cluster, takes } from './call';

export const CLUSTER_CALLS = {
  listClusters: takes({}).gives<ClusterList>(),
  /** Adds a profile, or with `cluster` replaces that one's settings. With `signIn`, a sign-in then begins. */
  saveCluster: takes({
    cluster: cluster.optional(),
    settings: profileSettingsSchema,
    signIn: z.boolean().optional(),
  }).gives<Profile>(),
  removeCluster: takes({ cluster }).gives<null>(),
  /** Moves an unreadable profiles file out of the way, and gives its new path. */
  setProfilesAside: takes({}).gives<string>(),
  listSchedulers: takes({}).gives<SchedulerChoice[]>(),
  listSshHosts: takes({ configFile: z.string().nullable() }).gives<string[]>(),
  /** Signs in, asking the user whatever that takes. */
  connect: takes({ cluster }).gives<null>(),
  disconnect: takes({ cluster }).gives<null>(),
  /** Checks a saved profile, or with `settings` one that is being edited. */
  checkCluster: takes({ cluster: cluster.optional(), settings: profileSettingsSchema.optional() }).gives<
    CheckResult[]
  >(),
  describeSite: takes({ cluster }).gives<{ scheduler: SchedulerInfo; site: Site }>(),
  listPrompts: takes({}).gives<Prompt[]>(),
  /** Null declines. An empty list accepts a host key. */
  answerPrompt: takes({
    id: z.string(),
    answers: z.array(z.string()).nullable(),
    remember: z.boolean().default(false),
  }).gives<null>(),
  countSecrets: takes({ cluster }).gives<number>(),
  forgetSecrets: takes({ cluster }).gives<null>(),
  /** Signs in with settings that are being edited, and gives the cluster id under which their files can be browsed. */
  connectTrial: takes({ cluster: cluster.optional(), settings: profileSettingsSchema }).gives<string>(),
  /** The text of a file with these profiles, or with all. */
  exportProfiles: takes({ clusters: z.array(cluster).optional() }).gives<ProfileExport>(),
  /** Gives the profiles of such a file that are new, and with `save` adds them. */
  importProfiles: takes({ text: z.string(), save: z.boolean() }).gives<ProfileSettings[]>(),
  /** The computer has woken, or its network has changed. */
  wake: takes({}).gives<null>(),
  listActivity: takes({ cluster, since: z.int().default(0) }).gives<ActivityEntry[]>(),
  listEnvironments: takes({ cluster }).gives<Environments>(),
  /** Null removes it. */
  saveSetup: takes({
    cluster,
    name: z.string().trim().min(1, 'is required'),
    lines: z.string().nullable(),
  }).gives<null>(),
  getAbout: takes({}).gives<About>(),
  /** Text for a bug report. */
  getDiagnostics: takes({}).gives<string>(),
};
