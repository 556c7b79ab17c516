export const SPIKE = { seconds: 1234.5, watts: 399 };

/** A synthetic hour of `nvidia-smi` at 10 Hz. GPU 0 works, GPU 1 is idle but for one sample, and five minutes are missing. */
export function gpuLog() {
  const lines = ['timestamp, index, utilization.gpu [%], memory.used [MiB], temperature.gpu, power.draw [W]'];
  for (let tenth = 0; tenth < 36_000; tenth += 1) {
    if (tenth >= 24_000 && tenth < 27_000) continue;
    const stamp = new Date(1_750_000_000_000 + tenth * 100)
      .toISOString()
      .replaceAll('-', '/')
      .replace('T', ' ')
      .slice(0, -1);
    const busy = tenth % 3000 < 200 ? 8 : Math.round(88 + 6 * Math.sin(tenth / 170) + 3 * Math.sin(tenth * 7));
    const heat = Math.round(72 - 38 * Math.exp(-tenth / 2500));
    lines.push(
      `${stamp}, 0, ${busy} %, ${Math.min(26_000, 900 + tenth * 9)} MiB, ${heat}, ${(50 + busy * 2.4).toFixed(2)} W`,
    );
    lines.push(`${stamp}, 1, 0 %, 4 MiB, 31, ${tenth === SPIKE.seconds * 10 ? SPIKE.watts : 40}.00 W`);
  }
  return `${lines.join('\n')}\n`;
}
