import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { onTestFinished } from 'vitest';
import { runOn } from '../lab/login';
import { Cli } from './cli';
import { scratch, writeIn } from './fixtures';
import { sweepTools } from './scheduler-suite';

export interface Lab {
  sshConfig: string;
  host: string;
  /** The scheduler's commands. */
  commands: string[];
  /** Ends every job, and waits for that. */
  clear(): void;
}

/** A lab as the saved cluster "lab", with a work folder of its own. */
export async function openProfile(lab: Lab, options: string[] = []) {
  const root = runOn(lab.sshConfig, lab.host, 'mktemp -d /tmp/jobdeck-work-XXXXXX');
  onTestFinished(() => {
    lab.clear();
    runOn(lab.sshConfig, lab.host, `rm -rf ${root}`);
  });
  const cli = new Cli(scratch());
  await cli.json(
    'cluster',
    'add',
    'lab',
    '--ssh',
    lab.host,
    '--ssh-config',
    lab.sshConfig,
    '--root',
    `${root}/it's 100%`,
    ...options,
  );
  const target = { cli, cluster: 'lab' };
  return { ...target, ...sweepTools(target), root };
}

/**
 * The same with a script in front of each of the scheduler's commands. It logs the call, and can stand in for a fault
 * that the lab cannot be made to have. In a fault, `real` runs the real command.
 */
export async function openWatchedProfile(lab: Lab) {
  const folder = runOn(lab.sshConfig, lab.host, 'mktemp -d /tmp/jobdeck-shims-XXXXXX');
  onTestFinished(() => void runOn(lab.sshConfig, lab.host, `rm -rf ${folder}`));
  const fault = (name: string, script = 'real "$@"') => {
    const text = `#!/bin/sh\necho ${name} >>${folder}/calls\nreal() { /usr/bin/${name} "$@"; }\n${script}\n`;
    chmodSync(writeIn(folder, name, text), 0o755);
  };
  for (const name of lab.commands) fault(name);
  const calls = () => (existsSync(`${folder}/calls`) ? readFileSync(`${folder}/calls`, 'utf8').trim().split('\n') : []);
  return { ...(await openProfile(lab, ['--setup', `PATH=${folder}:$PATH`])), fault, calls };
}
