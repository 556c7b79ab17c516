import { execFileSync } from 'node:child_process';
import { dirname } from 'node:path';

/** Runs a script on a lab's login node with plain ssh, as a user at a terminal would. All scripts share one sign-in. */
export function runOn(sshConfig: string, host: string, script: string) {
  const shared = ['-o', 'ControlMaster=auto', '-o', 'ControlPersist=60', '-S', `${dirname(sshConfig)}/control-%r`];
  const output = execFileSync('ssh', ['-F', sshConfig, ...shared, host, 'sh'], {
    input: `echo BEGIN\n${script}`,
    encoding: 'utf8',
    stdio: 'pipe',
    // No test's own limit can end a call that blocks.
    timeout: 180_000,
  });
  return output.slice(output.indexOf('BEGIN\n') + 'BEGIN\n'.length).trim();
}
