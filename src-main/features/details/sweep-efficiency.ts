import type { Cluster } from '../clusters/cluster';
import { joinWords, parseDuration, parseMemory } from '../../contract/common';
import type { Efficiency, SweepEfficiency } from '../../contract/details';
import type { Resources } from '../../contract/sweeps';
import { withOverrides } from '../sweeps/plan/definition';
import { latestArrays, type SweepRecord } from '../sweeps/store/sweep-record';
import { isJobOf } from '../sweeps/track/job-ownership';
import { bestUsage, efficiencyOf } from './efficiency';
import { sampledUsage } from './sampled-usage';

type Suggested = Efficiency['suggested'];
const AMOUNTS = { cpus: Number, memory: parseMemory, time: parseDuration };

/**
 * One request for all runs. It asks for more if any run needs more, and for less only if every completed run would do
 * with less. What the sweep varies from run to run is left alone.
 */
export function suggestionForAll(runs: SweepEfficiency['runs'], resources: Resources): Suggested {
  const completed = runs.filter(({ state }) => state === 'completed');
  const suggested: Suggested = {};
  for (const name of ['cpus', 'memory', 'time'] as const) {
    if (resources[name]?.includes('{')) continue;
    const starved = runs.filter((run) => run.state !== 'completed' && run.suggested[name] !== undefined);
    const wishes = (starved.length > 0 ? starved : completed).map((run) => run.suggested[name]);
    if (wishes.length === 0 || wishes.includes(undefined)) continue;
    const amountOf = (wish = ''): number => AMOUNTS[name](wish) ?? 0;
    suggested[name] = wishes.reduce((most, wish) => (amountOf(wish) > amountOf(most) ? wish : most));
  }
  return suggested;
}

/** The efficiency of every run that has run to an end, with three commands for any number of them. */
export async function rateSweep(cluster: Cluster, sweep: SweepRecord): Promise<SweepEfficiency> {
  const scheduler = await cluster.scheduler();
  const arrays = latestArrays(sweep);
  // What a packed job has used says nothing of any one run.
  const ended = sweep.runs.filter((run) => run.ended && run.startedAt !== null && !arrays.get(run.index)?.isPacked);
  if (ended.length === 0) return { runs: [], suggested: {} };
  const selection = { ids: sweep.arrays.map(({ arrayId }) => arrayId) };
  const found = (await scheduler.history(selection)) ?? (await scheduler.queue(selection));
  const listed = found.filter((job) => isJobOf(job, sweep));
  const jobs = new Map(listed.map((job) => [job.id, job]));
  const recorded = await scheduler.usage(listed);
  const isWanting = ended.some((run) => !recorded.get(run.jobId ?? '')?.isPeakReliable);
  const sampled = isWanting ? await sampledUsage(cluster.link, sweep.directory) : null;
  const runs = ended.flatMap(({ index, state, jobId, startedAt, endedAt, overrides }) => {
    const known = jobs.get(jobId ?? '');
    if (!known?.ended && endedAt === null) return [];
    // Accounting can be behind, or gone. The run's own record then gives the times.
    const elapsedSeconds = known?.ended ? known.elapsedSeconds : (endedAt ?? 0) - (startedAt ?? 0);
    const given = known ?? { nodes: [], cpus: null, memoryBytes: null, timeLimitSeconds: null };
    const usage = bestUsage(recorded.get(jobId ?? ''), sampled?.get(index));
    const own = withOverrides(sweep.definition, overrides);
    const resources = { ...own, extra: [joinWords(sweep.definition.batch?.options ?? []), ...(own.extra ?? [])] };
    usage.isCpuReliable &&= scheduler.batch.asksForOneTask?.(sweep.definition.script, resources) ?? true;
    const efficiency = efficiencyOf({ ...given, state, startedAt, ended: true, elapsedSeconds }, usage);
    return efficiency ? { index, state, ...efficiency } : [];
  });
  return { runs, suggested: suggestionForAll(runs, sweep.definition.resources) };
}
