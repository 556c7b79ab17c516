// Runs shellcheck on every shell script of the project.
import { execFileSync } from 'node:child_process';
import { ROOT, run } from './setup.js';

const listing = [
  'ls-files',
  '--cached',
  '--others',
  '--exclude-standard',
  '*.sh',
  ':!test/fixtures',
  '.ci/run',
  'test/lab/*-lab',
  'test/lab/debian-root',
  'test/lab/openssh-from',
];
const files = execFileSync('git', listing, { cwd: ROOT, encoding: 'utf8' }).trim().split('\n');
if (!run('shellcheck', files)) {
  console.error('shellcheck found faults, or is not installed.');
  process.exitCode = 1;
}
