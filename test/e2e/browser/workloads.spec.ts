import { writeFileSync } from 'node:fs';
import { audit } from '../audit';
import { expect, test } from '../fixtures';

test('a stage is set up in the form, shows in one grid with the others, and one retry mends them all', async ({
  deck,
  cli,
}) => {
  const { page } = deck;
  const submit = (definition: object) => {
    writeFileSync(`${cli.home}/sweep.json`, JSON.stringify(definition));
    return cli.json('sweep', 'submit', `${cli.home}/sweep.json`, '-c', 'local');
  };
  await cli.json('resize', '-c', 'local', '0');
  await submit({
    name: 'align',
    script: '[ {sample}$JOBDECK_ATTEMPT != lung1 ]',
    parameters: { sample: ['liver', 'lung', 'heart'] },
    telemetry: false,
  });
  await deck.go('This computer', 'Submit');
  await deck.field('Name').fill('call');
  await deck.script().fill('ls {align.run_dir}; echo $PLACE');
  await deck.addParameter('sample', 'liver, lung, heart');
  await deck.field('Wait for').fill('align');
  await deck.field('Matched by').fill('tissue');
  await expect(deck.preview()).toContainText('"tissue", which is not a parameter');
  await deck.field('Matched by').fill('sample');
  await page.getByRole('group', { name: 'Causes to retry for' }).getByLabel('Timed out').check();
  await deck.button('Settings for one cluster').click();
  await deck.field('On the cluster').fill('local');
  await deck.field('These keys replace the above').fill('env: { PLACE: here }');
  await expect(deck.preview()).toContainText(/PLACE=here[^]*align-\w+\/runs\/0/);
  await audit(page, 'workload form');
  await deck.button('Submit 3 runs to This computer').click();

  const tile = (name: RegExp) => page.getByRole('table', { name: 'Stages' }).getByRole('button', { name });
  await expect(tile(/of call: Pending/)).toHaveCount(3);
  await submit({ name: 'merge', script: 'true', after: 'call' });
  await cli.json('resize', '-c', 'local', '2');
  await expect(tile(/of call: Completed/)).toHaveCount(2);
  await expect(tile(/of merge: Cancelled/)).toBeVisible();
  await tile(/of call: Cancelled/).click();
  await audit(page, 'stages');
  await deck.button('Retry 1 of align').click();
  await deck.button('Retry 1 run').click();
  await expect(tile(/Completed/)).toHaveCount(7);
});

test('after a short trial, packing is suggested, and the preview shows the job that results', async ({
  deck,
  cli,
  lab,
}) => {
  const { page } = deck;
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  await deck.go('lab', 'Submit');
  await deck.field('Repeats').fill('600');
  await deck.field('CPUs per task').fill('2');
  await deck.button('Try one run first').click();
  await deck.button('Pack them in a new sweep…').click();
  await deck.field('Runs per job').fill('');
  await deck.button(/^Pack \d+ to a job/).click();
  await deck.field('Runs per job').fill('200');
  await deck.field('At once in a job').fill('2');
  await expect(deck.preview()).toContainText(/packed into 3 jobs[^]*Its job:.*--cpus-per-task=4/);
  await audit(page, 'packing');
});
