import { execFileSync } from 'node:child_process';
import { linkSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { Sshd } from '../../lab/sshd';
import { openApp, problemOf, scratch } from '../../support/fixtures';

const PAGE = 4096;

/** A real file system of 1 MiB at this path. */
function smallDisk(path: string) {
  mkdirSync(path);
  execFileSync('mount', ['-t', 'tmpfs', '-o', 'size=1m,mode=777', 'none', path]);
  onTestFinished(() => void execFileSync('umount', ['--lazy', path]));
  const filler = `${path}/filler`;
  return {
    path,
    fill(freePages: number) {
      expect(() => writeFileSync(filler, Buffer.alloc(2 ** 21))).toThrow('ENOSPC');
      truncateSync(filler, statSync(filler).size - freePages * PAGE);
    },
    clear: () => rmSync(filler),
  };
}

test.for([0, 1])('with %i pages free on this computer, a save says so and leaves what was saved', async (freePages) => {
  const disk = smallDisk(`${scratch()}/disk`);
  const { api } = await openApp({ home: disk.path });
  const save = (letter: string) => api.saveSetup({ cluster: 'local', name: 'long', lines: letter.repeat(3 * PAGE) });
  await save('a');
  const before = readFileSync(`${disk.path}/profiles.json`, 'utf8');
  disk.fill(freePages);
  expect((await problemOf(save('b'))).message).toMatch(/profiles.json cannot be saved: the disk is full/);
  expect(readFileSync(`${disk.path}/profiles.json`, 'utf8')).toBe(before);
  disk.clear();
  await save('c');
  expect((await api.listClusters({})).clusters[0].setups.long).toMatch(/^c+$/);
});

test.for([0, 1])(
  'with %i pages free on the cluster, nothing is queued or overwritten, and it says why',
  async (freePages) => {
    const sshd = new Sshd();
    onTestFinished(() => sshd.remove());
    const disk = smallDisk(sshd.path('disk'));
    await sshd.start();
    const { api } = await openApp();
    const settings = {
      name: 'box',
      ssh: { host: 'box', configFile: sshd.clientConfig() },
      scheduler: 'pool',
      root: disk.path,
    };
    const { id: cluster } = await api.saveCluster({ settings });
    await api.connect({ cluster });
    const path = `${disk.path}/notes.txt`;
    writeFileSync(path, 'kept\n');
    execFileSync('chown', [`--reference=${sshd.path('bash')}`, path]);
    const { stamp } = await api.readFile({ cluster, path });
    // A file with a second name is overwritten in place.
    if (freePages === 1) linkSync(path, `${path}.link`);
    const submit = () => api.submitSweep({ cluster, definition: { name: 'full', script: 'echo {index}', repeats: 3 } });

    disk.fill(freePages);
    for (const work of [submit, () => api.writeFile({ cluster, path, text: 'x'.repeat(3 * PAGE), stamp })]) {
      const { message, hint } = await problemOf(work);
      expect(`${message} ${hint}`).toMatch(/disk, or your quota on it, (is|may be) full/);
    }
    expect(readFileSync(path, 'utf8')).toBe('kept\n');
    expect((await api.queryJobs({ cluster, sinceSeconds: 600 })).jobs).toEqual([]);
    disk.clear();
    const { id: sweep } = await submit();
    await expect.poll(async () => (await api.refreshSweep({ sweep })).counts.completed).toBe(3);
  },
);
