import { quote } from '../../platform/connection/quote';
import type { Shell } from '../../platform/connection/shell';
import type { Job } from '../../contract/jobs';
import type { Limit } from '../../contract/nodes';
import { limitsIn, sacctmgr } from './accounting-limits';
import { runSlurm } from './command';
import { limitNamedBy, type NamedLimit } from './limit-reasons';
import { settingOf, settingsIn } from './records';

/** How long what was read serves the polls. */
const LIFETIME_MS = 3600_000;
const LABEL = 'Reading the limits';
const SIZE_LIMITS: Record<NamedLimit['source'], Record<string, Limit['per']>> = {
  qos: { GrpTRES: 'group', MaxTRES: 'job', MaxTRESPU: 'user', MaxTRESPA: 'account' },
  association: { GrpTRES: 'group', MaxTRES: 'job' },
};

interface OwnedLimit extends Limit {
  /** Such as `the account physics`. */
  owner: string;
  /** How much of it the job asks for, where that is more than the whole limit. */
  excess: number | null;
}

export interface LimitsInTheWay {
  limits: OwnedLimit[];
  /** Whether the job is beyond one of them by itself, wherever it may run. */
  isTooLarge: boolean;
}

/** What one account or QOS has in a field of sacctmgr. */
interface Setting {
  owner: string;
  value: string;
  isRelative?: boolean;
  /** Set for the association of one user. */
  isUsers?: boolean;
}

const isExceeded = ({ excess }: OwnedLimit): boolean => excess !== null;

/** A reason names only the first limit that the job has met, and it may be too large for another. */
async function exceededSizeLimits(limitsOf: (limit: NamedLimit) => Promise<OwnedLimit[]>): Promise<OwnedLimit[]> {
  const found: OwnedLimit[] = [];
  const setByQos = new Set<string>();
  for (const source of ['qos', 'association'] as const) {
    for (const [field, per] of Object.entries(SIZE_LIMITS[source])) {
      for (const limit of await limitsOf({ source, field, per, kind: 'tres', resource: /./, isBudget: false })) {
        // A QOS's limit replaces the same limit of an account, even a lower one.
        if (source === 'qos') setByQos.add(`${field} ${limit.on}`);
        if (source === 'qos' || !setByQos.has(`${field} ${limit.on}`)) found.push(limit);
      }
    }
  }
  return found.filter(isExceeded);
}

function requestOf({ fields, timeLimitSeconds }: Job, { kind, field }: NamedLimit, on: string): number {
  if (kind === 'running job') return 1;
  if (kind === 'time') return timeLimitSeconds ?? 0;
  const asked = limitsIn({ [field]: ['tres', 'job'] }, [fields.ReqTRES ?? '']);
  const amountOf = (name: string): number => asked.find((amount) => amount.on === name)?.most ?? 0;
  if (field.endsWith('PerNode')) return Math.ceil(amountOf(on) / (amountOf('node') || 1));
  if (kind === 'tres') return amountOf(on);
  const amount = on === 'MiB minute' ? amountOf('memory') / 2 ** 20 : amountOf(on.replace(/ minute$/, ''));
  return amount * Math.ceil((timeLimitSeconds ?? 0) / 60);
}

/** Finds the limit of an account or a QOS that a job's reason names. */
export class WaitingLimits {
  private readonly answers = new Map<string, { value: Promise<unknown>; readAt: number }>();

  constructor(private readonly shell: Shell) {}

  /** Slurm gives one reason to a job that waits for its turn under a limit, and to one that will never fit. */
  async markTooLarge(jobs: Job[]): Promise<Job[]> {
    // One at a time, so that reading them again adds one command to a poll.
    const [expired] = [...this.answers].find(([, { readAt }]) => Date.now() - readAt > LIFETIME_MS) ?? [];
    if (expired !== undefined) this.answers.delete(expired);
    const limited = jobs.filter((job) => !job.isStuck && 'ReqTRES' in job.fields);
    const verdicts = new Map<string, boolean>();
    const stuck = new Set<Job>();
    for (const job of limited) {
      const kind = [
        job.reason,
        job.user,
        job.account,
        job.qos,
        job.partition,
        job.fields.ReqTRES,
        job.timeLimitSeconds,
      ];
      const key = kind.join(' ');
      // Waiting under a limit on the number of jobs is everyday life, and not worth a command.
      if (!verdicts.has(key))
        verdicts.set(
          key,
          limitNamedBy(job.reason)?.kind !== 'running job' && (await this.inTheWayOf(job, 0)).isTooLarge,
        );
      if (verdicts.get(key)) stuck.add(job);
    }
    return stuck.size > 0 ? jobs.map((job) => (stuck.has(job) ? { ...job, isStuck: true } : job)) : jobs;
  }

  /** It reads anew what was read before `since`, and finds no limit where the site hides it. */
  async inTheWayOf(job: Job, since = Date.now()): Promise<LimitsInTheWay> {
    const named = limitNamedBy(job.reason);
    if (!named) return { limits: [], isTooLarge: false };
    const choices: OwnedLimit[][] = [];
    // A waiting job can name several partitions and QOS, and any may take it.
    for (const partition of (job.partition ?? '').split(',')) {
      for (const qos of (job.qos ?? '').split(',')) {
        const limitsOf = async (limit: NamedLimit): Promise<OwnedLimit[]> => {
          const settings =
            limit.source === 'qos'
              ? this.ofQos(limit.field, partition, qos, since)
              : this.ofAccounts(limit.field, partition, job, since);
          return limitsAmong(await settings, limit, job);
        };
        const limits = await limitsOf(named).catch(() => []);
        const others = limits.some(isExceeded) ? [] : await exceededSizeLimits(limitsOf).catch(() => []);
        choices.push([...limits, ...others]);
      }
    }
    const isTooLarge = choices.every((limits) => limits.some(isExceeded));
    const all = choices.flat().filter((limit) => !isTooLarge || isExceeded(limit));
    return {
      limits: [...new Map(all.map((limit) => [`${limit.owner} ${limit.on} ${limit.per}`, limit])).values()],
      isTooLarge,
    };
  }

  /** In the order in which they count. */
  private async ofQos(field: string, partition: string, qos: string, since: number): Promise<Setting[]> {
    const rows = await this.rows('qos', ['Name', 'Flags'], 'qos', field, since);
    const partitions = await this.scontrol('--all --oneliner show partition', since);
    const settings = partitions.split('\n').map(settingsIn);
    const ofPartition = settings.find((setting) => setting('PartitionName') === partition)?.('QoS');
    const settingFor = (wanted: string | undefined, owner: string): Setting[] =>
      rows.flatMap(([name, flags = '', value = '']) =>
        name === wanted ? { owner, value, isRelative: flags.includes('Relative') } : [],
      );
    const both = [...settingFor(ofPartition, `the partition ${partition}`), ...settingFor(qos, `the QOS ${qos}`)];
    return rows.some(([name, flags]) => name === qos && flags?.includes('OverPartQOS')) ? both.reverse() : both;
  }

  /** From the user's own association up to the root. */
  private async ofAccounts(field: string, partition: string, job: Job, since: number): Promise<Setting[]> {
    const cluster = settingOf(await this.scontrol('show config', since), 'ClusterName') ?? '';
    const settings: Setting[] = [];
    const seen = new Set<string>();
    for (let account = job.account; account && !seen.has(account);) {
      seen.add(account);
      const where = `assoc cluster=${quote(cluster)} account=${quote(account)}`;
      const rows = await this.rows(where, ['User', 'Partition', 'ParentName'], 'association', field, since);
      const own = account === job.account ? rows.filter(([user]) => user === job.user) : [];
      const member = own.find((row) => row[1] === partition) ?? own.find((row) => row[1] === '');
      if (member) settings.push({ owner: `the account ${account}`, value: member[3] ?? '', isUsers: true });
      const [, , parent = null, value = ''] = rows.find(([user]) => user === '') ?? [];
      settings.push({ owner: `the ${account === job.account ? '' : 'parent '}account ${account}`, value });
      account = parent;
    }
    return settings;
  }

  /** The `keys` and the field of each row. The limits on size are read along, so that one command serves them all. */
  private async rows(what: string, keys: string[], source: NamedLimit['source'], field: string, since: number) {
    const fields = [...new Set([...keys, ...Object.keys(SIZE_LIMITS[source]), field])];
    const rows = await this.remember(`${what} ${fields.join()}`, since, () =>
      sacctmgr(this.shell, LABEL, what, fields),
    );
    return rows.map((row) => [...row.slice(0, keys.length), row[fields.indexOf(field)] ?? '']);
  }

  private scontrol(what: string, since: number): Promise<string> {
    const command = { label: LABEL, script: `scontrol ${what}` };
    return this.remember(what, since, async () => (await runSlurm(this.shell, command)) ?? '');
  }

  /** A failure is kept too, so that a database that is down does not hold up each poll. */
  private remember<Value>(key: string, since: number, read: () => Promise<Value>): Promise<Value> {
    const known = this.answers.get(key);
    const answer = known && known.readAt >= since ? known : { value: read(), readAt: Date.now() };
    this.answers.set(key, answer);
    return answer.value as Promise<Value>;
  }
}

/** The limits on a group hold at every level of accounts. Of any other, the first that is set counts. */
function limitsAmong(settings: Setting[], named: NamedLimit, job: Job): OwnedLimit[] {
  const { source, field, kind, resource, isBudget } = named;
  const isOnEachLevel = source === 'association' && named.per === 'group';
  const all = settings.flatMap(({ owner, value, isRelative, isUsers }) => {
    const per = isOnEachLevel && isUsers ? 'user' : named.per;
    return limitsIn({ [field]: [kind, per] }, [value], isRelative)
      .filter(({ on }) => resource.test(on))
      .map((limit) => {
        const asked = isBudget ? 0 : requestOf(job, named, limit.on);
        return { ...limit, owner, excess: asked > limit.most ? asked : null };
      });
  });
  if (isOnEachLevel) return all;
  return [...new Set(all.map(({ on }) => on))].flatMap((on) => {
    const [first, ...later] = all.filter((limit) => limit.on === on);
    // An association shows what it inherits as its own.
    const origin = source === 'association' ? later.findLast(({ most }) => most === first?.most) : undefined;
    return origin ?? first ?? [];
  });
}
