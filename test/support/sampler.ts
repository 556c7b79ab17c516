import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { samplerFiles, type SamplerHooks } from '../../src-main/schedulers/runner/sampler-files';
import { SamplerFile } from '../../src-main/features/telemetry/recording/sampler-file';

/** The sampler as on a job's second node, `n1`. It writes into the folder, which is also first on its PATH. */
export function startSampler(folder: string, hooks: SamplerHooks, env: NodeJS.ProcessEnv, seconds = 1) {
  writeFileSync(`${folder}/sampler.sh`, samplerFiles(hooks)['sampler.sh']);
  const child = spawn(
    'sh',
    ['-c', 'sh "$@"; times', 'sh', `${folder}/sampler.sh`, folder, String(seconds), 'input', 'n1'],
    {
      env: { PATH: `${folder}:${process.env.PATH}`, ...env },
    },
  );
  let output = '';
  for (const stream of [child.stdout, child.stderr]) stream.on('data', (text) => (output += text));
  const closed = once(child, 'close');
  return {
    streams(kind: 'cpu' | 'gpu') {
      const [file, path] = [new SamplerFile(`${kind}-n1.csv`), `${folder}/${kind}-n1.csv`];
      if (existsSync(path)) file.append(readFileSync(path));
      return file.streams({ points: 100 });
    },
    /** Gives the CPU seconds that it and its children took. */
    async stop() {
      child.stdin.end();
      await closed;
      return [...output.matchAll(/(\d+)m([\d.]+)s/g)].reduce(
        (sum, [, min, rest]) => sum + Number(min) * 60 + Number(rest),
        0,
      );
    },
  };
}
