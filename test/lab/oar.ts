import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { runOn } from './login';
import { firstPort, labFolder } from './worker';

const SCRIPT = fileURLToPath(new URL('oar-lab', import.meta.url));
const FOLDER = labFolder('oar');

export const OAR_LAB = { sshConfig: join(FOLDER, 'ssh_config'), host: 'oar-lab' };

export const onOar = (script: string) => runOn(OAR_LAB.sshConfig, OAR_LAB.host, script);

/** Deletes every job, and waits until they are gone. */
export function deleteEverything() {
  onOar(`unfinished="state NOT IN ('Terminated', 'Error')"
while [ -n "$(oarstat -J --sql "$unfinished")" ]; do oardel --sql "$unfinished" >/dev/null 2>&1; sleep 1; done`);
}

export async function removeOarLab(folder = FOLDER) {
  await promisify(execFile)(SCRIPT, ['down'], { env: { ...process.env, OAR_LAB_DIR: folder } });
  rmSync(folder, { recursive: true, force: true });
}

/** Starts a fresh lab and returns the way to stop it. A lab that is already up is used, and left up. */
export default function startOarLab() {
  if (spawnSync('ssh', ['-F', OAR_LAB.sshConfig, '-o', 'BatchMode=yes', OAR_LAB.host, 'oarstat']).status === 0)
    return () => {};
  const env = { ...process.env, OAR_LAB_DIR: FOLDER, OAR_LAB_PORT: String(firstPort + 10) };
  execFileSync(SCRIPT, ['up'], { env, stdio: 'pipe' });
  return () => void execFileSync(SCRIPT, ['down'], { env, stdio: 'pipe' });
}

/** Gives the lab a new database, so that job ids start again from 1. */
export function resetOarLab() {
  execFileSync(SCRIPT, ['down'], { env: { ...process.env, OAR_LAB_DIR: FOLDER }, stdio: 'pipe' });
  startOarLab();
}
