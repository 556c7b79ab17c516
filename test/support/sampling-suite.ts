import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sweepTools, type Target } from './scheduler-suite';
import { AWAIT_GO, burn } from './workloads';

/** The sampler under every scheduler. It measures CPU, so it belongs in a `*.cpu.test.ts`. */
export function samplingSuite(open: () => Promise<Target>) {
  test('the samples match a known load, while it runs and after', async () => {
    const target = await open();
    const { cli, cluster } = target;
    const { submit, wait, go } = sweepTools(target);
    const hold = `awk 'BEGIN { text = "x"; for (i = 0; i < 27; i++) text = text text; system("sleep 99") }' &`;
    const { id, runs } = await submit({
      script: `${hold}\nsleep 2\n${burn(4)}\ntimes >times\n${AWAIT_GO}`,
      telemetry: { intervalSeconds: 1 },
    });
    const read = () => cli.json('telemetry', '-c', cluster, '--job', runs[0].jobId, '--points', '100');
    await expect.poll(async () => (await read()).streams[0]?.samples, { interval: 1000 }).toBeGreaterThan(10);
    go(runs[0]);
    await wait(id);
    const [{ kind, metrics }] = (await read()).streams;
    const at = (metric, from, to) =>
      metric.points.filter(([seconds]) => seconds > from && seconds < to).map(([, value]) => value);
    expect(kind).toBe('cpu');
    // On a busy machine it gets less than a core, and the shell knows how much.
    const used = Number(/\n0m([\d.]+)s/.exec(readFileSync(`${runs[0].directory}/times`, 'utf8'))[1]);
    expect(used).toBeGreaterThan(1);
    expect(Math.max(...at(metrics.cpuPercent, 2, 8))).toBeGreaterThan((70 * used) / 4);
    expect(Math.max(...at(metrics.cpuPercent, 3, 6))).toBeLessThan(115);
    expect(Math.max(...at(metrics.cpuPercent, 10, 99))).toBeLessThan(15);
    const peakOf = async () =>
      (await cli.json('explain', '-c', cluster, runs[0].jobId)).efficiency?.memory.peakBytes ?? 0;
    await expect.poll(peakOf).toBeGreaterThan(128 * 2 ** 20);
    const rated = async () => (await cli.json('sweep', 'efficiency', id)).runs;
    await expect.poll(async () => (await rated())[0].cpu.usedSeconds).toBeGreaterThan(used * 0.8);
    const [{ cpu, memory }] = await rated();
    expect(cpu.usedSeconds).toBeLessThan(used + 3);
    expect(memory.peakBytes).toBeGreaterThan(128 * 2 ** 20);
    // 128 MiB are held, and an awk may not have returned the halves that it doubled.
    expect(at(metrics.rssBytes, 3, 6)[0] / 2 ** 20).toBeGreaterThan(128);
    expect(at(metrics.rssBytes, 3, 6)[0] / 2 ** 20).toBeLessThan(400);
  });
}
