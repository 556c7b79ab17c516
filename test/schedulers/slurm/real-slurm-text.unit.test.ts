// Output of other people's clusters, which is not ours to ship.
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { parseJobFields } from '../../../src-main/schedulers/slurm/scontrol';
import { expandHostList, gpusInGres, readTres, secondsOf } from '../../../src-main/schedulers/slurm/values';
import { ROOT } from '../../support/paths';

const FOLDER = `${ROOT}../shared/samples/slurm-text`;
const textOf = (name: string) => readFileSync(`${FOLDER}/${name}.txt`, 'utf8');

describe.runIf(existsSync(FOLDER))('the text of real sites', () => {
  test('scontrol on several lines', () => {
    expect(Object.fromEntries(parseJobFields(textOf('scontrol-job-multiline'), 'sh'))).toMatchObject({
      JobState: 'PENDING',
      'CPUs/Task': '1',
      TRES: 'cpu=1,mem=2G,node=1,gres/gpu=1',
      WorkDir: '/home/user',
    });
  });

  test('scontrol on one line, with spaces in a name', () => {
    const fields = Object.fromEntries(parseJobFields(textOf('scontrol-job-oneline').split('\n')[2], 'OOD Code Server'));
    expect(fields).toMatchObject({ JobName: 'OOD Code Server', UserId: 'uc-10008', NodeList: '', NumCPUs: '24' });
  });

  test("squeue's values agree with each other", () => {
    const rows = textOf('squeue-delimited')
      .split('\n')
      .slice(0, 3)
      .map((line) => line.split('|#'));
    expect(rows.map((row) => [gpusInGres(row[0]).count, readTres(row[28]).cpus])).toEqual([
      [0, 24],
      [1, 1],
      [8, 2560],
    ]);
    for (const row of rows) {
      expect(expandHostList(row[15])).toHaveLength(Number(row[12]));
      expect(secondsOf(row[13]) + secondsOf(row[14])).toBe(secondsOf(row[5]));
    }
  });
});
