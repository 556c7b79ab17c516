import type { Cluster } from '../clusters/cluster';
import { compareNaturally, type Job } from '../../contract/jobs';
import { failure, formatDuration, parseDuration } from '../../contract/common';
import type { Resources, Resubmission, SweepDefinition } from '../../contract/sweeps';
import { findByIds } from '../jobs/job-query';
import { parseDefinition, withOverrides } from '../sweeps/plan/definition';
import { nameFor } from '../sweeps/plan/from-script';
import type { RunOfJob } from '../sweeps/track/run-jobs';
import type { Inspector } from './inspector';

/** The job that an id names, or the tasks of that array. */
async function jobsNamed(inspector: Inspector, cluster: Cluster, id: string): Promise<[Job, ...Job[]]> {
  const found = await findByIds(await cluster.scheduler(), [id]).catch(() => []);
  const [first, ...others] = found.sort((a, b) => compareNaturally(a.id, b.id));
  return first ? [first, ...others] : [await inspector.jobOn(cluster, id)];
}

/** What was changed of a job while it waited. */
function editsOf({ timeLimitSeconds, partition }: Job, planned: Resources): Record<string, string> {
  const isSameTime =
    Math.ceil((parseDuration(planned.time ?? '') ?? 0) / 60) === Math.ceil((timeLimitSeconds ?? 0) / 60);
  return {
    ...(timeLimitSeconds && !isSameTime && { time: formatDuration(timeLimitSeconds) }),
    ...(partition && partition !== planned.partition && { partition }),
  };
}

function ofRuns(job: Job, [{ sweep, run }, ...others]: [RunOfJob, ...RunOfJob[]]): Resubmission {
  const runs = [run, ...others.map((other) => other.run)];
  const { definition } = sweep;
  const resources = withOverrides(definition, run.overrides);
  // Runs of one array have the same limits, unless each was changed by itself.
  const edits = editsOf(job, resources);
  if (!definition.batch) {
    const retry = [...new Set(runs.map(({ index }) => index))];
    return { definition, change: { sweep: sweep.id, retry, overrides: edits, freshFiles: false } };
  }
  const only = runs.flatMap(({ parameters }) => parameters.task ?? []);
  const batch = { ...definition.batch, ...(only.length > 0 && { only }) };
  return { definition: { ...definition, batch, resources: { ...resources, ...edits } }, change: null };
}

/** What would send a job again as it was. A run of a parameter sweep goes again within its sweep. */
export async function resubmissionOf(inspector: Inspector, cluster: Cluster, id: string): Promise<Resubmission> {
  const jobs = await jobsNamed(inspector, cluster, id);
  const [job] = jobs;
  const isRun = (await inspector.runOf(cluster, job.id)) !== null || job.arrayId !== null;
  const found = isRun ? await Promise.all(jobs.map((each) => inspector.sweeps.runOf(cluster.id, each.id, each))) : [];
  const [run, ...others] = found.filter((each) => each !== null);
  if (run) return ofRuns(job, [run, ...others]);

  const original = await (await cluster.scheduler()).originalOf?.(job);
  if (!original) {
    throw failure(`The script of job ${id} is no longer to be had.`, {
      hint: 'The scheduler has forgotten it, and its file is gone. Open the script itself in the form.',
    });
  }
  if (/^jd_sweep=/m.test(original.script))
    throw failure(`Job ${id} is a run of a sweep that this computer does not know.`, {
      hint: 'Adopt the sweep, and retry the run.',
    });
  const { script, batch } = original;
  const only = batch.only ?? jobs.flatMap(({ arrayIndex }) => arrayIndex ?? []);
  const isArray = batch.options.some((option) => option.startsWith('--array')) || job.id.includes('_');
  const definition: SweepDefinition = parseDefinition({
    ...{ name: nameFor(job.name || batch.fileName), script },
    batch: { ...batch, ...(isArray && only.length > 0 && { only: [...new Set(only)] }) },
  });
  return { definition, change: null };
}
