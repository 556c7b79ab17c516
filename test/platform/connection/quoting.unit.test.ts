import { execFileSync } from 'node:child_process';
import { mkdirSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { quote, quotePath, words } from '../../../src-main/platform/connection/quote';
import { hostileText, SEEDED } from '../../support/arbitraries';
import { problemOf, scratch } from '../../support/fixtures';
import { plan } from '../../support/planning';

const run = (shell: string, script: string, env = {}) =>
  execFileSync(shell, [], { input: script, encoding: 'utf8', stdio: 'pipe', env: { ...process.env, ...env } });

test('any text reaches a shell as one unchanged word', () => {
  const texts = fc.sample(hostileText, { ...SEEDED, numRuns: 2000 });
  expect(
    run('sh', `printf '%s\\0' ${words(texts)}`)
      .split('\0')
      .slice(0, -1),
  ).toEqual(texts);
});

test('a NUL is refused, since a shell would drop it', () => {
  expect(() => quote('a\0b')).toThrow(/NUL/);
});

test('a folder expands ~ and variables, and nothing else', () => {
  const expand = (path: string) => run('sh', `printf %s ${quotePath(path)}`, { HOME: '/home/a b', SCRATCH: '/s*' });
  expect(expand('~/x y/$(id)/`id`/*')).toBe('/home/a b/x y/$(id)/`id`/*');
  expect(expand('$SCRATCH/${SCRATCH}x/~')).toBe('/s*//s*x/~');
  expect(() => expand('$JOBDECK_NOT_SET/x')).toThrow(/JOBDECK_NOT_SET/);
});

describe('a value reaches the program exactly as typed', () => {
  // Each prints the value between two bars.
  const CONTEXTS: Record<string, string> = {
    bare: 'printf %s \\|{v}\\|',
    'single quotes': "printf %s '|{v}|'",
    'double quotes': 'printf %s "|{v}|"',
    'after a variable': 'bar=\\|; printf %s "$bar{v}" $bar',
    'after a comment with a quote': "# it's {v}\nprintf %s \\|{v}\\|",
    'command substitution in double quotes': 'printf %s "$(printf %s \\|{v}\\|)"',
    'quotes in a command substitution': `printf %s "$(printf %s "|{v}" '|')"`,
    'a case in a command substitution': 'printf %s "$(case a in a) printf %s \\|{v}\\| ;; esac)"',
    backticks: "x=`printf %s '|'{v}'|'`; printf %s \"$x\"",
    'the default of a variable': 'printf %s "|${unset_name:-{v}}|"',
    'after arithmetic with a shift': ': $((1 << 2))\nprintf %s "|{v}|"',
    'a here-document': 'x=$(cat <<END\n|{v}|\nEND\n); printf %s "$x"',
    'a literal here-document': 'cat <<\'END\' >text\n|{v}|\nEND\nprintf %s "$(cat text)"',
    'after a here-document with a quote': ": <<END\ndon't\nEND\nprintf %s '|{v}|'",
  };
  const values = fc.sample(hostileText, { ...SEEDED, numRuns: 120 });
  const cases = [
    ...['sh', 'bash'].flatMap((shell) => Object.entries(CONTEXTS).map(([name, script]) => ({ shell, name, script }))),
    { shell: 'bash', name: "$'…'", script: "printf %s $'|{v}|'" },
  ];

  test.each(cases)('$name, in $shell', ({ shell, script }) => {
    const runs = plan({
      script: `#!/bin/sh\n${script}\nprintf '\\0'`,
      workdir: scratch(),
      parameters: { v: values },
    }).runs();
    const output = run(shell, runs.map((each) => each.script).join(''));
    expect(output.split('\0').slice(0, -1)).toEqual(values.map((value) => `|${value}|`));
  });
});

describe('placeholders', () => {
  const outputOf = (definition: object) => run('bash', plan({ workdir: scratch(), ...definition }).run(0).script);
  const countWords = 'set -- {v}; echo $#';

  test('only a raw value is split, and a bare empty one leaves nothing', () => {
    expect(outputOf({ script: countWords, parameters: { v: ['-a  b'] } })).toBe('1\n');
    expect(outputOf({ script: countWords, parameters: { v: { values: ['-a  b'], raw: true } } })).toBe('2\n');
    expect(outputOf({ script: countWords, parameters: { v: [''] } })).toBe('0\n');
  });

  test('a number before > is not taken for a file descriptor', () => {
    expect(outputOf({ script: 'echo {v}>file; cat file', parameters: { v: ['2'] } })).toBe('2\n');
  });

  test("the shell's own braces are left alone", () => {
    const script = "v=shell; echo ${v} {1..3} a{b,c}; echo x y | awk '{print $2}'; echo {v}";
    expect(outputOf({ script, parameters: { v: ['ours'] } })).toBe('shell 1 2 3 ab ac\ny\nours\n');
  });

  test('a value in a working folder or the environment stays text', () => {
    const folder = scratch();
    mkdirSync(`${folder}/$HOME ~`);
    const definition = {
      script: 'basename "$PWD"; echo "$X"',
      workdir: `${folder}/{v}`,
      env: { X: '<{v}>' },
      parameters: { v: ['$HOME ~'] },
    };
    expect(outputOf(definition)).toBe('$HOME ~\n<$HOME ~>\n');
  });

  test.each([
    ['echo $(( {v} + 1 ))', 'a[$(id)]', /not a number/],
    ['cat <<END\n{v}\nEND', 'x\nEND\nid', /would end the here-document/],
  ])('a value that cannot be made safe in %j is refused', async (script, value, message) => {
    expect((await problemOf(() => plan({ script, parameters: { v: [value] } }).run(0))).message).toMatch(message);
  });

  test('a newline cannot add a directive', () => {
    const parameters = { v: { values: ['x\n#SBATCH --qos=high'], raw: true } };
    const { script, options } = plan({ script: '#SBATCH --comment={v}\ntrue', parameters }).run(0);
    expect(script).not.toMatch(/^#SBATCH --qos/m);
    expect(options).toEqual(['--comment=x\n#SBATCH --qos=high']);
  });
});
