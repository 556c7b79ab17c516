import { watchForWaking } from '../../platform/connection/wake-watch';
import { watchFolder } from '../../platform/storage/watch-folder';
import { isDeepStrictEqual } from 'node:util';
import { LocalLink, type Link } from '../../platform/connection/link';
import { SshLink } from '../../platform/connection/ssh-link';
import type { Emit } from '../../contract/api/calls';
import { jobSourceOf } from '../../contract/clusters';
import type { CheckResult, ClusterList, Profile, ProfileExport, ProfileSettings } from '../../contract/clusters';
import { didYouMean, inputError, JobdeckError, toProblem, type Problem } from '../../contract/common';
import { exportProfiles, newProfilesIn } from './profile-exchange';
import { DEFAULT_LOCAL_PROFILE, PROFILES_FILE, ProfileStore } from './profile-store';
import type { SecretStore, Vault } from '../../platform/storage/secret-store';
import { checkCluster } from './check';
import { Cluster } from './cluster';
import type { Prompts } from './prompts';

/** No saved profile can have this id. */
const TRIAL = '(trial)';

/** When an imported profile counts as made, so that a pool that is in use keeps its settings. */
const LONG_AGO = 1;

/** Whatever decides which machine gets a password. */
const secretScope = ({ ssh }: Profile): string => JSON.stringify([ssh?.host, ssh?.jump, ssh?.configFile]);

export const newLink = ({ ssh }: Profile, vault: Vault): Link => (ssh ? new SshLink(ssh, vault) : new LocalLink());

/** Every saved cluster, kept in step with the profiles file. */
export class ClusterRegistry {
  /** Called when a cluster is removed, or replaced because it now means another machine. */
  onRetire: (cluster: Cluster) => void = () => undefined;
  /** Called once the user has removed a cluster here, and not when the profiles file merely lacks it. */
  onRemove: (id: string) => Promise<unknown> = () => Promise.resolve();
  private readonly store: ProfileStore;
  private readonly watchers: (() => void)[] = [];
  private clusters = new Map<string, Cluster>();
  private problem: Problem | null = null;
  /** A profile that was checked before saving. Its connection is kept, so that saving needs no second sign-in. */
  private trial: Cluster | null = null;

  constructor(
    private readonly home: string,
    private readonly prompts: Prompts,
    private readonly secrets: SecretStore,
    private readonly emit: Emit,
    private readonly openLink: typeof newLink,
  ) {
    this.store = new ProfileStore(home);
  }

  /** Loads the profiles, and with `follows` takes in what other processes change. */
  async start(follows: boolean): Promise<void> {
    await this.reload();
    this.watchers.push(watchForWaking(() => this.wake()));
    if (follows)
      this.watchers.push(watchFolder(this.home, (names) => names.includes(PROFILES_FILE) && void this.reload()));
  }

  list(): ClusterList {
    const clusters = [...this.clusters.values()].map((cluster) => cluster.summary());
    return { clusters, problem: this.problem, canRunLocally: process.platform !== 'win32' };
  }

  find(id: string): Cluster | undefined {
    return id === TRIAL ? (this.trial ?? undefined) : this.clusters.get(id);
  }

  get(id: string): Cluster {
    const cluster = this.find(id);
    if (cluster) return cluster;
    if (this.problem) throw JobdeckError.from(this.problem);
    throw inputError(`There is no cluster "${id}".`, { hint: didYouMean(id, [...this.clusters.keys()]) });
  }

  async reload(): Promise<void> {
    let profiles: Profile[];
    try {
      profiles = await this.store.list();
      this.problem = null;
    } catch (error) {
      // What is already open goes on working.
      profiles =
        this.clusters.size > 0 ? [...this.clusters.values()].map(({ profile }) => profile) : [DEFAULT_LOCAL_PROFILE];
      this.problem = toProblem(error);
    }
    const previous = this.clusters;
    this.clusters = new Map(profiles.map((profile) => [profile.id, this.revise(previous.get(profile.id), profile)]));
    for (const cluster of previous.values()) {
      const successor = this.find(cluster.id);
      if (successor !== cluster) this.onRetire(cluster);
      if (successor?.link !== cluster.link) cluster.link.disconnect();
    }
    this.announce();
  }

  async save(settings: ProfileSettings, id?: string, signIn = false): Promise<Profile> {
    const before = id === undefined ? undefined : this.get(id).profile;
    const profile = await this.store.save(settings, before?.id);
    await this.reload();
    if (before) await this.forgetUnlessInUse(before);
    // How it ends shows in the link's status.
    if (signIn) this.connect(profile.id).catch(() => undefined);
    return profile;
  }

  async change(id: string, change: (profile: Profile) => Profile): Promise<void> {
    await this.store.change(id, change);
    await this.reload();
  }

  /** Null removes it. */
  async saveSetup(id: string, name: string, lines: string | null): Promise<void> {
    await this.change(this.get(id).id, (profile) => {
      const others = Object.entries(profile.setups ?? {}).filter(([other]) => other !== name);
      return { ...profile, setups: Object.fromEntries(lines === null ? others : [...others, [name, lines]]) };
    });
  }

  async remove(id: string): Promise<void> {
    const { profile } = this.get(id);
    await this.store.remove(profile.id);
    await this.reload();
    await Promise.all([this.forgetUnlessInUse(profile), this.onRemove(profile.id)]);
  }

  /** Profiles of one account share its secrets. */
  private async forgetUnlessInUse(former: Profile): Promise<void> {
    const scopes = [...this.clusters.values()].map(({ profile }) => secretScope(profile));
    if (!scopes.includes(secretScope(former))) await this.vaultFor(former).forget();
  }

  async setProfilesAside(): Promise<string> {
    if (!this.problem) throw inputError('The profiles file is in order, so it stays where it is.');
    const path = await this.store.setAside();
    await this.reload();
    return path;
  }

  async connect(id: string): Promise<void> {
    const { link, profile } = this.get(id);
    await link.connect(this.prompts.askFor(profile.name));
  }

  check(id: string | undefined, settings: ProfileSettings | undefined): Promise<CheckResult[]> {
    const cluster = settings ? this.trialOf(settings, id) : this.get(id ?? '');
    return checkCluster(cluster, this.prompts.askFor(cluster.profile.name), (results) =>
      this.emit({ type: 'check', results }),
    );
  }

  async connectTrial(id: string | undefined, settings: ProfileSettings): Promise<string> {
    const cluster = this.trialOf(settings, id);
    await cluster.link.connect(this.prompts.askFor(settings.name));
    return cluster === this.trial ? TRIAL : cluster.id;
  }

  vaultOf(id: string): Vault {
    return this.vaultFor(this.get(id).profile);
  }

  async export(ids: string[] | undefined): Promise<ProfileExport> {
    return exportProfiles(ids ? ids.map((id) => this.get(id).profile) : await this.store.list());
  }

  async import(text: string, saves: boolean): Promise<ProfileSettings[]> {
    const profiles = newProfilesIn(text, await this.store.list());
    for (const settings of saves ? profiles : []) await this.store.save(settings, undefined, LONG_AGO);
    await this.reload();
    return profiles;
  }

  wake(): void {
    for (const cluster of this.clusters.values()) cluster.link.wake();
  }

  close(): void {
    for (const stop of this.watchers) stop();
    this.trial?.link.disconnect();
    for (const cluster of this.clusters.values()) cluster.link.disconnect();
  }

  private trialOf(settings: ProfileSettings, id: string | undefined): Cluster {
    const profile = { ...settings, id: id ?? TRIAL };
    const saved = this.find(id ?? '');
    if (saved && isDeepStrictEqual(saved.profile.ssh, settings.ssh)) {
      return new Cluster(profile, saved.link, this.home, () => undefined);
    }
    const link = this.takeTrialLink(profile) ?? this.newLink(profile);
    this.trial?.link.disconnect();
    this.trial = new Cluster(profile, link, this.home, () => undefined);
    return this.trial;
  }

  private takeTrialLink(profile: Profile): Link | undefined {
    if (!this.trial || !isDeepStrictEqual(this.trial.profile.ssh, profile.ssh)) return undefined;
    const { link } = this.trial;
    this.trial = null;
    return link;
  }

  private revise(current: Cluster | undefined, profile: Profile): Cluster {
    const sameLink = current !== undefined && isDeepStrictEqual(current.profile.ssh, profile.ssh);
    if (sameLink && jobSourceOf(current.profile) === jobSourceOf(profile)) {
      current.profile = profile;
      return current;
    }
    const link = sameLink ? current.link : (this.takeTrialLink(profile) ?? this.newLink(profile));
    link.onChange = () => this.announce();
    return new Cluster(profile, link, this.home, () => this.announce());
  }

  private newLink(profile: Profile): Link {
    return this.openLink(profile, this.vaultFor(profile));
  }

  private vaultFor(profile: Profile): Vault {
    return this.secrets.vault(secretScope(profile));
  }

  private announce(): void {
    this.emit({ type: 'clusters', list: this.list() });
  }
}
