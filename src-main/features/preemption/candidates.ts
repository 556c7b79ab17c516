import { foldArrays, isWaiting, type Job } from '../../contract/jobs';
import { canPreempt, riskOf, type PreemptionCandidates, type PreemptionPolicy } from '../../contract/preemption';

const MOST_LISTED = 100;

const runs = ({ state }: Job): boolean => state === 'running' || state === 'suspended';
const mayStart = ({ state, isStuck }: Job): boolean => state === 'pending' && !isStuck;

/** Of all `queued` jobs, those that may preempt one of `own`, and those that one of `own` may preempt. */
export function candidatesOf(policy: PreemptionPolicy, own: Job[], queued: Job[]): PreemptionCandidates {
  const exposed = own.filter((job) => runs(job) && riskOf(policy, job).preemptible);
  // A queue of 50,000 has only a few kinds of job.
  const verdicts = new Map<string, boolean>();
  const threatens = (job: Job): boolean => {
    const kind = `${job.partition ?? ''} ${job.qos ?? ''}`;
    const verdict = verdicts.get(kind) ?? exposed.some((victim) => canPreempt(policy, job, victim).answer);
    verdicts.set(kind, verdict);
    return verdict;
  };
  const waiting = own.filter(isWaiting);
  const [threats = [], victims = []] = [
    queued.filter((job) => mayStart(job) && threatens(job)),
    queued.filter((job) => runs(job) && waiting.some((preemptor) => canPreempt(policy, preemptor, job).answer)),
  ].map((jobs) => foldArrays(jobs).map(({ job, tasks }) => (tasks.length === 1 && tasks[0]) || job));
  return {
    threats: threats.slice(0, MOST_LISTED),
    victims: victims.slice(0, MOST_LISTED),
    more: Math.max(0, threats.length - MOST_LISTED) + Math.max(0, victims.length - MOST_LISTED),
  };
}
