// A poll of 50,000 waiting tasks, which from Slurm 23.02 squeue has to list one by one. SLURM_LAB_ROOT picks the release.
import { quote } from '../../src-main/platform/connection/quote';
import { SshLink } from '../../src-main/platform/connection/ssh-link';
import { sshSettingsSchema } from '../../src-main/contract/clusters';
import { FORMAT, QueueReader } from '../../src-main/schedulers/slurm/squeue';
import { SecretStore } from '../../src-main/platform/storage/secret-store';
import startLab, { cancelEverything, LAB, onLab, slurmRelease } from '../lab/slurm';
import { newFolder, removeFolder } from '../support/scratch';
import { median, timed } from '../support/timing';

export default async function run() {
  const [stopLab, home] = [startLab(), newFolder()];
  const settings = sshSettingsSchema.parse({ host: LAB.host, configFile: LAB.sshConfig });
  const link = new SshLink(settings, new SecretStore(home, null).vault('lab'));
  let bytes = 0;
  const shell = {
    async run(command) {
      const outcome = await link.run(command);
      bytes = outcome.stdout.length;
      return outcome;
    },
  };
  const report = async (name: string, work: () => Promise<unknown>) =>
    console.log(`${name}: ${Math.round(await median(5, () => timed(work)))} ms, ${bytes} bytes`);
  try {
    onLab('for array in $(seq 50); do sbatch -Q -H -a 0-999 -o /dev/null --wrap true; done');
    const reader = new QueueReader(shell, slurmRelease());
    console.log(`Slurm ${slurmRelease()}, ${(await reader.read({ users: 'me' })).length} tasks`);
    await report('Jobdeck', () => reader.read({ users: 'me' }));
    for (const option of ['--array', '']) {
      const script = `squeue --me --noheader ${option} --Format=${quote(FORMAT)}`;
      await report(`squeue ${option}`, () => shell.run({ label: 'Listing', script }));
    }
  } finally {
    link.disconnect();
    cancelEverything();
    stopLab();
    await removeFolder(home);
  }
}
