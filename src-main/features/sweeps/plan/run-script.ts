import { quote } from '../../../platform/connection/quote';
import { languageOf, type SweepDefinition } from '../../../contract/sweeps';
import { variableOf } from '../../../contract/common';
import { parameterNames, type Combination } from './expand';
import type { Filler, Scope } from './scope';

const LOGIN_BASH = '#!/bin/bash -l';
/** An image need not have bash. */
const BASH_OR_SH = `sh -c 'command -v bash >/dev/null && exec bash "$0"; exec sh "$0"'`;
const PROGRAM_END = 'JOBDECK_PROGRAM_END';
/** The wrapper's logs.sh sets it. */
const OPEN_LOGS = 'eval "${JOBDECK_OPEN_LOGS-}"';
/** The braces keep the values out of a trace by `set -x`. */
const READ_SECRETS = '{ . "$JOBDECK_SECRETS"; } 2>/dev/null || exit';
/** With a variable of 128 KiB, Linux starts no program. */
const MAX_VARIABLE_LENGTH = 30_000;

/** These commands are shell functions, which a batch shell has only once their set-up was read. */
const FUNCTION_SETUPS: [used: RegExp, line: string][] = [
  [/^[^#\n]*\b(module|ml) +\S/m, 'command -v module >/dev/null || [ ! -r /etc/profile ] || . /etc/profile >/dev/null'],
  [
    /\b(conda|mamba|micromamba) +activate\b/,
    `eval "$(sed -nE '/^# >>> (conda|mamba) initialize/,/^# <<< /p' ~/.bashrc 2>/dev/null)"\n` +
      '! command -v conda >/dev/null || [ "$(command -v conda)" = conda ] || eval "$(conda shell.posix hook)"',
  ],
];

/** A line that does nothing but load an environment. If it fails, the run must not go on in the wrong one. */
const LOADS_ENVIRONMENT = /^[ \t]*(module +(load|add)|ml|(conda|mamba|micromamba) +activate) [^\n#;&|\\'"`()]*$/gm;

/** A script's `#!` line, the comments and directives below it, and the rest. */
function split(script: string): { interpreter: string | null; header: string; body: string } {
  const [, interpreter = null, header = '', body = ''] =
    /^\s*(#!.*)?\n?((?:[ \t]*(?:#.*)?\n)*)([^]*)$/.exec(script) ?? [];
  return { interpreter: interpreter?.trim() ?? null, header, body };
}

/** No line of a value starts a line of the script, where it could pass for a directive. */
const wordFor = (value: string): string => quote(value).replaceAll('\n', "\n''");

/** What comes before the user's commands, after the change of folder. */
function preamble(definition: SweepDefinition, scope: Scope): Filler[] {
  const source = `${definition.setup ?? ''}\n${definition.script}`;
  const lines: Filler[] = definition.secrets.length > 0 ? [() => READ_SECRETS] : [];
  for (const name of parameterNames(definition)) {
    const start = `export ${variableOf(name)}=`;
    lines.push(({ parameters: { [name]: value = '' } }) =>
      value.length > MAX_VARIABLE_LENGTH ? '' : start + wordFor(value),
    );
  }
  for (const name of ['output_dir', 'err_dir', 'data_dir']) {
    if (Object.hasOwn(definition.constants, name)) lines.push(scope.shell(`mkdir -p {${name}}`, `constants.${name}`));
  }
  for (const [used, line] of FUNCTION_SETUPS) if (used.test(source)) lines.push(() => line);
  for (const [name, value] of Object.entries(definition.env)) {
    const fill = scope.text(value, `env.${name}`);
    lines.push((run) => `export ${name}=${quote(fill(run))}`);
  }
  if (definition.setup?.trim())
    lines.push(scope.shell(definition.setup.trimEnd().replace(LOADS_ENVIRONMENT, '$& || exit'), 'setup'));
  return lines;
}

/** Shell that writes a text, which ends with a line break, into the file that a word names. */
export function hereDocument(file: string, text: string): string {
  let end = PROGRAM_END;
  while (text.includes(end)) end += '_';
  return `(umask 077 && cat >${file}) <<'${end}'\n${text}${end}\n`;
}

/**
 * Gives what writes out each run's script. `workdir` and the values of `variables` are shell words. A login shell sets
 * PATH anew, so it is the script that puts the wrapper's commands in front, where it `hasCommands`.
 */
export function scriptWriter(
  definition: SweepDefinition,
  scope: Scope,
  hasCommands: boolean,
  inContainer: ((run: Combination, hasGpus: boolean) => string) | null,
) {
  const { interpreter, header, body } = split(definition.script.replace(/\n*$/, '\n'));
  const lines = preamble(definition, scope);
  const opening = (run: Combination, workdir: string, variables: Record<string, string>): string => {
    let text = `${OPEN_LOGS}\ncd ${workdir} || exit\n${hasCommands ? 'PATH=${JOBDECK_PATH-}$PATH\n' : ''}`;
    for (const name in variables) text += `export ${name}=${variables[name] ?? ''}\n`;
    for (const line of lines) text += `${line(run)}\n`;
    return `${text}\n`;
  };

  const language = languageOf(definition.script);
  const isShell = interpreter === null || language === 'shell';
  if (isShell && !inContainer) {
    const [fillHeader, fillBody] = [scope.shell(header, 'script'), scope.shell(body, 'script')];
    return (run: Combination, workdir: string, variables: Record<string, string>): string =>
      `${interpreter ?? LOGIN_BASH}\n${fillHeader(run)}${opening(run, workdir, variables)}${fillBody(run)}`;
  }
  // Bash does the set-up, then hands over. In another language values go in as typed, since its quoting is not ours to know.
  const fillProgram = isShell ? scope.shell(header + body, 'script') : scope.text(header + body, 'script', language);
  const program = '"$JOBDECK_RUN_DIR/program"';
  const runner = interpreter?.slice(2).trim() ?? BASH_OR_SH;
  return (run: Combination, workdir: string, variables: Record<string, string>, hasGpus: boolean): string => {
    const command = [inContainer?.(run, hasGpus) ?? [], runner, program].flat().join(' ');
    return `${LOGIN_BASH}\n${opening(run, workdir, variables)}${hereDocument(program, `${interpreter ?? ''}\n${fillProgram(run)}`)}exec ${command}\n`;
  };
}

/** Whether its scripts begin with `LOGIN_BASH`. */
export const logsIn = ({ script, container }: SweepDefinition): boolean =>
  container !== undefined || languageOf(script) !== 'shell' || (split(script).interpreter ?? LOGIN_BASH) === LOGIN_BASH;
