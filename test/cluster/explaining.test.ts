import { expect, test } from 'vitest';
import { onLab } from '../lab/slurm';
import { openLab } from './lab-profile';

test('real reasons for waiting and failing are put in words', async () => {
  const { cli, root } = await openLab();
  const sbatch = (options: string) => onLab(`cd ${root}; sbatch --parsable ${options}`);
  const explained = (id: string) => expect.poll(async () => (await cli.json('explain', '-c', 'lab', id)).explanation);
  const lost = sbatch('-o missing/out.txt --wrap true');
  await explained(lost).toMatchObject({ summary: expect.stringContaining(`${root}/missing, does not exist`) });
  const tooLong = sbatch('-t 30-0 --wrap true');
  sbatch(`-N 2 --exclusive -t 5 --wrap 'sleep 99'`);
  const behind = sbatch('-N 2 --exclusive -t 5 --wrap true');
  await explained(tooLong).toMatchObject({
    isStuck: true,
    summary: expect.stringContaining('longer than its partition allows'),
  });
  await explained(behind).toMatchObject({
    isStuck: false,
    summary: expect.stringMatching(/ahead of it|next in line/),
    priority: expect.arrayContaining([{ name: expect.any(String), points: expect.any(Number) }]),
  });
});
