import { asSlurmAdmin } from '../../lab/admin';
import { onLab, restartSoon } from '../../lab/slurm';
import { audit } from '../audit';
import { expect, test } from '../fixtures';
import { noteNotifications } from '../notifications';

const setGrace = (seconds: number) => asSlurmAdmin(`scontrol update PartitionName=low GraceTime=${seconds}`);
const SCRIPT = `trap 'echo saving; until [ -e go ]; do sleep 0.2; done; exit' USR1; echo "attempt $JOBDECK_ATTEMPT"; while sleep 0.2; do :; done`;

test('the risk is told before submitting, the grace counts down on a wrong clock, and the cost follows', async ({
  deck,
  cli,
  lab,
}) => {
  test.setTimeout(240_000);
  const { page } = deck;
  const shown = await noteNotifications(deck);
  await page.evaluate(() => {
    const { now } = Date;
    Date.now = () => now() - 3_600_000;
  });
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  await deck.go('lab', 'Preemption');
  await expect(page.getByRole('img', { name: /Who preempts whom.*gpu, high, main over low/ })).toBeVisible();
  setGrace(120);
  try {
    await deck.button('Refresh').click();
    await expect(page.getByText('The site has changed its rules')).toBeVisible();

    await deck.go('lab', 'Submit');
    await deck.script().fill(SCRIPT);
    const risk = page.getByRole('status', { name: 'Risk of preemption' });
    await expect(risk).toHaveText('A run cannot be preempted.');
    await deck.select('Partition', 'low');
    await expect(risk).toContainText('2 min of grace, and is requeued');
    await deck.field('Other options').fill('--nodelist=cpu01');
    await deck.field('Seconds per sample').fill('1');
    await page.getByLabel('Warn the program').check();
    await deck.script().fill('srun train');
    await expect(page.getByText('SIGTERM comes first')).toBeVisible();
    await deck.script().fill(SCRIPT);
    await expect(page.getByText('SIGTERM comes first')).toBeHidden();
    await audit(page, 'checkpoints in the form');
    await deck.button('Submit 1 run to lab').click();
    await expect(await deck.tab('Output')).toContainText('attempt 1');
    await expect(deck.rows('Runs').getByRole('img', { name: 'Preemptible' })).toBeVisible();

    const rival = onLab('sbatch --parsable -J urgent -p high -w cpu01 --exclusive -t 5 -o /dev/null --wrap true');
    const timer = page.getByRole('timer').filter({ hasText: 'Being preempted' });
    const secondsLeft = async () => {
      const [, minutes, seconds] = /(\d+):(\d+) left/.exec(await timer.innerText())!;
      return Number(minutes) * 60 + Number(seconds);
    };
    await expect(timer).toContainText(/[12]:\d\d left/);
    const [{ id, runs }] = await Promise.all(
      (await cli.json('sweep', 'list')).map(({ id }) => cli.json('sweep', 'status', id)),
    );
    // The run has no time limit, so Slurm prints no end for it.
    const deadline = Number(onLab(`SLURM_TIME_FORMAT=%s squeue -h -j ${runs[0].jobId} -O PreemptTime`)) + 120;
    await deck.button('Refresh').click();
    await expect.poll(async () => Math.abs((await secondsLeft()) - (deadline - Date.now() / 1000))).toBeLessThan(3);
    expect((await shown()).filter((line) => line.includes('being preempted'))).toHaveLength(1);

    const tab = await deck.tab('Preemption');
    await tab.getByRole('textbox').fill(rival);
    await deck.button('Check').click();
    await expect(tab).toContainText(`Yes: job ${rival} may preempt`);
    await deck.button('Which waiting jobs threaten it?').click();
    await expect(tab.getByRole('group', { name: 'Candidates' })).toContainText('urgent');
    await expect(deck.rows('Runs')).toContainText(/cpu01\s*(?!0:00)\d:\d\d/);
    await audit(page, 'being preempted');

    onLab(`touch "${runs[0].directory}/go"`);
    await expect(async () => {
      await deck.button('Refresh').click();
      await expect(deck.rows('Runs')).toContainText(/Preempted.*Requeued/s, { timeout: 2000 });
    }).toPass();
    await expect(tab.getByRole('group', { name: 'Candidates' })).toBeHidden();
    expect((await shown()).filter((line) => line.includes('was preempted and requeued'))).toHaveLength(1);
    restartSoon(runs[0].jobId);
    await expect(await deck.tab('Output')).toContainText('attempt 2', { timeout: 60_000 });
    await deck.button('Refresh').click();
    await expect((await deck.tab('Preemption')).getByRole('listitem')).toHaveText([/Preempted/, /Running/]);
    await expect(page.getByText(`likely for job ${rival} (urgent)`)).toBeVisible();
    await audit(page, 'attempts');
    await deck.tab('Usage');
    await expect(page.getByRole('figure', { name: 'CPU', exact: true })).toBeVisible();
    await audit(page, 'marks');
    await deck.view('Efficiency');
    await expect(page.getByText('1 of 1 run was preempted')).toBeVisible();
    await deck.go('lab', 'Preemption');
    await expect(page.getByRole('table', { name: 'Share of your jobs preempted' })).toContainText(/low\s*\d+\s*[1-9]/);
    await audit(page, 'preemption');
    await cli.json('sweep', 'cancel', id);
  } finally {
    setGrace(10);
  }
});
