import { failure, inputError } from '../contract/common';
import { quote } from '../platform/connection/quote';
import { runSections, type Shell } from '../platform/connection/shell';
import { OAR } from './oar/oar';
import { POOL } from './pool/pool';
import type { Scheduler, SchedulerSettings, SchedulerType } from './scheduler';
import { SLURM } from './slurm/slurm';

export const SCHEDULERS: SchedulerType[] = [SLURM, OAR, POOL];

export function schedulerType(kind: string): SchedulerType {
  const type = SCHEDULERS.find((one) => one.kind === kind);
  if (type) return type;
  const hint = `The schedulers are ${SCHEDULERS.map((one) => one.kind).join(', ')}.`;
  throw inputError(`There is no scheduler "${kind}".`, { field: 'scheduler', hint });
}

export const isJobId = (text: string): boolean => SCHEDULERS.some(({ jobId }) => jobId.test(text));

export const jobNameIn = (script: string): string | undefined =>
  SCHEDULERS.map(({ directives }) => directives?.name.exec(script)?.[1]).find(Boolean);

export const setsWorkdir = (script: string): boolean =>
  SCHEDULERS.some(({ directives }) => directives?.workdir.test(script));

type Detectable = Pick<SchedulerType, 'kind' | 'label'> & NonNullable<SchedulerType['detection']>;

/** Where several are installed, the one in use counts: the others are left over, or only a front for it. */
function chooseScript(types: Detectable[]): string {
  const ifInstalled = ({ kind, commands }: Detectable): string =>
    `if ${commands.map((name) => `command -v ${name}`).join(' && ')}; then set -- "$@" ${quote(kind)}; fi`;
  return `{ set --
${types.map(ifInstalled).join('\n')}
chosen=\${1-}
[ $# -lt 2 ] || for kind; do
  if ${caseOf('$kind', types, ({ isInUse }) => isInUse)}; then chosen=$kind; break; fi
done; } >/dev/null 2>&1
printf %s "$chosen"`;
}

const caseOf = (word: string, types: Detectable[], script: (type: Detectable) => string): string =>
  `case ${word} in ${types.map((type) => `${quote(type.kind)}) ${script(type)} ;;`).join(' ')} esac`;

/** Opens the profile's scheduler, or finds out which the cluster has. */
export async function openScheduler(shell: Shell, settings: SchedulerSettings): Promise<Scheduler> {
  const { scheduler: named } = settings.profile();
  const wanted = named === null ? SCHEDULERS : [schedulerType(named)];
  const types = wanted.flatMap(({ kind, label, detection }) => (detection ? { kind, label, ...detection } : []));
  const scripts = {
    kind: chooseScript(types),
    version: `${caseOf('$chosen', types, ({ version }) => version)} || :`,
    path: 'printf %s "$PATH"',
  };
  const { kind, version, path } =
    types.length > 0
      ? await runSections(shell, 'Looking for the scheduler', scripts)
      : { kind: named, version: '', path: '' };
  const scheduler = wanted.find((type) => type.kind === kind)?.open(shell, version, settings);
  if (scheduler) return scheduler;
  const missing = types.map(({ label, commands }) => `${label}'s ${commands.join(' and ')}`).join(', and ');
  throw failure(`No scheduler was found: ${missing} are not on the PATH of your login shell, or do not answer.`, {
    hint: 'Check that this is the login node, or give the profile a set-up line such as "module load slurm". For plain machines, set the scheduler to none ("pool").',
    command: `${scripts.kind}\n${scripts.version}`,
    output: `${version}PATH=${path}`,
  });
}
