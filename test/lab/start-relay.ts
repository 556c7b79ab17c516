import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';

/** A loopback port that leads to another with this round trip added. It has a process of its own, to keep its time. */
export async function startRelay(targetPort: number, roundTripMs: number) {
  const script = fileURLToPath(new URL('relay.js', import.meta.url));
  const relay = spawn(process.execPath, [script, String(targetPort), String(roundTripMs / 2)]);
  return { port: parseInt(String(await once(relay.stdout, 'data')), 10), stop: () => void relay.kill() };
}
