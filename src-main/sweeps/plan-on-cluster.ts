import type { Cluster } from '../clusters/cluster';
import { newToken } from '../contract/sweep-names';
import type { Plan, PlannedRun, PlanPreview, Ticket } from '../contract/sweeps';
import { epochSeconds } from '../contract/units';
import { planSweep, type PreparedRun, type SweepPlan } from './planner';
import { valuesOf } from './ranges';
import { parseDefinition } from './sweep-file';

const VALUES_SHOWN = 8;

export const newTicket = (token = newToken()): Ticket => ({ token, createdAt: epochSeconds() });
const shown = ({ index, parameters, script, options }: PreparedRun): PlannedRun => ({
  index,
  parameters,
  script,
  options,
});
export const allRuns = (plan: SweepPlan): PreparedRun[] =>
  Array.from({ length: plan.runCount }, (_, index) => plan.run(index));

/** Plans a sweep with what the cluster says about itself. */
export async function planOn(cluster: Cluster, input: unknown, ticket: Ticket): Promise<SweepPlan> {
  const definition = parseDefinition(input);
  const scheduler = await cluster.scheduler();
  const [site, root] = await Promise.all([scheduler.site(), cluster.sweepRoot(definition.root)]);
  const plan = planSweep(definition, { scheduler, site, root, ticket });
  const { workdir } = plan.run(0);
  // Only a warning, since a folder may exist on the compute nodes alone. The sweep's own do not exist yet.
  const isMissing = workdir !== null && !workdir.includes(plan.id) && !(await cluster.hasFolder(workdir));
  const warning = `The working folder ${definition.workdir ?? workdir} does not exist on ${cluster.profile.name}, so runs may fail at once.`;
  return isMissing ? { ...plan, warnings: [warning, ...plan.warnings] } : plan;
}

export async function fullPlan(cluster: Cluster, input: unknown): Promise<Plan> {
  const plan = await planOn(cluster, input, newTicket());
  return { runs: allRuns(plan).map(shown), submissions: plan.batches.length, warnings: plan.warnings };
}

export async function previewPlan(
  cluster: Cluster,
  input: unknown,
  token: string,
  index: number,
): Promise<PlanPreview> {
  const plan = await planOn(cluster, input, newTicket(token));
  const { ticket, runCount, folder: directory, warnings } = plan;
  const run = plan.run(Math.min(index, runCount - 1));
  const parameters = Object.fromEntries(
    Object.entries(plan.definition.parameters).map(([name, given]) => {
      const values = valuesOf(name, given);
      const first = Array.from({ length: Math.min(values.length, VALUES_SHOWN) }, (_, place) => values.at(place) ?? '');
      return [name, { count: values.length, first }];
    }),
  );
  return {
    ticket,
    runCount,
    directory,
    parameters,
    run: shown(run),
    partition: run.partition,
    submissions: plan.batches.length,
    warnings,
  };
}
