// An interactive job is a sweep of one run. Its last set-up line writes its variables into .environment in the run's
// folder, which tells a terminal that it is ready.
import { randomInt } from 'node:crypto';
import { quote } from '../../platform/connection/quote';
import type { Cluster } from '../clusters/cluster';
import { fieldError } from '../../contract/common';
import type { InteractiveJob } from '../../contract/interactive';
import type { Run, SweepDefinition } from '../../contract/sweeps';
import type { BatchDialect } from '../../schedulers/dialect';
import { withOverrides } from '../sweeps/plan/definition';
import { convertToSweep, nameFor } from '../sweeps/plan/from-script';
import { definitionOn } from '../sweeps/plan/plan-on-cluster';
import jupyter from './jupyter.sh?raw';

const NAMES = { shell: 'shell', jupyter: 'jupyter', command: 'server' };
const DEFAULT_TIME = '1:00:00';
/** Below those that the system hands out by itself. */
const PORTS = [20_000, 32_000] as const;

// These lines have no braces, which a sweep may take for placeholders.
const ENVIRONMENT = '"$JOBDECK_RUN_DIR/.environment"';
const NOT_READY = `rm -f ${ENVIRONMENT}`;
const READY = `(umask 077 && JOBDECK_FOLDER=$PWD sh -c 'export -p' >${ENVIRONMENT}.new) && mv ${ENVIRONMENT}.new ${ENVIRONMENT} || exit`;
const WAIT = 'exec sleep 99999999';
const NEW_TOKEN = `export JOBDECK_TOKEN="$(od -An -N24 -tx1 /dev/urandom | tr -d ' \\n')"`;
const NEW_SOCKET = `export JOBDECK_SOCKET="$(mktemp -d /tmp/jobdeck.XXXXXX)/socket"
trap 'rm -rf "$(dirname "$JOBDECK_SOCKET")"' EXIT`;
/** Or else the page of another user would be opened. */
const needsPort = (port: number): string => `export JOBDECK_PORT=${port}
if grep -qsE '^ *[0-9]+: [0-9A-F]+:${port.toString(16).toUpperCase()} [0-9A-F:]+ 0A ' /proc/net/tcp /proc/net/tcp6; then
  echo 'jobdeck: port ${port} is in use on this node.' >&2
  exit 1
fi`;

const lines = (...parts: (string | undefined)[]): string => parts.filter(Boolean).join('\n');

export const interactiveRoot = async (cluster: Cluster): Promise<string> =>
  `${(await cluster.sweepRoot()).replace(/\/$/, '')}/interactive`;

export async function interactiveDefinition(
  cluster: Cluster,
  wanted: keyof typeof NAMES,
  given: Record<string, unknown>,
): Promise<SweepDefinition> {
  const script = wanted === 'command' ? given.script : wanted === 'jupyter' ? jupyter.replace(/^#.*\n/gm, '') : WAIT;
  const base = definitionOn(cluster, { name: NAMES[wanted], workdir: given.files ? undefined : '~', ...given, script });
  if (wanted === 'command' && !/\{port\b|JOBDECK_PORT/.test(base.script))
    throw fieldError('script', 'must serve a page on {port}.', 'For example: tensorboard --logdir runs --port {port}');
  const port = randomInt(...PORTS);
  // A server that does not ask for it would only write it into its log.
  const token = `${base.setup ?? ''}${base.script}`.includes('JOBDECK_TOKEN') ? NEW_TOKEN : 'unset JOBDECK_TOKEN';
  const own = { shell: [], jupyter: [NEW_TOKEN, NEW_SOCKET], command: [token, needsPort(port)] }[wanted];
  const { batch } = await cluster.scheduler();
  const hasLimit =
    batch.directivePrefix === null || (base.resources.time ?? batch.parseBatchScript(base.script).resources.time);
  return {
    ...base,
    interactive: wanted,
    root: await interactiveRoot(cluster),
    resources: hasLimit ? base.resources : { ...base.resources, time: DEFAULT_TIME },
    constants: wanted === 'command' ? { ...base.constants, port: { value: String(port) } } : base.constants,
    setup: lines(NOT_READY, base.setup, ...own, READY),
  };
}

/** The one run, which waits after its set-up. In a terminal, the same script goes on from there. */
export function debugDefinition(
  given: SweepDefinition,
  run: Run,
  runCount: number,
  dialect: BatchDialect,
  root: string,
): SweepDefinition {
  const definition = convertToSweep({ ...given, resources: withOverrides(given, run.overrides) }, dialect);
  const pinned = { index: String(run.index), repeat: String(run.repeat), job_name: run.name.replace(/[{}]/g, '$&$&') };
  const unlessInTerminal = (text: string): string => `if ! printenv JOBDECK_TERMINAL >/dev/null; then ${text}; fi`;
  const task = runCount > 1 && dialect.arrayVariables?.(run.index, runCount);
  return {
    ...definition,
    ...{ table: [], zip: [], exclude: [], repeats: 1, stopOnFailure: false, root },
    ...{
      after: definition.after && { ...definition.after, until: 'ended' as const },
      maxConcurrent: undefined,
      onPreempt: undefined,
      objective: undefined,
    },
    ...{ search: undefined, earlyStop: undefined, retry: undefined, pack: undefined },
    interactive: 'debug' satisfies InteractiveJob['kind'],
    name: nameFor(`debug ${run.name}`),
    parameters: Object.fromEntries(
      Object.entries(run.parameters).map(([name, value]) => [
        name,
        { values: [value], raw: definition.parameters[name]?.raw },
      ]),
    ),
    constants: {
      ...Object.fromEntries(
        Object.entries(pinned).flatMap(([name, value]) => (name in run.parameters ? [] : [[name, { value }]])),
      ),
      ...definition.constants,
    },
    env: { ...task, JOBDECK_RUN_INDEX: String(run.index), ...definition.env },
    // It is ready even if its set-up fails, which the command then shows.
    setup: lines(
      unlessInTerminal(`${NOT_READY}; trap ${quote(`${READY}; ${WAIT}`)} EXIT`),
      definition.setup,
      unlessInTerminal('exit'),
    ),
  };
}

const ONLY_LOADS =
  /^\s*(#.*|(module|ml|conda|mamba|micromamba|spack|source|\.|export|unset|ulimit|set) [^;&|>`(]*|\w+=[^;&|>`(]*)?$/;

/** The working folder that a debug job has in common with its run, and whether its set-up could change anything there. */
export function folderInCommon({ workdir = '', setup = '', script }: SweepDefinition, original: SweepDefinition) {
  const isOwn =
    /\{(run|files|output|data|err)_dir\}/.test(workdir) ||
    (workdir.trim() === '' && !/^cd /m.test(`${setup}\n${script}`));
  if (isOwn) return null;
  return {
    folder: workdir || 'the folder that its script enters',
    isAtRisk: !(original.setup ?? '').split('\n').every((line) => ONLY_LOADS.test(line)),
  };
}

/** What runs a script as the wrapper does. */
export const commandFor = (script: string): string =>
  `${/^#!\s*(.*)/.exec(script)?.[1] ?? 'sh'} "$JOBDECK_RUN_DIR/script.sh"`;
