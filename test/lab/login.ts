import { execFileSync } from 'node:child_process';

/** Runs a script on a lab's login node with plain ssh, as a user at a terminal would. */
export function runOn(sshConfig: string, host: string, script: string) {
  const output = execFileSync('ssh', ['-F', sshConfig, host, 'sh'], {
    input: `echo BEGIN\n${script}`,
    encoding: 'utf8',
    stdio: 'pipe',
  });
  return output.slice(output.indexOf('BEGIN\n') + 'BEGIN\n'.length).trim();
}
