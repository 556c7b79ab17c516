import { inputError } from '../contract/common';
import type { SweepDefinition } from '../contract/sweeps';
import type { RequestMaker, RunRequest, RunResources } from './submission';

/** An option of a submit command. Its value may still hold placeholders. */
export interface Option {
  name: string;
  value: string | null;
}

/** The scheduler's names for the options that the wrapper sees to, and that can therefore differ within an array. */
export type PerRunOptions = Record<'name' | 'workdir' | 'stdout' | 'stderr', string>;
type Merged = Pick<RunRequest, 'partition' | 'demand' | 'warnings'> & { given: Option[] };

/** Makes each run's request from a script's directives. `merge` is called once for all the runs that ask for the same. */
export function sharingRequests(
  directives: Option[],
  perRun: PerRunOptions,
  merge: (directives: Option[], resources: RunResources) => Merged,
  spell: (option: Option) => string[],
): RequestMaker {
  const isShared = ({ name }: Option): boolean => !Object.values(perRun).includes(name);
  const ownIn = (options: Option[]) => {
    const last = (wanted: string) => options.findLast(({ name }) => name === wanted)?.value ?? undefined;
    return {
      name: last(perRun.name),
      workdir: last(perRun.workdir),
      stdout: last(perRun.stdout),
      stderr: last(perRun.stderr),
    };
  };
  const [shared, own] = [directives.filter(isShared), ownIn(directives)];
  const work = (values: (string | null)[], resources: RunResources) => {
    const { given, ...rest } = merge(
      shared.map(({ name }, index) => ({ name, value: values[index] ?? null })),
      resources,
    );
    return { ...rest, options: given.filter(isShared).flatMap(spell), inExtra: ownIn(given) };
  };
  const known = new WeakMap<RunResources, Map<string, ReturnType<typeof work>>>();

  return (resources, fill) => {
    const values = shared.map(({ value }) => (value === null ? null : fill(value)));
    const key = values.join('\0');
    let found = known.get(resources)?.get(key);
    if (!found) {
      found = work(values, resources);
      known.set(resources, (known.get(resources) ?? new Map<string, typeof found>()).set(key, found));
    }
    const { inExtra, options, demand, partition, warnings } = found;
    const ownValue = (which: keyof PerRunOptions): string | undefined =>
      inExtra[which] ?? (own[which] && fill(own[which]));
    const [stdout, stderr] = [ownValue('stdout'), ownValue('stderr')];
    const logs: RunRequest['logs'] = {};
    if (stdout) logs.stdout = stdout;
    if (stderr) logs.stderr = stderr;
    return { options, demand, partition, warnings, name: ownValue('name'), workdir: ownValue('workdir'), logs };
  };
}

/** The variables of these that have a value. */
export const variablesAmong = (values: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(Object.entries(values).filter((entry): entry is [string, string] => entry[1] !== undefined));

/** A script that reads the variable of its array index, and not a parameter that seems to stand for that, would do the wrong tasks. */
export function requireOwnIndex(
  { script, env, parameters }: SweepDefinition,
  unused: string[],
  variable: string,
  first: number,
): void {
  const lines = script.split('\n').map((line) => line.replace(/^\s*#.*/, ''));
  const meant = unused[0] ?? Object.keys(parameters).find((name) => /^(array_?)?task(_?id)?$/i.test(name));
  const reading = lines.findIndex((line) => line.includes(variable));
  const isSet = variable in env || lines.some((line) => new RegExp(`\\b${variable}=["']?\\{`).test(line));
  if (meant === undefined || reading < 0 || isSet) return;
  throw inputError(
    `Line ${reading + 1} of the script reads ${variable}, which in a sweep counts the runs from ${first}, and is not ${meant}.`,
    {
      field: 'script',
      hint: `Write {${meant}} in its place, or submit the script as it is.`,
    },
  );
}
