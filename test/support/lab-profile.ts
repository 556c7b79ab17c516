import { onTestFinished } from 'vitest';
import { runOn } from '../lab/login';
import { placeShims } from '../lab/shims';
import { scratch } from './fixtures';
import { InProcessCli } from './in-process-cli';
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
  const cli = new InProcessCli(scratch());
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

/** The same with a script in front of each of the scheduler's commands. */
export async function openWatchedProfile(lab: Lab) {
  const { folder, fault, calls, options, remove } = placeShims(lab, lab.commands);
  onTestFinished(remove);
  return { ...(await openProfile(lab, options)), fault, calls, shims: folder };
}
