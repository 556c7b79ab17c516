import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { ROOT } from '../../support/paths';

/** In a /proc of plain files, 10 is the wrapper, 11 its child, and 12 the sampler. */
const FUNCTIONS = `export proc="$PWD/proc" file=rows
make() { mkdir -p proc/$1; echo "$1 (sh) S $2$(printf ' 0%.0s' $(seq 40))" >proc/$1/stat; echo "rchar: $3" >proc/$1/io; }
sample() {
  state=$(printf '%s\\n' "$state" "$proc"/* |
    awk -f "$PROGRAM" -v clock=$1 -v sampler=12 -v wrapper=10 -v page=4096)
}
make 10 1 0; make 11 10 300; make 12 10 0`;

test.each([
  ['already counts it', 300],
  ['counts it only in the next sample', 0],
])('what a child has read counts once if it ends during a sample, and its parent %s', (_, seenInParent) => {
  const cwd = scratch();
  // The pipe holds the sampler up while the child goes.
  const script = `${FUNCTIONS}
sample 1
rm proc/10/io; mkfifo proc/10/io
{ rm -r proc/11; echo "rchar: ${seenInParent}"; } >proc/10/io &
sample 2
rm proc/10/io; make 10 1 350
sample 3`;
  const env = { ...process.env, PROGRAM: `${ROOT}src-main/schedulers/runner/sample-cpu.awk` };
  execFileSync('sh', ['-c', script], { cwd, env });
  const rows = readFileSync(`${cwd}/rows`, 'utf8').trim().split('\n');
  expect(rows.map((row) => Number(row.split(',')[6]))).toEqual([300, 0, 50]);
});
