import { readFileSync, writeFileSync } from 'node:fs';
import type { Cli } from './cli';

/** For a lab whose `root` is on this machine's disk. */
export function scriptTools({ cli, root }: { cli: Cli; root: string }) {
  const run = async (...args: string[]) => {
    const { status, stdout, stderr } = await cli.run('--json', ...args);
    if (status !== 0) throw new Error(`jobdeck ${args.join(' ')} exited with ${status}: ${stderr}`);
    return { ...JSON.parse(stdout), stderr };
  };
  const place = (script: string) => {
    writeFileSync(`${root}/job.sh`, script, { mode: 0o755 });
    return `${root}/job.sh`;
  };
  return {
    place,
    send: (script: string, ...args: string[]) => run('submit', place(script), '-c', 'lab', '--remote', ...args),
    resubmit: (job: string) => run('resubmit', '-c', 'lab', job),
    textOf: (name: string) => readFileSync(`${root}/${name}`, 'utf8'),
  };
}
