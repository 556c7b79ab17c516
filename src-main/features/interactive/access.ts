import { z } from 'zod';
import type { ClusterRegistry } from '../clusters/registry';
import type { Prompts } from '../clusters/prompts';
import { quote, words } from '../../platform/connection/quote';
import type { Process, Program } from '../../platform/connection/program';
import { workerHost } from '../../contract/clusters';
import { failure, inputError, validate } from '../../contract/common';
import type { Place } from '../../contract/interactive';
import { findJob } from '../jobs/job-query';
import type { Sweeps } from '../sweeps/sweeps';
import { runAt } from '../sweeps/store/sweep-record';
import { requireJobOf } from '../sweeps/track/job-ownership';
import jobEnvironment from './job-environment.sh?raw';

/** A set-up may install packages. */
const SET_UP_SECONDS = 900;

/** A terminal here speaks it, and a login may come with no locale at all. */
const UTF_8 = `[ ! -t 0 ] || [ -n "$LC_ALL$LC_CTYPE$LANG" ] || ! locale -a 2>/dev/null | grep -Eqi '^c.utf-?8' || export LANG=C.UTF-8`;

interface Request extends Pick<Program, 'label' | 'terminal' | 'signal'> {
  /** A program and its arguments, or one line for the shell. Without one, it is the user's shell. */
  command?: string[];
  /** In place of that, a script of our own. */
  script?: Pick<Program, 'prepare' | 'run'>;
  signsInAgain?: boolean;
}

function shellLine(command: string[] = [], isLogin: boolean): string {
  if (command.length === 0) return `exec "\${SHELL:-/bin/sh}"${isLogin ? ' -l' : ''}`;
  return `exec ${words(command.length === 1 ? ['sh', '-c', ...command] : command)}`;
}

/** Starts programs on a login node, on a pool's worker, and in a running job. */
export class Access {
  constructor(
    private readonly clusters: ClusterRegistry,
    private readonly sweeps: Sweeps,
    private readonly prompts: Prompts,
  ) {}

  async start(place: Place, { command, script, signsInAgain, ...request }: Request): Promise<Process> {
    const { link, profile } = this.clusters.get(place.cluster);
    const { prepare, isInJob, ...way } = await this.wayTo(place);
    const isLogin = !isInJob && !script && !command?.length;
    const program = {
      ...request,
      ...way,
      prepare: `${prepare}\n${script?.prepare ?? ''}`,
      run: script?.run ?? shellLine(command, isLogin),
      isLogin: isLogin && !way.hop,
    };
    return link.start(program, signsInAgain ? this.prompts.askFor(profile.name) : undefined);
  }

  /** Fails unless it is a running job of the user's. `isHere` says that it runs on this very computer. */
  async entryTo(clusterId: string, id: string, interactive?: string) {
    const cluster = this.clusters.get(clusterId);
    const scheduler = await cluster.scheduler();
    const [job, user] = await Promise.all([findJob(scheduler, id, cluster.title), cluster.userName()]);
    if (interactive !== undefined) requireJobOf(job, (await this.sweeps.get(interactive)).record);
    if (job.user !== null && job.user !== user)
      throw failure(`Job ${id} is ${job.user}'s, and only your own jobs can be entered.`);
    if (job.state !== 'running') throw failure(`Job ${id} is ${job.state}, and only a running job can be entered.`);
    if (!scheduler.enter) throw inputError(`${scheduler.info.label} has no way into a job.`);
    const entry = await scheduler.enter(job);
    return { job, user: entry.user ?? user, entry, isHere: !cluster.profile.ssh && !entry.hop };
  }

  /** The place's job: for an interactive one, as of now. */
  async jobAt({ job, interactive }: Place): Promise<{ job: string | undefined; ready: string }> {
    if (interactive === undefined) return { job, ready: '' };
    const { jobId, directory } = runAt((await this.sweeps.get(interactive)).record, 0);
    if (jobId === null) throw failure(`${interactive} was not submitted.`);
    return { job: jobId, ready: directory };
  }

  private async wayTo(place: Place) {
    const { job, ready } = await this.jobAt(place);
    if (job === undefined) {
      const prepare = `${UTF_8}\n${place.folder === undefined ? '' : `cd ${quote(place.folder)} || exit`}`;
      return { prepare, isInJob: false, hop: await this.hopToWorker(place) };
    }
    const {
      hop,
      marks,
      strangers = '',
      ownVariables = '',
      isUnconfined,
    } = (await this.entryTo(place.cluster, job, place.interactive)).entry;
    const settings = {
      marks: marks.join(' '),
      strangers,
      own_variables: ownVariables,
      is_unconfined: isUnconfined ? 'yes' : '',
      ready,
    };
    const lines = Object.entries(settings).map(([name, value]) => `${name}=${quote(value)}`);
    return {
      prepare: [...lines, jobEnvironment].join('\n'),
      isInJob: true,
      hop,
      ...(ready && { timeoutSeconds: SET_UP_SECONDS }),
    };
  }

  private async hopToWorker({ cluster, worker }: Place) {
    if (worker === undefined) return undefined;
    const { pool, info } = await this.clusters.get(cluster).scheduler();
    if (!pool) throw inputError(`${info.label} has no workers. Open a terminal in a job there.`);
    return pool.hopTo(validate(z.object({ worker: workerHost }), { worker }).worker);
  }
}
