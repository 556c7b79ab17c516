// A terminal and a forwarded port through a relay of 40 ms, beside OpenSSH through the same relay.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { setTimeout as delay } from 'node:timers/promises';
import { WebSocket } from 'ws';
import { apiOver } from '../../src-main/contract/api/bridge';
import { RemoteBridge } from '../../src-main/contract/api/messages';
import { spawnLocally } from '../../src-main/platform/connection/local-process';
import startLab, { cancelEverything, LAB } from '../lab/slurm';
import { freePort } from '../lab/sshd';
import { startRelay } from '../lab/start-relay';
import { Cli } from '../support/cli';
import { newFolder, removeFolder } from '../support/scratch';
import { median, timed } from '../support/timing';

const [KEYS, DOWNLOADS, MIB] = [100, 3, 200];
const SIZE = { columns: 200, rows: 24 };

/** `listen` is given what to call at each output. */
async function timeEcho(type: (key: string) => unknown, listen: (heard: () => void) => unknown) {
  let heard = () => {};
  listen(() => heard());
  await delay(3000);
  const press = () => new Promise<void>((resolve) => ((heard = resolve), type('x')));
  return median(KEYS, () => delay(30).then(() => timed(press)));
}

async function download(port: number) {
  let bytes = 0;
  await once(
    connect(port, '127.0.0.1').on('data', (chunk) => (bytes += chunk.length)),
    'close',
  );
  if (bytes !== MIB * 2 ** 20) throw new Error(`${bytes} bytes came.`);
}
const speedOf = async (port: number) => (MIB * 1000) / (await median(DOWNLOADS, () => timed(() => download(port))));

/** The core in a process of its own, reached as a window reaches it. */
async function openCore(cli: Cli) {
  const server = await cli.serve('serve');
  const socket = new WebSocket(`${server.url.replace('http', 'ws')}socket`);
  const bridge = new RemoteBridge((message) => socket.send(JSON.stringify(message)));
  await once(
    socket.on('message', (data) => bridge.receive(JSON.parse(String(data)))),
    'open',
  );
  return { bridge, api: apiOver(bridge), stop: server.stop };
}

async function measure(cli: Cli, config: string) {
  const [port, local] = [await freePort(), await freePort()];
  const script = `python3 -c '
import socket
server, block = socket.create_server(("127.0.0.1", ${port})), open("/dev/urandom", "rb").read(2**20)
while True:
    with server.accept()[0] as client:
        for _ in range(${MIB}): client.sendall(block)'`;
  for (const name of ['ssh2', 'openssh'])
    await cli.json('cluster', 'add', name, '--ssh', LAB.host, '--ssh-config', config, '--transport', name);
  const { api, bridge, stop } = await openCore(cli);
  const { runs } = await api.submitSweep({ cluster: 'ssh2', definition: { name: 'bench', script, telemetry: false } });
  const job = runs[0].jobId!;
  while ((await api.queryJobs({ cluster: 'ssh2', ids: [job] })).jobs[0].state !== 'running') await delay(1000);

  const plain = await spawnLocally('ssh', ['-F', config, '-t', LAB.host], SIZE);
  const echo = await timeEcho(
    (key) => plain.input.write(key),
    (heard) => plain.output.on('data', heard),
  );
  plain.close();
  const forwarder = spawn('ssh', ['-F', config, '-N', '-L', `${local}:localhost:${port}`, LAB.host]);
  await delay(2000);
  const speed = await speedOf(local).finally(() => forwarder.kill());
  const rows: object[] = [
    { client: 'ssh -t, ssh -L', 'echo, ms': echo.toFixed(1), 'download, MiB/s': speed.toFixed(1) },
  ];

  for (const cluster of ['ssh2', 'openssh']) {
    const echoAt = async (place: object) => {
      const { id } = await api.openTerminal({ place: { cluster, ...place } });
      await api.resizeTerminal({ id, size: SIZE });
      const time = await timeEcho(
        (text) => api.writeTerminal({ id, text }),
        (heard) => bridge.subscribe((event) => event.type === 'terminal-output' && event.id === id && heard()),
      );
      await api.closeTerminal({ id });
      return time.toFixed(1);
    };
    const [onLoginNode, inJob] = [await echoAt({}), await echoAt({ job })];
    const own = await speedOf((await api.forwardPort({ cluster, job, port })).localPort);
    rows.push({
      client: `Jobdeck over ${cluster}`,
      'echo, ms': onLoginNode,
      'echo in a job, ms': inJob,
      'download, MiB/s': own.toFixed(1),
      'share (at least 0.7)': (own / speed).toFixed(2),
    });
  }
  await stop();
  console.table(rows);
}

export default async function run() {
  const [stopLab, cli] = [startLab(), new Cli(newFolder())];
  const text = readFileSync(LAB.sshConfig, 'utf8');
  const [, port] = /Port (\d+)/.exec(text)!;
  const relay = await startRelay(Number(port), 40);
  const knownHosts = `${LAB.folder}/ssh/known_hosts`;
  appendFileSync(knownHosts, readFileSync(knownHosts, 'utf8').replaceAll(`:${port} `, `:${relay.port} `));
  writeFileSync(`${cli.home}/config`, text.replace(`Port ${port}`, `Port ${relay.port}`));
  try {
    await measure(cli, `${cli.home}/config`);
  } finally {
    relay.stop();
    cancelEverything();
    stopLab();
    await removeFolder(cli.home);
  }
}
