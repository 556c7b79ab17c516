import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { runOn } from './login';

const SCRIPT = fileURLToPath(new URL('oar-lab', import.meta.url));
const FOLDER = '/tmp/jobdeck-oar-lab';

export const OAR_LAB = { sshConfig: join(FOLDER, 'ssh_config'), host: 'oar-lab' };

export const onOar = (script: string) => runOn(OAR_LAB.sshConfig, OAR_LAB.host, script);

/** Deletes every job, and waits until they are gone. */
export function deleteEverything() {
  onOar(`unfinished="state NOT IN ('Terminated', 'Error')"
while [ -n "$(oarstat -J --sql "$unfinished")" ]; do oardel --sql "$unfinished" >/dev/null 2>&1; sleep 0.5; done`);
}

/** Starts a fresh lab and returns the way to stop it. A lab that is already up is used, and left up. */
export default function startOarLab() {
  if (spawnSync('ssh', ['-F', OAR_LAB.sshConfig, '-o', 'BatchMode=yes', OAR_LAB.host, 'oarstat']).status === 0)
    return () => {};
  const lab = (verb: string) =>
    void execFileSync(SCRIPT, [verb], { env: { ...process.env, OAR_LAB_DIR: FOLDER }, stdio: 'inherit' });
  lab('up');
  return () => lab('down');
}
