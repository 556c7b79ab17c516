import type { Cluster } from '../../clusters/cluster';
import type { Plan, PlanPreview, SweepDefinition, Ticket } from '../../../contract/sweeps';
import { epochSeconds, isRecord, newToken } from '../../../contract/common';
import { filesFolder, imageFolder } from '../../../schedulers/runner/layout';
import { slug } from '../../../platform/storage/slug';
import { planBatchScript } from './batch-script';
import { jobsIn } from './batches';
import { requireStages, withStageIds, type Stage } from './stages';
import { onCluster, parseDefinition } from './definition';
import { tableColumns } from './expand';
import { planSweep, withUnixLines, type PlanContext, type SweepPlan } from './planner';
import { valuesOf } from './ranges';
import { dimensionOf } from './search-space';

const VALUES_SHOWN = 60;
const ROWS_SHOWN = 5;

export const newTicket = (token = newToken()): Ticket => ({ token, createdAt: epochSeconds() });
export const sweepId = (name: string, ticket: Ticket): string => `${slug(name, 'sweep')}-${ticket.token}`;

/** Checks a definition, and puts in what it has for this cluster, and the lines of a set-up that it gives by name. */
export function definitionOn({ profile }: Cluster, input: unknown): SweepDefinition {
  const definition = onCluster(parseDefinition(input), profile.name);
  const saved = Object.entries(profile.setups ?? {}).find(([name]) => name === definition.setup?.trim());
  return withUnixLines(saved ? { ...definition, setup: saved[1] } : definition);
}

/** Gives the sweeps of a cluster. */
export type Stages = (cluster: string) => Promise<Stage[]>;

/** Plans with what the cluster says about itself. */
export async function planAt(
  cluster: Cluster,
  given: SweepDefinition,
  sweepsOn: Stages,
  context: Pick<PlanContext, 'location' | 'choose' | 'isAccepted'> & { earlierIds?: string[] | undefined },
): Promise<SweepPlan> {
  const scheduler = await cluster.scheduler();
  const others = given.after
    ? (await sweepsOn(cluster.id)).filter(({ directory }) => directory !== context.location.directory)
    : [];
  const definition = withStageIds(given, others, context.earlierIds ?? []);
  requireStages(definition, others);
  const location = {
    ...context.location,
    stages: others.filter(({ id }) => definition.after?.ids.includes(id)),
    ...(definition.container && { imageFolder: imageFolder(await cluster.sweepRoot()) }),
  };
  const whole = { scheduler, rules: await scheduler.rules(), ...context, location };
  const { batch } = definition;
  if (batch) return planBatchScript(cluster, { ...definition, batch }, whole);
  const plan = planSweep(definition, whole);
  const { workdir } = plan.run(0);
  // Only a warning, since a folder may exist on the compute nodes alone. The sweep's own do not exist yet.
  const isOwn = workdir?.includes(plan.directory.slice(plan.directory.lastIndexOf('/')));
  const isMissing = workdir !== null && !isOwn && !(await cluster.hasFolder(workdir));
  const warning = `The working folder ${definition.workdir ?? workdir} does not exist on ${cluster.title}, so runs may fail at once.`;
  return isMissing ? { ...plan, warnings: [warning, ...plan.warnings] } : plan;
}

export async function planNew(cluster: Cluster, input: unknown, ticket: Ticket, sweepsOn: Stages): Promise<SweepPlan> {
  const definition = definitionOn(cluster, input);
  const root = await cluster.sweepRoot(definition.root);
  const directory = `${root.replace(/\/$/, '')}/${sweepId(definition.name, ticket)}`;
  const plan = await planAt(cluster, definition, sweepsOn, {
    location: { directory, filesFolder: filesFolder(directory), createdAt: ticket.createdAt },
  });
  const { name } = cluster.profile;
  const sections = Object.keys((isRecord(input) && isRecord(input.clusters) && input.clusters) || {});
  if (sections.length === 0 || sections.some((section) => section.toLowerCase() === name.toLowerCase())) return plan;
  const warning = `"clusters" has keys for ${sections.join(', ')} and none for ${name}, so the general ones apply.`;
  return { ...plan, warnings: [warning, ...plan.warnings] };
}

const jobCountOf = ({ batches }: SweepPlan): number => batches.reduce((count, batch) => count + jobsIn(batch), 0);

export function pageOf(plan: SweepPlan, { first = 0, count = Infinity } = {}): Plan {
  const { runCount, searchRuns, warnings } = plan;
  const runs = Array.from({ length: Math.min(count, runCount - first) }, (_, position) => plan.shown(first + position));
  return {
    runs,
    runCount,
    searchRuns,
    jobs: jobCountOf(plan),
    submissions: plan.batches.length,
    warnings,
    ...plan.cost,
  };
}

export function previewOf(plan: SweepPlan, ticket: Ticket, wanted: number): PlanPreview {
  const { definition, runCount, directory, factors, warnings } = plan;
  const position = Math.min(wanted, runCount - 1);
  const parameters = Object.fromEntries(
    Object.entries(definition.parameters).map(([name, given]) => {
      const values = dimensionOf(name, given) ? [] : valuesOf(name, given);
      const first = Array.from({ length: Math.min(values.length, VALUES_SHOWN) }, (_, at) => values.at(at) ?? '');
      return [name, { count: values.length, first }];
    }),
  );
  const columns = tableColumns(definition);
  const first = definition.table.slice(0, ROWS_SHOWN).map((row) => columns.map((name) => row[name] ?? ''));
  return {
    ticket,
    runCount,
    searchRuns: plan.searchRuns,
    directory,
    parameters,
    table: { columns, count: definition.table.length, first },
    factors,
    run: plan.shown(position),
    position,
    partition: plan.run(position).partition,
    preemptionClass: plan.preemptionClass(position),
    meaning: plan.meaning ?? null,
    jobs: jobCountOf(plan),
    submissions: plan.batches.length,
    warnings,
    ...plan.cost,
  };
}
