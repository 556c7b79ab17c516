import { Readings } from '../nodes/readings';
import type { Cluster } from '../clusters/cluster';
import type { ClusterRegistry } from '../clusters/registry';
import type { Handlers } from '../../contract/api/calls';
import { mergeInto } from '../../contract/history';
import type { Job } from '../../contract/jobs';
import { currentValue } from '../../contract/common';
import { canPreempt, graceEnd, graceLeft, lostSecondsIn, riskOf, SHARE_DAYS } from '../../contract/preemption';
import type { JobPreemption, SeenPolicy } from '../../contract/preemption';
import type { PREEMPTION_CALLS } from '../../contract/api/preemption';
import type { Run } from '../../contract/sweeps';
import type { Histories } from '../jobs/history/histories';
import type { Inspector } from '../details/inspector';
import { findLatest } from '../jobs/job-query';
import { taskKeyOf } from '../jobs/successors';
import { readHistories } from '../sweeps/track/attempts';
import { ownJob } from '../sweeps/track/job-ownership';
import { runsOfJobs } from '../sweeps/track/run-jobs';
import type { Sweeps } from '../sweeps/sweeps';
import { mergedAttempts, scheduledAttempts, sharesOf } from './attempts';
import { readAndCompare } from './policy-watch';
import { candidatesOf } from './candidates';
import { findLastPreemption } from './preemptors';

const POLICY_LIFETIME_SECONDS = 600;

interface Parts {
  home: string;
  clusters: ClusterRegistry;
  sweeps: Sweeps;
  inspector: Inspector;
  histories: Histories;
}

export function preemptionHandlers(parts: Parts): Handlers<typeof PREEMPTION_CALLS> {
  const { home, clusters, sweeps, inspector, histories } = parts;
  const policies = new WeakMap<Cluster, Readings<SeenPolicy>>();

  function readPolicy(cluster: Cluster, fresh = false) {
    const readings = policies.get(cluster) ?? new Readings(() => readAndCompare(home, cluster));
    policies.set(cluster, readings);
    return readings.get(fresh ? 0 : POLICY_LIFETIME_SECONDS);
  }
  const policyOf = async (cluster: Cluster): Promise<SeenPolicy> => currentValue(await readPolicy(cluster));

  /** Every job at the same array index, each with all its starts. The queue has the last word on the one that it lists. */
  async function chainOf(cluster: Cluster, job: Job): Promise<Job[]> {
    const isFollowed = job.resubmitOf !== null || job.ended;
    const ids = [job.resubmitOf === null ? job.id : (job.arrayId ?? job.id)];
    const recorded = job.restarts > 0 || isFollowed ? await (await cluster.scheduler()).history({ ids }) : [];
    const seen = recorded ?? [(await histories.find(cluster, job.id)) ?? job];
    const merged = mergeInto(new Map<string, Job>(), [...seen.filter((one) => taskKeyOf(one) === taskKeyOf(job)), job]);
    return [...merged.values()];
  }

  async function readJob(cluster: Cluster, id: string): Promise<JobPreemption> {
    const named = await inspector.jobOn(cluster, id);
    const [job = named] = named.ended ? await findLatest(await cluster.scheduler(), named.id) : [];
    const [policy, chain] = await Promise.all([policyOf(cluster), chainOf(cluster, job)]);
    const found = await inspector.runOf(cluster, job.id);
    const records = found && (await readHistories(cluster.link, found.sweep, [found.run.index])).get(found.run.index);
    const own = records?.attempts.filter(({ jobId }) => chain.some((one) => one.id === jobId)) ?? [];
    const attempts = own.length > 0 ? mergedAttempts(own, chain) : scheduledAttempts(chain);
    const left = job.grace && graceLeft(policy, job, await cluster.clock.read());
    return {
      ...riskOf(policy, job),
      deadline: left === null ? null : graceEnd(policy, job),
      secondsLeft: Number.isNaN(left) ? null : left,
      lostSeconds: lostSecondsIn(attempts),
      attempts,
      lastPreemption: await findLastPreemption(cluster, policy, chain, attempts),
      comesBack: (found?.sweep.definition.onPreempt?.requeue ?? false) && job.mayRequeue !== false,
    };
  }

  return {
    readPreemption: ({ cluster, fresh }) => readPolicy(clusters.get(cluster), fresh),
    readJobPreemption: async ({ cluster, job, sweep }) => {
      if (sweep) await inspector.requireJobOf(sweep, job);
      return readJob(clusters.get(cluster), job);
    },

    async judgePreemption({ cluster: id, preemptor, victim }) {
      const cluster = clusters.get(id);
      const jobOf = (job: string) => inspector.jobOn(cluster, job);
      return canPreempt(...(await Promise.all([policyOf(cluster), jobOf(preemptor), jobOf(victim)])));
    },

    async findCandidates({ cluster: id, job }) {
      const cluster = clusters.get(id);
      const [policy, scheduler] = await Promise.all([policyOf(cluster), cluster.scheduler()]);
      const own = job
        ? [await inspector.jobOn(cluster, job)]
        : (await scheduler.queue({ users: 'me' })).filter(({ state }) => state === 'running');
      return candidatesOf(policy, own, policy.enabled && own.length > 0 ? await scheduler.queue({ users: 'all' }) : []);
    },

    async measureSweepPreemption({ sweep: id }) {
      const { record: sweep } = await sweeps.get(id);
      const cluster = clusters.get(sweep.cluster);
      const [scheduler, ids] = [await cluster.scheduler(), sweep.arrays.map(({ arrayId }) => arrayId)];
      const [records, jobs] = await Promise.all([
        readHistories(cluster.link, sweep, 'all'),
        ids.length > 0 ? scheduler.history({ ids }) : null,
      ]);
      const byId = new Map(jobs?.map((job) => [job.id, job]));
      const runs = [...records.values()].map(({ attempts }) => {
        const own = [...new Set(attempts.map(({ jobId }) => jobId))].flatMap(
          (jobId) => ownJob(byId, jobId, sweep) ?? [],
        );
        return mergedAttempts(attempts, own);
      });
      const preempted = runs.map((attempts) => attempts.filter(({ state }) => state === 'preempted'));
      return {
        runs: sweep.runs.length,
        preemptedRuns: preempted.filter((attempts) => attempts.length > 0).length,
        preemptedAttempts: preempted.flat().length,
        lostSeconds: lostSecondsIn(preempted.flat()),
        totalSeconds: runs.flat().reduce((sum, { start, end }) => sum + (end ?? start) - start, 0),
      };
    },

    async measurePreemptionShares({ cluster: id }) {
      const cluster = clusters.get(id);
      const { jobs, warnings } = await histories.since(cluster, SHARE_DAYS * 86_400);
      const { firstIndex } = (await cluster.scheduler()).batch;
      const affected = (await sweeps.sweepsOn(id)).filter(({ runs }) => runs.some((run) => run.preempted));
      const finders = affected.map((sweep) => runsOfJobs(sweep, firstIndex));
      const runOf = (job: Job): Run | undefined => finders.flatMap((find) => find(job)?.run ?? [])[0];
      return { shares: sharesOf(jobs, runOf), warnings };
    },
  };
}
