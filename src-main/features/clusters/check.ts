import { quote } from '../../platform/connection/quote';
import { runForText } from '../../platform/connection/shell';
import type { Ask } from '../../platform/connection/sign-in';
import { CHECK_STEPS, describeProbe, type CheckResult, type CheckStep } from '../../contract/clusters';
import { failure, toProblem, type Problem } from '../../contract/common';
import type { Cluster } from './cluster';
import { probeAll } from './worker-probes';

async function describeScheduler(cluster: Cluster): Promise<string> {
  const scheduler = await cluster.scheduler();
  // The commands being there does not show that the controller answers.
  await scheduler.queue({ users: 'me' });
  const { label, version, cluster: name } = scheduler.info;
  return [label, version].filter(Boolean).join(' ') + (name ? `, cluster ${name}` : '');
}

async function describeAccounting(cluster: Cluster): Promise<string> {
  if (await (await cluster.scheduler()).history({ users: 'me' }, 60)) return 'Finished jobs can be looked up';
  throw failure('This cluster keeps no accounting records.', {
    hint: 'Jobdeck works without them, but knows finished jobs only if it saw or submitted them.',
  });
}

async function describeWorkFolder(cluster: Cluster): Promise<string> {
  const root = await cluster.sweepRoot();
  const probe = `${quote(root)}/.jobdeck-check-$$`;
  const script = `mkdir -p ${quote(root)} && echo writable >${probe} && rm ${probe}`;
  await runForText(cluster.link, { label: `Writing to ${root}`, script });
  return root;
}

/** Tries everything that Jobdeck needs from a cluster, and reports after each step. */
export async function checkCluster(
  cluster: Cluster,
  ask: Ask,
  onProgress: (results: CheckResult[]) => void,
): Promise<CheckResult[]> {
  const results: CheckResult[] = [];
  const record = (step: CheckStep, outcome: CheckResult['outcome'], detail: string, problem: Problem | null = null) => {
    results.push({ step, outcome, detail, problem });
    onProgress([...results]);
  };
  const attempt = async (
    step: CheckStep,
    describe: (cluster: Cluster) => Promise<string>,
    ifNot: 'failed' | 'warning',
  ) => {
    try {
      record(step, 'passed', await describe(cluster));
    } catch (error) {
      record(step, ifNot, toProblem(error).message, toProblem(error));
    }
    return results.at(-1)?.outcome === 'passed';
  };

  const host = cluster.profile.ssh?.host ?? 'this computer';
  try {
    const account = await cluster.link.connect(ask);
    record('reached', 'passed', host);
    record('signed-in', 'passed', account);
  } catch (error) {
    const problem = toProblem(error);
    const failed = problem.field === 'ssh.setup' ? 'scheduler' : problem.kind === 'sign-in' ? 'signed-in' : 'reached';
    for (const step of CHECK_STEPS.slice(0, CHECK_STEPS.indexOf(failed))) record(step, 'passed', host);
    record(failed, 'failed', problem.message, problem);
    for (const step of CHECK_STEPS.slice(results.length)) record(step, 'skipped', '');
    return results;
  }
  if (await attempt('scheduler', describeScheduler, 'failed'))
    await attempt('accounting', describeAccounting, 'warning');
  else record('accounting', 'skipped', '');
  await attempt('work-folder', describeWorkFolder, 'failed');
  if (results.every(({ outcome }) => outcome !== 'failed')) {
    const probes = await probeAll(cluster).catch((error: unknown) => {
      record('worker', 'failed', toProblem(error).message, toProblem(error));
      return [];
    });
    const judge = (step: CheckStep, detail: string, problem: Problem | null) =>
      record(step, problem ? 'failed' : 'passed', problem?.message ?? detail, problem);
    if (probes[0]) judge('parallel', 'It is on the head', probes[0].headProblem);
    for (const probe of probes) judge('worker', describeProbe(probe), probe.problem);
  }
  return results;
}
