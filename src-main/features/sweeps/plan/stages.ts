// How a sweep's runs stand to those of the sweeps that it comes after.
import { fieldError, groupBy } from '../../../contract/common';
import type { SweepDefinition } from '../../../contract/sweeps';
import { isJobId } from '../../../schedulers/registry';
import { checkoutFolder, sharedFolders } from '../../../schedulers/runner/layout';
import { hasCheckouts } from './definition';
import { parameterNames, type Combination } from './expand';

type Filler = (run: Combination) => string;
type Parameters = Pick<Combination, 'parameters'>;

export interface Stage<Run extends Parameters = Parameters & { directory: string }> {
  id: string;
  directory: string;
  definition: SweepDefinition;
  runs: Run[];
}

const hasAll = (definition: SweepDefinition, names: string[]): boolean =>
  names.every((name) => parameterNames(definition).includes(name));

/** Gives a run's predecessors in a stage: the same list for the same values. Where that lacks the parameters, it is all its runs. */
export function predecessorsIn<Run extends Parameters>(
  { definition, runs }: Stage<Run>,
  each: string[] = [],
): (run: Parameters) => Run[] {
  if (each.length === 0 || !hasAll(definition, each)) return () => runs;
  const keyOf = ({ parameters }: Parameters): string => each.map((name) => parameters[name]).join('\0');
  const groups = groupBy(runs, keyOf);
  return (run) => groups.get(keyOf(run)) ?? [];
}

/** Puts ids in place of the names of sweeps. Of several with one name, that counts which is `preferred`. */
export function withStageIds(definition: SweepDefinition, all: Stage[], preferred: string[]): SweepDefinition {
  if (!definition.after) return definition;
  const ids = definition.after.ids.map((given) => {
    const named = all.some(({ id }) => id === given)
      ? []
      : all.filter((one) => one.definition.name === given).map(({ id }) => id);
    const [only = given, ...others] = named.some((id) => preferred.includes(id))
      ? named.filter((id) => preferred.includes(id))
      : named;
    if (others.length > 0)
      throw fieldError(
        'after',
        `names "${given}", as several sweeps are called.`,
        `Give one id of: ${named.join(', ')}.`,
      );
    return only;
  });
  return { ...definition, after: { ...definition.after, ids } };
}

/** A run's own predecessors and their folders cannot be known without the sweep. */
export function requireStages(definition: SweepDefinition, stages: Stage[]): void {
  const { ids = [], each } = definition.after ?? {};
  const missing = ids.find((id) => !isJobId(id) && !stages.some((stage) => stage.id === id));
  if (missing && (each ?? /\{\w+\.\w+_dir\}/.test(JSON.stringify(definition))))
    throw fieldError(
      'after',
      `names "${missing}", which is no sweep on this cluster.`,
      'If it was removed from this computer, adopt its folder.',
    );
}

export function requirePredecessors(definition: SweepDefinition, stages: Stage[], runs: Combination[]): void {
  const { each = [] } = definition.after ?? {};
  if (each.length === 0) return;
  const field = 'after.each';
  const missing = each.find((name) => !parameterNames(definition).includes(name));
  if (missing) throw fieldError(field, `names "${missing}", which is not a parameter.`);
  if (!stages.some((stage) => hasAll(stage.definition, each)))
    throw fieldError(field, `needs an earlier sweep that has ${each.join(' and ')} too.`);
  for (const stage of stages) {
    const predecessorsOf = predecessorsIn(stage, each);
    const { parameters } = runs.find((run) => predecessorsOf(run).length === 0) ?? {};
    if (parameters)
      throw fieldError(
        field,
        `finds no run of ${stage.id} with ${each.map((name) => `${name}=${parameters[name] ?? ''}`).join(' ')}.`,
      );
  }
}

/** The placeholders such as `{align.run_dir}`. */
export function stageFolders(stages: Stage[], each: string[] | undefined): [string, Filler][] {
  const prefixOf = ({ definition }: Stage): string => definition.name.replace(/\W/g, '_').replace(/^\d/, '_$&');
  return stages.flatMap((stage) => {
    const prefix = prefixOf(stage);
    const namesakes = stages.filter((other) => prefixOf(other) === prefix).map(({ id }) => id);
    const refuse: Filler = () => {
      throw fieldError(
        'after',
        `has ${namesakes.join(' and ')}, and {${prefix}.…} could mean either.`,
        'Write out their folders.',
      );
    };
    const predecessorsOf = predecessorsIn(stage, each);
    const runFolder: Filler = (run) => {
      const [only, ...others] = predecessorsOf(run);
      if (only && others.length === 0) return only.directory;
      throw fieldError(
        'after',
        `gives a run ${others.length + 1} predecessors in ${stage.id}, so it has no one folder there.`,
        `Name more parameters in "each", or use {${prefix}.sweep_dir}.`,
      );
    };
    const { data_dir: data, output_dir: output } = sharedFolders(stage.directory);
    const folders: Record<string, Filler> = {
      run_dir: runFolder,
      work_dir: hasCheckouts(stage.definition) ? (run) => checkoutFolder(runFolder(run)) : runFolder,
      sweep_dir: () => stage.directory,
      data_dir: () => data,
      output_dir: () => output,
    };
    return Object.entries(folders).map(([name, fill]): [string, Filler] => [
      `${prefix}.${name}`,
      namesakes.length > 1 ? refuse : fill,
    ]);
  });
}
