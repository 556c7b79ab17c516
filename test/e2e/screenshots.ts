// Makes the pictures in docs/images from real jobs on the lab cluster: npm run screenshots
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import type { Page } from '@playwright/test';
import { placeNvidiaSmi } from '../lab/gpu-tools';
import { onLab } from '../lab/slurm';
import { gpuLog } from '../support/gpu-log';
import { ROOT } from '../support/paths';
import { expect, test } from './fixtures';
import { terminalOn } from './terminal';

const FOLDER = process.env.SCREENSHOT_FOLDER ?? `${ROOT}docs/images`;

const TRAINING = `awk -v rate={rate} -v width={width} 'BEGIN {
  for (epoch = 1; epoch <= 12; epoch++) {
    for (i = 0; i < width * 900; i++) weight[epoch, i] = rand()
    for (i = 0; i < 4e6; i++) sum += sin(i)
    printf "epoch %2d  loss %.4f\\n", epoch, 2 / (1 + epoch * sqrt(rate) * 9)
    fflush()
    if (epoch % 4 == 0) system("sleep 3")
  }
}'`;

/** Gradient descent on a noisy linear model. A run fails if it diverges. */
const FITTING = `awk -v rate={rate} -v width={width} -v seed={index} 'BEGIN {
  srand(seed)
  for (step = 1; step <= 4000; step++) {
    error = rand() - 0.5
    for (i = 0; i < width; i++) error += (weight[i] - 1) * (x[i] = 2 * rand() - 1)
    for (i = 0; i < width; i++) weight[i] -= rate * error * x[i]
    if (error * error > 1e6) exit 1
    if (step % 100 > 0) continue
    for (i = loss = 0; i < width; i++) loss += (weight[i] - 1) ^ 2
    print "step=" step, "loss=" loss
  }
}'`;

async function screenshot(page: Page, name: string) {
  await page.mouse.move(0, 0);
  await page.waitForTimeout(400);
  await page.screenshot({ path: `${FOLDER}/${name}.png`, caret: 'hide' });
}

test('screenshots', async ({ deck, cli, lab }) => {
  test.setTimeout(400_000);
  const { page } = deck;
  const shoot = (name: string) => screenshot(page, name);
  onLab(`cd "$(mktemp -d -p "$HOME")"
    sbatch -J preprocess -t 30 --wrap 'echo "read 48 shards"'
    sbatch -J tokenizer-eval -t 10 --wrap 'echo "vocab.json: no such file" >&2; exit 2'
    sbatch -J llm-finetune -p gpu --gres=gpu:a100:4 -c 8 -t 4 --wrap 'for step in $(seq 999); do echo "step $step/999  loss 0.$((9000 - step * 7))"; sleep 1; done'
    sbatch -J llm-finetune-large -p gpu --gres=gpu:a100:4 -t 12:00:00 --wrap 'sleep 999'
    sbatch -J segmentation -p gpu --gres=gpu:v100:1 -t 15 --wrap 'sleep 999'
    sbatch -J cfd-mesh -N 2 -n 8 -t 1-00:00:00 --wrap 'sleep 999'
    sbatch -J ablation -p low -H -t 120 --wrap 'sleep 999'
    sbatch -J bootstrap -a 1-40%3 -t 5 --wrap 'sleep $((SLURM_ARRAY_TASK_ID * 6)); [ $SLURM_ARRAY_TASK_ID != 2 ]'`);

  await deck.describeCluster('lab', lab.sshConfig, lab.host);
  await deck.button('Check').click();
  await expect.poll(() => deck.checks()).toEqual(Array(5).fill('passed'));
  await shoot('add-cluster');
  await deck.button('Save').click();

  await deck.go('lab', 'Submit');
  await deck.field('Name').fill('learning-rate');
  await deck.script().fill(TRAINING);
  await deck.addParameter('rate', { from: '1e-4', to: '1e-1', factor: '10' });
  await deck.addParameter('width', '64, 128');
  await deck.field('Time limit').fill('00:20:00');
  await deck.field('Memory per node').fill('2G');
  await deck.field('Runs at a time').fill('2');
  await deck.field('Seconds per sample').fill('1');
  await deck.field('Name').scrollIntoViewIfNeeded();
  await expect(deck.button('Submit 8 runs to lab')).toBeEnabled();
  await shoot('submit');
  await deck.button('Submit 8 runs to lab').click();

  await expect(deck.progress()).toHaveAccessibleName(/^[2-4] completed, 2 running/, { timeout: 120_000 });
  await deck.rows('Runs').nth(1).click();
  await deck.tab('Usage');
  await expect(page.getByRole('figure', { name: 'CPU', exact: true })).toBeVisible();
  await shoot('sweep');

  await deck.button('Dark theme').click();
  await deck.go('lab', 'Jobs');
  await deck.button('Refresh').click();
  await deck.rows('Jobs', /llm-finetune\s*Running/).click();
  await expect(await deck.tab('Output')).toContainText('step 20/');
  await shoot('jobs');

  await deck.button('Light theme').click();
  await deck.go('lab', 'Sweeps');
  await deck.rows('Sweeps').click();
  await deck.button("Browse the sweep's folder").click();
  await deck.rows('Files', 'runs').click();
  await deck.rows('Files', /^\s*0/).click();
  await deck.rows('Files', 'script.sh').click();
  await expect(deck.field('Text of the file')).toContainText('awk');
  await shoot('files');

  await deck.go('lab', 'Submit');
  await deck.field('Name').fill('line-fit');
  await deck.script().fill(FITTING);
  await deck.field('Repeats').fill('4');
  await deck.field('Runs at a time').fill('');
  await deck.field('Memory per node').fill('100M');
  await deck.field('To').fill('1');
  await deck.field('Values').fill('2, 8, 32');
  await deck.button('Submit 60 runs to lab').click();
  await expect(deck.progress()).toHaveAccessibleName(/^\d+ completed, \d+ failed$/, { timeout: 120_000 });
  await page.getByRole('button', { name: /^Run 53:/ }).click();
  await expect(await deck.tab('Attempts')).toContainText('Exit code');
  await shoot('grid');
  await deck.view('Results');
  await deck.select('Best is', 'Lowest');
  await expect(page.getByRole('figure')).toContainText('Best');
  await shoot('results');

  onLab(`cd "$(mktemp -d -p "$HOME")"
    for partition in low scavenge; do sbatch -J guest -p $partition -w cpu02 -t 30 --wrap 'sleep 999'; done
    until [ "$(squeue -h -t R -n guest | wc -l)" = 2 ]; do sleep 0.5; done
    sbatch -J owner -p high -w cpu02 -c 17 -t 30 --wait --wrap true`);
  await deck.go('lab', 'Preemption');
  await expect(page.getByRole('table', { name: 'Share of your jobs preempted' })).toBeVisible();
  await shoot('preemption');

  await deck.go('lab', 'Nodes');
  await expect(page.getByRole('application')).toBeVisible();
  await shoot('nodes');

  writeFileSync(`${cli.home}/gpu_log.csv`, gpuLog());
  await deck.button('Telemetry').click();
  await deck.pickLocal('Open files', cli.home, ['gpu_log.csv']);
  await expect(page.getByRole('region', { name: 'Findings' })).toBeVisible();
  await shoot('telemetry');
});

test('screenshot of a pool', async ({ deck, cli, pool }) => {
  const [gpus] = pool.workers;
  placeNvidiaSmi(gpus.folder, { cards: Array(4).fill({ values: { name: 'NVIDIA RTX A6000' } }) });
  gpus.write('bash/.bashrc', `PATH=${gpus.folder}:$PATH\n`);
  await cli.json('cluster', 'add', 'office', ...pool.options([4, 2, 2]));
  writeFileSync(`${cli.home}/sweep.yaml`, '{ name: training, script: sleep 99, repeats: 24 }');
  await cli.json('sweep', 'submit', `${cli.home}/sweep.yaml`, '-c', 'office');
  await deck.go('office', 'Nodes');
  await expect(deck.page.getByText('8 running on 8 slots')).toBeVisible();
  await deck.field('Slots on w3').fill('0');
  await deck.field('Slots on w3').blur();
  await expect(deck.page.getByText('Draining')).toBeVisible();
  await deck.page.screenshot({ path: `${FOLDER}/pool.png`, clip: { x: 0, y: 0, width: 1360, height: 440 } });
});

test('a search', async ({ deck, cli }) => {
  const { id } = await cli.json('sweep', 'submit', `${ROOT}assets/examples/tune-training.yaml`, '-c', 'local');
  await cli.json('sweep', 'wait', id);
  await deck.go('This computer', 'Sweeps');
  await deck.rows('Sweeps').click();
  await deck.view('Results');
  await deck.button('Leaderboard').click();
  await expect(deck.rows('Leaderboard').first()).toBeVisible();
  await screenshot(deck.page, 'leaderboard');
});

test('stages', async ({ deck, cli }) => {
  const folder = `${ROOT}assets/examples/pipeline`;
  await cli.json('resize', '-c', 'local', '0');
  for (const name of readdirSync(folder)) {
    const text = readFileSync(`${folder}/${name}`, 'utf8');
    writeFileSync(`${cli.home}/${name}`, text.replace(/ {2}# Stands in.*/, '  [ {sample} != heart ] || exit 1'));
    await cli.json('sweep', 'submit', `${cli.home}/${name}`, '-c', 'local');
  }
  await cli.json('resize', '-c', 'local', '2');
  await cli.run('sweep', 'wait', 'merge');
  await deck.page.setViewportSize({ width: 1360, height: 720 });
  await deck.go('This computer', 'Sweeps');
  await deck.rows('Sweeps', 'count').click();
  await expect(deck.page.getByRole('table', { name: 'Stages' }).getByRole('button', { name: /Completed/ })).toHaveCount(
    6,
  );
  await screenshot(deck.page, 'stages');
});

test('a terminal', async ({ deck, cli, lab }) => {
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  onLab(
    `cd "$HOME"; sbatch -J finetune -p gpu --gres=gpu:a100:2 -t 30 --wrap 'for step in $(seq 999); do echo "step $step"; sleep 1; done'`,
  );
  onLab('until squeue -h -t R -n finetune | grep .; do sleep 0.5; done');
  await deck.go('lab', 'Jobs');
  await deck.rows('Jobs', /finetune\s*Running/).click();
  await deck.choose('Connect', 'Terminal in the job');
  const { enter, shows } = terminalOn(deck.page);
  await enter('echo "job $SLURM_JOB_ID on $SLURMD_NODENAME has GPUs $CUDA_VISIBLE_DEVICES"');
  await shows('GPUs 0,1');
  await screenshot(deck.page, 'terminal');
});

test('a batch script', async ({ deck, cli, lab }) => {
  await cli.json('cluster', 'add', 'lab', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  const directives = ['--job-name=align --account=biology', '--array=1-24 --time=2:00:00', '-c 8 -o logs/%x_%a.out'];
  const body = 'sample=$(sed -n "${SLURM_ARRAY_TASK_ID}p" samples.txt)\nbwa mem -t 8 "$1" "$sample" >"$sample.sam"\n';
  writeFileSync(
    `${cli.home}/align.sh`,
    `#!/bin/bash\n${directives.map((line) => `#SBATCH ${line}\n`).join('')}${body}`,
  );
  await deck.page.setViewportSize({ width: 1360, height: 980 });
  await deck.go('lab', 'Submit');
  await deck.button('Open').click();
  await deck.pickLocal(deck.page.getByRole('menuitem', { name: /this computer/ }), cli.home, ['align.sh']);
  await deck.field('Arguments').fill('genome.fa');
  await deck.field('Memory per node').fill('16G');
  await expect(deck.preview()).toContainText('--mem=16G');
  await deck.page.screenshot({ path: `${FOLDER}/batch-script.png`, caret: 'hide' });
});

test('getting started', async ({ deck, cli, lab }) => {
  const text = readFileSync(`${ROOT}docs/getting-started.md`, 'utf8');
  for (const [, name, content] of text.matchAll(/\sas\s`([\w.]+)`:\n\n```\w+\n(.*?)```/gs))
    writeFileSync(`${cli.home}/${name}`, content);
  await cli.json('cluster', 'add', 'hpc', '--ssh', lab.host, '--ssh-config', lab.sshConfig);
  const { id } = await cli.json('sweep', 'submit', `${cli.home}/rates.yaml`, '-c', 'hpc');
  await cli.run('sweep', 'wait', id);
  await deck.page.setViewportSize({ width: 1360, height: 720 });
  await deck.go('hpc', 'Sweeps');
  await deck.rows('Sweeps').click();
  await deck.rows('Runs').nth(1).click();
  await expect(await deck.tab('Errors')).toContainText('needs 160 MB');
  await screenshot(deck.page, 'start-failed');

  await cli.json('sweep', 'retry', id, '--memory', '200M');
  await cli.json('sweep', 'wait', id);
  await expect(deck.progress()).toHaveAccessibleName('6 completed');
  await deck.page.setViewportSize({ width: 1360, height: 860 });
  await deck.view('Results');
  await expect(deck.page.getByRole('figure')).toContainText('Best');
  await screenshot(deck.page, 'start-results');
});
