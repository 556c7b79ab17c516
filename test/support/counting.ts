import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'vitest';

type Run = { directory: string };

/**
 * A program that counts on from its checkpoint until a file named "go" appears. It writes its numbers only when it is
 * warned or done, so any that a kill would lose are missing.
 */
export const counter = (survives = '') => `python3 -c '
import os, signal, time
warned = []
for number in [signal.SIGUSR1${survives && `, signal.SIG${survives}`}]: signal.signal(number, lambda *_: warned.append(1))
first = last = len(open("numbers").readlines()) if os.path.exists("numbers") else 0
print("attempt", os.environ["JOBDECK_ATTEMPT"], flush=True)
while not warned and not (os.path.exists("go") and last > first):
    time.sleep(0.05)
    last += 1
    print(last, file=open("counted", "a"))
time.sleep(0.5)
open("numbers", "a").writelines("%d\\n" % number for number in range(first + 1, last + 1))
print("saved", flush=True)
'`;

export const fileOf = ({ directory }: Run, name: string) =>
  existsSync(`${directory}/${name}`) ? readFileSync(`${directory}/${name}`, 'utf8') : '';

export const untilLogged = (run: Run, text: string) => expect.poll(() => fileOf(run, 'stdout.log')).toContain(text);

export const letFinish = ({ directory }: Run) => writeFileSync(`${directory}/go`, '');

export function expectEachNumberOnce(run: Run) {
  const numbers = fileOf(run, 'numbers').trim().split('\n');
  expect(numbers).toEqual(numbers.map((_, index) => String(index + 1)));
  expect(fileOf(run, 'counted')).toBe(fileOf(run, 'numbers'));
}
