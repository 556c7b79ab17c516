import { execFile } from 'node:child_process';
import { existsSync } from 'node:fs';
import { homedir, hostname, userInfo } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { SshSettings } from '../../../contract/clusters';
import { errorCode, inputError } from '../../../contract/common';
import { defaultConfigFile, expandHome, matchesPatterns, readConfigLines } from './config-file';

/** How to reach one host, as `ssh` would. */
export interface HostConfig {
  hostName: string;
  port: number;
  user: string;
  identityFiles: string[];
  identitiesOnly: boolean;
  certificateFiles: string[];
  /** The sockets or pipes of the agents to ask. */
  agents: string[];
  usesKerberos: boolean;
  usesSmartCard: boolean;
  controlPath: string | null;
  /** The name under which its key is on file. */
  hostKeyName: string;
  /** The first gets new keys. */
  knownHostsFiles: string[];
  hashKnownHosts: boolean;
  onNewHostKey: 'ask' | 'accept' | 'refuse';
  usesKnownHostsCommand: boolean;
  usesRevocationList: boolean;
  methods: string[];
  passwordTries: number;
  proxyJump: string[];
  proxyCommand: string | null;
  /** 0 for either. */
  ipVersion: 0 | 4 | 6;
  connectTimeoutSeconds: number;
}

type Options = Map<string, string[]>;
type Target = Pick<SshSettings, 'host' | 'configFile'> & Partial<Pick<SshSettings, 'identityFile' | 'jump'>>;

/** The hosts that a connection passes, ending with the cluster. */
export type Route = [HostConfig, ...HostConfig[]];

/** Whether its ProxyCommand signs in somewhere itself. */
export const hasSshProxy = ({ proxyCommand }: HostConfig): boolean =>
  /(^|[\s/\\'"])ssh(\.exe)?['"]?\s/.test(proxyCommand ?? '');

export function parseAddress(text: string): { host: string; user?: string; port?: string } {
  const match = /^(?:ssh:\/\/)?(?:(.+)@)?(?:\[(.+)\]|([^:]+))(?::(\d+))?$/.exec(text);
  const [, user, bracketed, plain, port] = match ?? [];
  const host = bracketed ?? plain ?? text;
  const badPort = port !== undefined && (Number(port) < 1 || Number(port) > 65535);
  // Only an IPv6 address has colons of its own, and it has at least two.
  if (badPort || host.startsWith('-') || host.split(':').length === 2) {
    throw inputError(`"${text}" is not a host. Write [user@]host[:port], with a port from 1 to 65535.`, {
      field: 'ssh.host',
    });
  }
  return { host, user, port };
}

function existing(path: string, what: string, field: string): string {
  const file = expandHome(path);
  if (!existsSync(file)) throw inputError(`The ${what} ${file} does not exist.`, { field });
  return file;
}

/** The arguments that make `ssh` aim at this target, ending with the host. */
export function sshArguments(target: Target): string[] {
  const { host, user, port } = parseAddress(target.host);
  const options: string[] = [];
  if (target.configFile) options.push('-F', existing(target.configFile, 'SSH config', 'ssh.configFile'));
  // ssh ignores $HOME, while the list of hosts to pick from follows it.
  else if (homedir() !== userInfo().homedir && existsSync(defaultConfigFile())) options.push('-F', defaultConfigFile());
  if (target.identityFile) options.push('-i', existing(target.identityFile, 'key file', 'ssh.identityFile'));
  if (target.jump) options.push('-J', target.jump);
  if (user) options.push('-l', user);
  if (port) options.push('-p', port);
  return [...options, '--', host];
}

function collect(pairs: (readonly [string, string])[]): Options {
  const options: Options = new Map();
  for (const [keyword, value] of pairs) options.set(keyword, [...(options.get(keyword) ?? []), value]);
  return options;
}

/** For a computer without `ssh`: applies Host blocks and Include, and skips Match blocks. */
async function optionsFromFile(target: Target): Promise<Options> {
  const { host, user, port } = parseAddress(target.host);
  const given = Object.entries({ user, port, identityfile: target.identityFile, proxyjump: target.jump });
  const pairs = given.flatMap(([keyword, value]) => (value ? [[keyword, value] as const] : []));
  let applies = true;
  for (const [keyword, ...values] of await readConfigLines(expandHome(target.configFile ?? defaultConfigFile()))) {
    if (keyword === 'host' || keyword === 'match') applies = keyword === 'host' && matchesPatterns(host, values);
    else if (applies) pairs.push([keyword, values.join(' ')]);
  }
  return collect(pairs);
}

async function readOptions(target: Target): Promise<Options> {
  const sshOptions = ['-T', '-G', ...sshArguments(target)];
  try {
    const { stdout } = await promisify(execFile)('ssh', sshOptions, { timeout: 30_000, windowsHide: true });
    return collect([...stdout.matchAll(/^(\S+) (.*)$/gm)].map(([, keyword = '', value = '']) => [keyword, value]));
  } catch (error) {
    if (errorCode(error) === 'ENOENT') return optionsFromFile(target);
    const stderr = error instanceof Error && 'stderr' in error ? String(error.stderr) : '';
    throw inputError(`Your SSH config cannot be read: ${stderr.trim().split('\n')[0] || 'ssh -G did not answer'}`);
  }
}

/** Windows has no SSH_AUTH_SOCK as a rule: its own agent has a fixed pipe, and ssh2 knows Pageant by name. */
export function agentsFor(setting: string | undefined, platform = process.platform): string[] {
  if (setting === 'none') return [];
  const variable =
    setting === undefined || setting === 'SSH_AUTH_SOCK' ? 'SSH_AUTH_SOCK' : /^\$\{?(\w+)\}?$/.exec(setting)?.[1];
  const named = variable === undefined ? setting : process.env[variable];
  const usual = platform === 'win32' && setting === undefined ? ['\\\\.\\pipe\\openssh-ssh-agent', 'pageant'] : [];
  return [...(named ? [named] : []), ...usual];
}

/** Resolves a host by asking `ssh` itself, which alone applies Include and Match as the user expects. */
export async function resolveHost(target: Target): Promise<HostConfig> {
  const options = await readOptions(target);
  const option = (keyword: string): string | undefined => options.get(keyword)?.[0];
  const isOff = (keyword: string): boolean => ['no', 'false'].includes(option(keyword) ?? '');
  const alias = parseAddress(target.host).host;
  const hostName = (option('hostname') ?? alias).replaceAll('%h', alias);
  const port = Number(option('port') ?? 22);
  const user = option('user') ?? userInfo().username;

  const local = { d: homedir(), u: userInfo().username, l: hostname(), i: userInfo().uid };
  const tokens: Record<string, string | number> = { ...local, h: hostName, n: alias, p: port, r: user, '%': '%' };
  const expand = (text: string): string => text.replace(/%(.)/g, (token, key: string) => String(tokens[key] ?? token));
  const expandPath = (text: string): string =>
    expand(expandHome(text.replace(join(userInfo().homedir, '.ssh'), '~/.ssh'))).replace(
      /\$\{(\w+)\}/g,
      (variable, name: string) => process.env[name] ?? variable,
    );
  // Paths come joined by spaces and may hold spaces, so a new one starts only where a path can.
  const paths = (text: string): string[] => text.split(/ (?=[/~%]|[A-Za-z]:|__PROGRAMDATA__)/).map(expandPath);

  const strictness = option('stricthostkeychecking') ?? 'ask';
  const enabled = {
    publickey: !isOff('pubkeyauthentication'),
    'keyboard-interactive': !isOff('kbdinteractiveauthentication'),
    password: !isOff('passwordauthentication'),
  };
  const allowed = Object.entries(enabled).flatMap(([method, on]) => (on ? [method] : []));
  const unlessNone = (keyword: string): string | undefined =>
    option(keyword) === 'none' ? undefined : option(keyword);
  const proxyCommand = unlessNone('proxycommand');
  const defaultKeys = ['rsa', 'ecdsa', 'ed25519'].map((type) => `~/.ssh/id_${type}`);
  return {
    hostName,
    port,
    user,
    identityFiles: (options.get('identityfile') ?? defaultKeys).map(expandPath),
    identitiesOnly: option('identitiesonly') === 'yes',
    certificateFiles: (options.get('certificatefile') ?? []).map(expandPath),
    agents: agentsFor(option('identityagent')).map(expandPath),
    usesKerberos: option('gssapiauthentication') === 'yes',
    usesSmartCard: unlessNone('pkcs11provider') !== undefined,
    usesKnownHostsCommand: unlessNone('knownhostscommand') !== undefined,
    usesRevocationList: unlessNone('revokedhostkeys') !== undefined,
    passwordTries: Number(option('numberofpasswordprompts') ?? 3),
    controlPath: unlessNone('controlpath') ?? null,
    hostKeyName: option('hostkeyalias') ?? (port === 22 ? hostName : `[${hostName}]:${port}`),
    knownHostsFiles: [
      ...paths(option('userknownhostsfile') ?? '~/.ssh/known_hosts'),
      ...paths(option('globalknownhostsfile') ?? '/etc/ssh/ssh_known_hosts'),
    ],
    hashKnownHosts: option('hashknownhosts') === 'yes',
    onNewHostKey: strictness === 'ask' ? 'ask' : ['yes', 'true'].includes(strictness) ? 'refuse' : 'accept',
    methods: (option('preferredauthentications')?.split(',') ?? allowed).filter((method) => allowed.includes(method)),
    proxyJump: unlessNone('proxyjump')?.split(',').map(expand) ?? [],
    proxyCommand: proxyCommand === undefined ? null : expand(proxyCommand),
    ipVersion: option('addressfamily') === 'inet' ? 4 : option('addressfamily') === 'inet6' ? 6 : 0,
    connectTimeoutSeconds: Number(option('connecttimeout')) || 20,
  };
}
