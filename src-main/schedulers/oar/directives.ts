import { inputError } from '../../contract/common';
import type { Option } from '../requests';

/** Each option goes by a name that every version knows. */
// prettier-ignore
const USUAL_NAMES = new Map(Object.entries({
  '--resource': '-l', '--queue': '-q', '--property': '-p', '--type': '-t', '--directory': '-d', '-n': '--name',
  '--anterior': '-a', '--after': '-a', '--stdout': '-O', '--stderr': '-E', '--reservation': '-r', '--use-job-key': '-k',
  '--interactive': '-I', '--connect': '-C', '--scanscript': '-S',
}));

const REFUSED = new Map(
  Object.entries({
    '--array':
      'A sweep makes its own array. Submit the script as it is, or open it in the window and turn it into a sweep.',
    '--array-param-file': 'Give those lines as a parameter with raw: true, or as a table of runs.',
    '-I': 'A run cannot be interactive.',
    '-C': 'A run cannot be interactive.',
    '-S': 'The #OAR lines of the script count anyway.',
    '--resubmit': 'Use "jobdeck sweep retry".',
  }),
);

const unquoted = (text: string): string => /^"([^"]*)"$|^'([^']*)'$/.exec(text)?.slice(1).join('') ?? text;

function optionOf(flag: string, value: string | undefined): Option {
  return { name: USUAL_NAMES.get(flag) ?? flag, value: value?.trim() ? unquoted(value.trim()) : null };
}

function allowed(option: Option, field: string, where: string, excepted: string[]): Option {
  const hint = excepted.includes(option.name) ? undefined : REFUSED.get(option.name);
  if (hint) throw inputError(`${where} has ${option.name}, which Jobdeck cannot use here.`, { field, hint });
  return option;
}

/** As for oarsub, a line holds one option and its value is the rest. Quotes around that, and `=` before it, are forgiven. */
export function directiveIn(line: string, index: number): Option | null {
  if (!/^#OAR\s+\S/.test(line)) return null;
  const [, flag, value] = /^#OAR\s+(--[\w-]+|-[A-Za-z])=?(.*)$/.exec(line) ?? [];
  if (flag) return optionOf(flag, value);
  throw inputError(`Line ${index + 1} of the script has #OAR without an option of oarsub.`, { field: 'script' });
}

/** What else a line has after its option. oarsub would take that for part of the value, and mostly refuse the job. */
export function surplusIn(line: string, { name }: Option): string | null {
  const rest = line.replace(/^#OAR\s+\S+/, '').replace(/"[^"]*"|'[^']*'/g, "''");
  // A name can have a # in it, and a command to notify can have options.
  if (name !== '--name' && /\s#/.test(rest)) return 'a comment';
  return name !== '--notify' && /\s(-[adeiklnpqrstCEIOS]|--[a-z][\w-]+)([\s=]|$)/.test(rest) ? 'a second option' : null;
}

export function readDirectives(script: string, excepted: string[] = []): Option[] {
  return script.split('\n').flatMap((line, index) => {
    const option = directiveIn(line, index);
    if (!option) return [];
    const where = `Line ${index + 1} of the script`;
    const surplus = surplusIn(line, option);
    if (surplus === null) return allowed(option, 'script', where, excepted);
    throw inputError(`${where} has ${surplus}, which oarsub would read as part of the value of ${option.name}.`, {
      field: 'script',
      hint: 'Give it a line of its own.',
    });
  });
}

/** Reads options as they are typed after `oarsub`. */
export const parseOptions = (line: string, field: string): Option[] =>
  optionsIn(line.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? [], field);

/** `excepted` are allowed although a sweep cannot use them. */
export function optionsIn(tokens: string[], field: string, excepted: string[] = []): Option[] {
  const options: Option[] = [];
  for (const token of tokens) {
    const [, flag, value] = /^(--[\w-]+|-[A-Za-z])=?(.*)$/.exec(token) ?? [];
    const last = options.at(-1);
    if (flag) options.push(allowed(optionOf(flag, value), field, field, excepted));
    else if (last?.value === null) last.value = unquoted(token);
    else throw inputError(`${field} has "${token}", which is not an oarsub option.`, { field });
  }
  return options;
}

/** The values that follow a flag among oarsub's arguments. */
export const valuesOf = (options: string[], flag: string): string[] =>
  options.filter((_, index) => options[index - 1] === flag);
