import { execFileSync } from 'node:child_process';
import { gzipSync } from 'node:zlib';
import { expect, test } from 'vitest';
import { problemOf, writeIn } from '../../support/fixtures';
import { newSshd, openBoxOver } from '../../support/ssh-harness';

test('a telemetry file on a cluster is fetched, and again once it changes', async () => {
  const sshd = await newSshd().start([]);
  const { api } = await openBoxOver(null, sshd.clientConfig([]), {});
  const [cluster, name] = ['box', "it's a log.csv.gz"];
  const put = (rows: string) => {
    const path = writeIn(sshd.path('bash'), name, gzipSync(`timestamp,gpu_index,power_draw_W\n${rows}`));
    execFileSync('chown', ['--reference', sshd.path('bash'), path]);
  };
  const read = (path: string) => api.readTelemetry({ source: { cluster, path } });

  put('1620000001,0,40\n1620000002,0,60\n');
  const { path, isFolder } = await api.locatePath({ cluster, path: `~/${name}` });
  expect([path.endsWith(`/${name}`), isFolder]).toEqual([true, false]);
  expect((await read(path)).streams).toMatchObject([{ samples: 2, energyJoules: 50 }]);
  put('1620000001,0,40\n1620000002,0,60\n1620000003,0,80\n');
  expect((await read(path)).streams).toMatchObject([{ samples: 3, energyJoules: 120 }]);
  expect((await problemOf(read('~/none.csv'))).message).toContain('There is no file');
});
