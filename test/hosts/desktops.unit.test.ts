// What differs between desktops. Windows is played by its name in process.platform, and other programs by scripts.
import { execFileSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, promises, readFileSync, statSync } from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import ssh2 from 'ssh2';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { which } from '../../scripts/tools.js';
import { listSnapshot, uploadSnapshot } from '../../src-main/features/sweeps/plan/snapshot';
import { launchWindow } from '../../src-main/hosts/cli/launch-window';
import { LocalLink } from '../../src-main/platform/connection/link';
import { adoptLoginEnvironment } from '../../src-main/platform/connection/local-environment';
import { runForText } from '../../src-main/platform/connection/shell';
import { Pageant } from '../../src-main/platform/connection/ssh/pageant';
import { openBrowser } from '../../src-main/platform/open-address';
import { replaceFile } from '../../src-main/platform/storage/replace-file';
import { openApp, scratch, writeIn } from '../support/fixtures';
import { ROOT } from '../support/paths';

const isLinux = process.platform === 'linux';
const [platform, environment] = [process.platform, { ...process.env }];
const playPlatform = (value: string) => Object.defineProperty(process, 'platform', { value });
const program = (folder: string, name: string, script: string) => writeIn(folder, name, `#!/bin/sh\n${script}`, 0o755);

afterEach(() => {
  playPlatform(platform);
  vi.restoreAllMocks();
  syncBuiltinESMExports();
  for (const name of Object.keys(process.env)) if (!(name in environment)) Reflect.deleteProperty(process.env, name);
  Object.assign(process.env, environment);
});

describe('an app that no terminal started', () => {
  function logIn(shell: string, files: Record<string, string>) {
    const home = scratch();
    for (const [name, text] of Object.entries(files)) writeIn(home, name, `${text}\n`);
    Object.assign(process.env, { HOME: home, XDG_CONFIG_HOME: `${home}/.config`, SHELL: which(shell), TERM: '' });
    return home;
  }
  const posix = `echo hello; export PATH="$HOME/bin:$PATH" SSH_AUTH_SOCK='/a b=é' JOBDECK_HOME=/other`;

  test.for([
    ['bash', '.bash_profile', posix],
    ['zsh', '.zshrc', posix],
    ['tcsh', '.tcshrc', `echo hello\nsetenv PATH "$HOME/bin:$PATH"\nsetenv SSH_AUTH_SOCK '/a b=é'`],
    ['fish', '.config/fish/config.fish', `echo hello; set -x PATH ~/bin $PATH; set -x SSH_AUTH_SOCK '/a b=é'`],
  ])('runs its first command with the PATH and the agent of %s', async ([shell, file, text], { skip }) => {
    if (!which(shell)) skip(`${shell} is not installed`);
    const home = logIn(shell, { [file]: text });
    program(home, 'bin/proxy', 'echo "$SSH_AUTH_SOCK"');
    // Without it, an interactive fish leaves a program behind that reads every man page.
    mkdirSync(`${home}/.local/share/fish/generated_completions`, { recursive: true });
    void adoptLoginEnvironment(60);
    expect(await runForText(new LocalLink(), { label: 'Trying', script: 'proxy' })).toBe('/a b=é\n');
    expect(process.env.JOBDECK_HOME).toBe(environment.JOBDECK_HOME);
  });

  test('does without the interactive part of a login that ends there', async () => {
    logIn('sh', { '.profile': `case $- in *i*) exec true ;; esac; export LINES_OF='one\ntwo'` });
    expect(await adoptLoginEnvironment(60)).toBe(true);
    expect(process.env.LINES_OF).toBe('one\ntwo');
  });

  test.each(['exit 3', 'sleep 600'])('keeps its own environment if the login does "%s"', async (line) => {
    logIn('sh', { '.profile': `export PATH=/bin; ${line}` });
    expect(await adoptLoginEnvironment(0.2)).toBe(false);
    expect(process.env.PATH).toBe(environment.PATH);
  });
});

test('an app that a terminal started keeps the environment that it was given', async () => {
  Object.assign(process.env, { TERM: 'xterm', SHELL: program(scratch(), 'shell', 'exit 1') });
  expect(await adoptLoginEnvironment()).toBe(true);
});

describe('on Windows', () => {
  test('scripts and Linux programs are uploaded as executable, and other files are not', async () => {
    const [from, to] = [scratch(), scratch()];
    const files = { train: '#!/bin/sh', 'a.out': '\x7fELF', 'plain.sh': 'true', 'data.csv': '#,a', empty: '' };
    for (const [name, text] of Object.entries(files)) writeIn(from, name, text, 0o666);
    playPlatform('win32');
    const snapshot = await listSnapshot([{ path: from, as: 'code' }]);
    playPlatform(platform);
    await uploadSnapshot(new LocalLink(), snapshot, to, () => undefined);
    const executable = Object.keys(files).filter((name) => statSync(`${to}/code/${name}`).mode & 0o100);
    expect(executable).toEqual(['train', 'a.out', 'plain.sh']);
  });

  test('a file is saved though another program holds it for a moment', async () => {
    const file = writeIn(scratch(), 'profiles.json', 'old');
    const failing = (code: string) => Object.assign(new Error(code), { code });
    const rename = vi.spyOn(promises, 'rename');
    syncBuiltinESMExports();
    playPlatform('win32');
    rename.mockRejectedValueOnce(failing('EPERM')).mockRejectedValueOnce(failing('EBUSY'));
    await replaceFile(file, 'new');
    rename.mockRejectedValueOnce(failing('ENOSPC'));
    await expect(replaceFile(file, 'newer')).rejects.toThrow('ENOSPC');
    expect(readFileSync(file, 'utf8')).toBe('new');
  });

  test("Pageant's helper is started from beside the archive", async () => {
    const folder = scratch();
    const key = ssh2.utils.parseKey(ssh2.utils.generateKeyPairSync('ecdsa', { bits: 256 }).public).getPublicSSH();
    const framed = (...parts: Buffer[]) => {
      const bytes = Buffer.concat([Buffer.alloc(4), ...parts]);
      bytes.writeUInt32BE(bytes.length - 4);
      return bytes;
    };
    const reply = writeIn(folder, 'reply', framed(Buffer.from([12, 0, 0, 0, 1]), framed(key), framed()));
    program(folder, 'app.asar.unpacked/pagent.exe', `[ "$(wc -c)" -eq "$1" ] && cat "${reply}"`);
    const keysOf = (helper: string) =>
      new Promise((resolve) =>
        new Pageant(helper).getIdentities((error, keys) => resolve(error?.message ?? keys[0].getPublicSSH())),
      );
    expect(await keysOf(`${folder}/app.asar/pagent.exe`)).toEqual(key);
    expect(await keysOf(program(folder, 'not-running', 'exit 11'))).toBe('Pageant does not answer');
  });

  test('the window learns that nothing runs on this computer', async () => {
    const { api } = await openApp();
    expect(await api.listClusters({})).toMatchObject({ canRunLocally: true });
    playPlatform('win32');
    expect(await api.listClusters({})).toMatchObject({ canRunLocally: false });
  });
});

describe.runIf(isLinux)('on Ubuntu', () => {
  test.each([
    ['firefox_firefox.desktop', 'snap/firefox/common'],
    ['org.kde.falkon.desktop', '.data'],
  ])('%s gets the token in a private file in ~/%s', async (browser, folder) => {
    const home = scratch();
    mkdirSync(`${home}/snap/firefox/common`, { recursive: true });
    program(home, 'xdg-mime', `echo ${browser}`);
    program(home, 'xdg-open', 'echo "$@" >~/part && mv ~/part ~/opened');
    Object.assign(process.env, { HOME: home, PATH: `${home}:${environment.PATH}` });
    await openBrowser('http://127.0.0.1:1/token/', `${home}/.data`);
    const file = `${home}/${folder}/open-jobdeck.html`;
    await expect.poll(() => existsSync(`${home}/opened`), { interval: 20 }).toBe(true);
    expect(readFileSync(`${home}/opened`, 'utf8')).toBe(`${file}\n`);
    expect(readFileSync(file, 'utf8')).toContain('/token/');
    expect(statSync(file).mode & 0o777).toBe(0o600);
  });

  test('"jobdeck" says that Electron is being downloaded, and that its sandbox is denied', async () => {
    const folder = scratch();
    const abort = '[1:FATAL:setuid_sandbox_host.cc(158)] The SUID sandbox helper binary was found, but is not';
    const electron = program(folder, 'electron', `echo '${abort}' >&2; sleep 0.1; exit 133`);
    const index = `console.log('Downloading Electron binary...'); module.exports = "${electron}";`;
    writeIn(folder, 'node_modules/electron/index.js', index);
    process.env.DISPLAY = 'none';
    const said = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
    expect(await launchWindow(folder)).toMatch(/^This system does not allow the window's sandbox/);
    expect(said).toHaveBeenCalledWith(expect.stringMatching(/^Downloading Electron/));
  });

  test.each([
    [0, 'a b\n'],
    [1, '--no-sandbox\n--sandbox-denied\na b\n'],
  ])("the archive's launcher goes by unshare's status %i", (status, flags) => {
    const folder = scratch();
    copyFileSync(`${ROOT}/assets/start.sh`, `${folder}/start.sh`);
    program(folder, 'unshare', `exit ${status}`);
    program(folder, 'jobdeck-desktop', `printf '%s\\n' "$@"`);
    const env = { PATH: `${folder}:${environment.PATH}` };
    expect(execFileSync(`${folder}/start.sh`, ['a b'], { env, encoding: 'utf8' })).toBe(flags);
  });
});
