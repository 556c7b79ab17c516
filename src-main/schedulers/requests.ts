import type { RequestMaker, RunRequest, RunResources } from './scheduler';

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
      shared.map(({ name }, place) => ({ name, value: values[place] ?? null })),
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

/** A script in which `{task}` has taken the place of the array's index. The variable is still set, for a program that reads it itself. */
export function withTaskParameter(lines: string[], uses: RegExp, variable: string): string {
  const replaced = lines.map((line) => line.replace(uses, '{task}'));
  const firstCommand = replaced.findIndex((line) => /^\s*[^\s#]/.test(line));
  replaced.splice(firstCommand < 0 ? replaced.length : firstCommand, 0, `export ${variable}={task}`);
  return replaced.join('\n');
}
