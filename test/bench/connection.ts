// A warm command and a download over each transport, beside their baselines, through a relay that adds 40 ms.
import { spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { closeSync, openSync, statSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { SshLink } from '../../src-main/platform/connection/ssh-link';
import { sshSettingsSchema, TRANSPORTS } from '../../src-main/contract/clusters';
import { copy } from '../../src-main/features/files/copy';
import { LocalSink } from '../../src-main/features/files/local-side';
import { RemoteSource } from '../../src-main/features/files/remote-side';
import { SecretStore } from '../../src-main/platform/storage/secret-store';
import { startRelay } from '../lab/start-relay';
import { Sshd } from '../lab/sshd';
import { median, timed } from '../support/timing';

const ROUND_TRIP_MS = 40;
const MEBIBYTES = 256;
const COMMANDS = 50;
const DOWNLOADS = 3;

/** One byte there and back through the same kind of relay, with no SSH. */
async function bareRoundTrip() {
  const echo = createServer({ noDelay: true }, (socket) => socket.pipe(socket)).listen(0, '127.0.0.1');
  await once(echo, 'listening');
  const relay = await startRelay(echo.address().port, ROUND_TRIP_MS);
  const socket = connect({ host: '127.0.0.1', port: relay.port, noDelay: true });
  const milliseconds = await median(COMMANDS, () => timed(() => (socket.write('x'), once(socket, 'data'))));
  socket.destroy();
  relay.stop();
  echo.close();
  return milliseconds;
}

/** From the first byte on, since Jobdeck's time has no sign-in either. */
async function sshCat(config: string, file: string, target: string) {
  const output = openSync(target, 'w');
  const ssh = spawn('ssh', ['-F', config, 'box', `cat ${file}`], { stdio: ['ignore', output, 'inherit'] });
  const ended = once(ssh, 'exit');
  while (statSync(target).size === 0 && ssh.exitCode === null) await delay(2);
  return timed(() => ended).finally(() => closeSync(output));
}

export default async function run() {
  const rows = [];
  for (const sessions of [10, 1]) {
    const sshd = await new Sshd().start([`MaxSessions ${sessions}`]);
    try {
      const configFile = sshd.clientConfig([`Port ${await sshd.relay(ROUND_TRIP_MS)}`]);
      const file = sshd.write('bash/payload', randomBytes(MEBIBYTES * 2 ** 20));
      const rate = (milliseconds: number) => (MEBIBYTES * 1000) / milliseconds;
      const roundTrip = await bareRoundTrip();
      const baseline = rate(await median(DOWNLOADS, () => sshCat(configFile, file, sshd.path('by-ssh'))));

      for (const transport of TRANSPORTS) {
        const link = new SshLink(
          sshSettingsSchema.parse({ host: 'box', configFile, transport }),
          new SecretStore(sshd.folder, null).vault('box'),
        );
        const command = () => link.run({ label: 'Measuring', script: 'echo ok' });
        await command().then(() => delay(1000));
        const warm = await median(COMMANDS, () => timed(command));
        const download = async () => {
          const source = new RemoteSource(link);
          await copy(
            (await source.walk([file])).items,
            source,
            new LocalSink(sshd.folder),
            new AbortController().signal,
            () => {},
          );
        };
        const speed = rate(await median(DOWNLOADS, () => timed(download)));
        if (statSync(sshd.path('payload')).size !== statSync(file).size) throw new Error('The download is incomplete.');
        link.disconnect();
        rows.push({
          transport,
          MaxSessions: sessions,
          'command, ms': warm.toFixed(1),
          'round trip, ms': roundTrip.toFixed(1),
          'extra (at most 10)': (warm - roundTrip).toFixed(1),
          'download, MiB/s': speed.toFixed(1),
          'ssh cat, MiB/s': baseline.toFixed(1),
          'ratio (at least 0.70)': (speed / baseline).toFixed(2),
        });
      }
    } finally {
      await sshd.remove();
    }
  }
  console.table(rows);
}
