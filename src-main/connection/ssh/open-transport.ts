import type { SshSettings } from '../../contract/clusters';
import { inputError } from '../../contract/problem';
import type { SignIn } from '../sign-in';
import type { Transport } from '../transport';
import { resolveHost, type HostConfig } from './host-config';

const MAX_HOPS = 10;

/** The hosts to pass, ending with `target`. As in ssh, only the first jump host may have jump hosts of its own. */
async function routeTo(
  target: HostConfig,
  configFile: string | null,
  depth = 0,
): Promise<[HostConfig, ...HostConfig[]]> {
  if (depth > MAX_HOPS) throw inputError(`The jump hosts of ${target.hostName} lead in a circle.`);
  const [first, ...others] = await Promise.all(
    target.proxyJump.map((host) => resolveHost({ host, configFile, identityFile: null })),
  );
  return first ? [...(await routeTo(first, configFile, depth + 1)), ...others, target] : [target];
}

/** Signs in. Aborting the sign-in's signal ends the connection, now or later. */
export async function openTransport(
  settings: SshSettings,
  signIn: SignIn,
): Promise<{ transport: Transport; account: string }> {
  const target = await resolveHost(settings);
  const route = await routeTo(target, settings.configFile);
  // Loaded late: commands that stay on this computer start faster without it.
  const { connectWithSsh2 } = await import('./ssh2-transport');
  return { transport: await connectWithSsh2(route, signIn), account: `${target.user}@${target.hostName}` };
}
