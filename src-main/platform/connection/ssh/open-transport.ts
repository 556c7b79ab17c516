import type { SshSettings } from '../../../contract/clusters';
import { inputError, toProblem } from '../../../contract/common';
import { localEnvironmentReady } from '../local-environment';
import type { SignIn } from '../sign-in';
import type { Keepalive, Transport } from '../transport';
import { hasLiveMaster, needOfOpenSsh } from './choose-transport';
import { resolveHost, sshArguments, type HostConfig, type Route } from './host-config';
import { borrowMaster, connectWithOpenSsh } from './openssh-transport';

const MAX_HOPS = 10;

export interface OpenedTransport {
  transport: Transport;
  /** For people: the account, and why the system's ssh is used if it is. */
  description: string;
}

/** The hosts to pass, ending with `target`. As in ssh, only the first jump host may have jump hosts of its own. */
async function routeTo(target: HostConfig, configFile: string | null, depth = 0): Promise<Route> {
  if (depth > MAX_HOPS) throw inputError(`The jump hosts of ${target.hostName} lead in a circle.`);
  const [first, ...others] = await Promise.all(target.proxyJump.map((host) => resolveHost({ host, configFile })));
  return first ? [...(await routeTo(first, configFile, depth + 1)), ...others, target] : [target];
}

/** Signs in over the transport that fits. Aborting the sign-in's signal ends the connection, now or later. */
export async function openTransport(
  settings: SshSettings,
  signIn: SignIn,
  keepalive: Keepalive,
  mayBorrow = true,
): Promise<OpenedTransport> {
  await localEnvironmentReady();
  const resolving = resolveHost(settings);
  // Loaded only now, while ssh reads its config.
  const loading = settings.transport === 'openssh' ? null : import('./ssh2-transport');
  const [target] = await Promise.all([resolving, loading]);
  const route = await routeTo(target, settings.configFile);
  const account = `${target.user}@${target.hostName}`;
  const overOpenSsh = async (why: string | null): Promise<OpenedTransport> => ({
    transport: await connectWithOpenSsh(settings, route, signIn, keepalive),
    description: `${account}, with the system's ssh${why === null ? '' : ` for ${why}`}`,
  });

  if (settings.transport !== 'ssh2') {
    if (mayBorrow && target.controlPath !== null && (await hasLiveMaster(sshArguments(settings)))) {
      return {
        transport: borrowMaster(settings, target.controlPath, signIn.signal),
        description: `${account}, through your open ControlMaster`,
      };
    }
    if (settings.transport === 'openssh') return overOpenSsh(null);
    const need = (await Promise.all(route.map(needOfOpenSsh))).find(Boolean);
    if (need) return overOpenSsh(need);
  }
  if (route.some(({ usesRevocationList }) => usesRevocationList))
    throw inputError("Your SSH config has RevokedHostKeys, which only the system's ssh can check.", {
      field: 'ssh.transport',
    });
  const { connectWithSsh2 } = await import('./ssh2-transport');
  try {
    return { transport: await connectWithSsh2(route, signIn, keepalive), description: account };
  } catch (error) {
    if (settings.transport === 'ssh2' || !/Handshake failed: no matching/.test(toProblem(error).message)) throw error;
    return overOpenSsh("this server's algorithms");
  }
}
