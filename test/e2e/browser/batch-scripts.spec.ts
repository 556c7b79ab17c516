import { readFileSync, writeFileSync } from 'node:fs';
import { onLab } from '../../lab/slurm';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

const SCRIPT = `#!/bin/bash
#SBATCH --job-name=align --account=biology
#SBATCH --array=1-3 --time=20 --cpus-per-task=2
#SBATCH --output=task_%3a.out

python3 - <<END
loss = \${SLURM_ARRAY_TASK_ID} * $1
print(f"loss={loss:.3f} cpus=$SLURM_CPUS_PER_TASK")
END
`;

test('a script is opened, sent as it is with one field changed, resubmitted, and turned into a sweep', async ({
  deck,
  cli,
  lab,
}) => {
  const root = onLab('mktemp -d');
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig, '--root', `${root}/sweeps`);
  const open = async (name: string, text: string) => {
    writeFileSync(`${cli.home}/${name}`, text);
    await deck.button('Open').click();
    await deck.pickLocal(deck.page.getByRole('menuitem', { name: /this computer/ }), cli.home, [name]);
  };
  await deck.go('lab', 'Submit');
  await open('parts.sh', '#!/bin/bash\n#SBATCH -c 2\n#SBATCH hetjob\n#SBATCH -c 1\ntrue\n');
  await expect(deck.button('Submit 1 run to lab')).toBeEnabled();

  await open('align.sh', SCRIPT);
  await expect(deck.field('Time limit')).toHaveAttribute('placeholder', "Script's (20:00)");
  await deck.field('Submit from').fill(root);
  await deck.field('Arguments').fill('0.5');
  await deck.field('CPUs per task').fill('3');
  await expect(deck.preview()).toContainText('--cpus-per-task=3');
  await audit(deck.page, 'a batch script');
  await deck.button('Submit 3 runs to lab').click();
  await expect(deck.progress()).toHaveAccessibleName('3 completed');
  await expect(deck.page.getByRole('log')).toHaveText('loss=0.500 cpus=3');
  expect(readFileSync(`${root}/task_003.out`, 'utf8')).toBe('loss=1.500 cpus=3\n');

  writeFileSync(`${root}/train.sh`, '#!/bin/sh\necho "$SEED $1 $SLURM_JOB_ACCOUNT"\n');
  onLab(`cd ${root}; sbatch --wait --export=ALL,SEED=42 --account biology train.sh 0.01`);
  await deck.go('lab', 'Jobs');
  await deck.button('Refresh').click();
  await deck.rows('Jobs', 'train.sh').click();
  await deck.button('Resubmit').click();
  await expect(deck.field('Arguments')).toHaveValue('0.01');
  await expect(deck.preview()).toContainText('are not recorded');
  await deck.button('Turn into a parameter sweep').click();
  await expect(deck.button('Add a parameter')).toBeVisible();
  await deck.button('Submit 1 run to lab').click();
  await expect(deck.page.getByRole('log')).toHaveText('42 0.01 biology');
});
