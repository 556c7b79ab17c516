// Finds what looks like a password or a token in lines of shell.

const SECRET_NAME =
  /(TOKEN|KEY|SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|COOKIE|(^|[_-])(PASS|PW|_PWD|AUTH|PAT|JWT))\d*([_-]|$)/i;
const NAMES_A_FILE = /[_-](FILE|PATH|DIR|HOME|SOCK)$/i;
/** A long run of letters and digits, as generated keys have. */
const RANDOM_TEXT =
  /(?<![\w/.])(?=[\w-]*\d)(?=[\w-]*[A-Za-z0-9]{20})(?=[\w-]*[A-Za-z])[\w-]+|\b(hf|ghp|github_pat|glpat|sk)[_-][\w-]{8,}/;
const VALUE = String.raw`(?:"(?:[^"\\]|\\.)*"|'[^']*'|\$\([^)]*\)|\\.|[^\s;&|'"\\)])+`;
/** `NAME=`, csh's and fish's ways to say that, and options such as `--token`. */
const SETTING = new RegExp(
  String.raw`(?<![\w-])((?:setenv +|set +(?:-\w+ +)+|--)([A-Za-z_][\w-]*)[ =] *|([A-Za-z_]\w*)=)(?!-)(${VALUE})`,
  'g',
);

function isSecret(name: string, value: string): boolean {
  const isTakenFromElsewhere = /^"?(\$\(.*\)|`.*`|\$\{?\w+\}?|~\/\S*)"?$|^(''|""|0|1|true|false)$/.test(value);
  return SECRET_NAME.test(name) && !NAMES_A_FILE.test(name) && !isTakenFromElsewhere;
}

/** The lines without those values, and what each was called. A variable keeps the value that it has where they run. */
export function withoutSecretValues(lines: string): { text: string; names: string[] } {
  const names = new Set<string>();
  const text = lines
    .replace(
      SETTING,
      (whole, start: string, setting: string | undefined, variable: string | undefined, value: string) => {
        const name = variable ?? setting ?? '';
        if (!isSecret(name, value) && !RANDOM_TEXT.test(value)) return whole;
        names.add(start.startsWith('--') ? `--${name}` : name);
        return start + (variable ? `"$${variable}"` : '""');
      },
    )
    .replace(/(?<=:\/\/[^\s/@:]+):[^\s/@$]+(?=@)/g, () => (names.add('the password in an address'), ''))
    .replace(new RegExp(RANDOM_TEXT, 'g'), () => (names.add('a word that looks like a token'), '""'));
  return { text, names: [...names] };
}
