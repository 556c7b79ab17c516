import { readFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { PASSWORD, Sshd } from '../../lab/sshd';
import { openApp, problemOf } from '../../support/fixtures';

test('the log and the diagnostics tell what failed, and hold no password or token', async () => {
  const sshd = new Sshd();
  onTestFinished(() => sshd.remove());
  await sshd.start(['PasswordAuthentication yes', 'PubkeyAuthentication no']);
  const { api, user } = await openApp({ resident: true });
  user.answer = () => [PASSWORD];
  const ssh = { host: 'box', configFile: sshd.clientConfig(), setup: 'export WANDB=wb-77f1' };
  const { id: cluster } = await api.saveCluster({ settings: { name: 'hpc', ssh, scheduler: 'pool' } });
  await api.connect({ cluster });
  for (const path of ['/none/export WANDB=wb-77f1', '/none/HF_TOKEN=hf-31c9', '/none/https://me:pw-50aa@example.org'])
    expect((await problemOf(api.listFolder({ cluster, path }))).message).toContain(path);

  const report = await api.getDiagnostics({});
  const log = readFileSync((await api.getAbout({})).logFile, 'utf8');
  expect(report).toMatch(/^ {2}hpc: .*online.*a set-up line/m);
  for (const text of [report, log]) {
    expect(text.match(/listFolder: .*\/none\//g)).toHaveLength(3);
    expect(text).not.toMatch(new RegExp(`${PASSWORD}|wb-77f1|hf-31c9|pw-50aa`));
  }
});
