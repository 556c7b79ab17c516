import type { Plugin } from 'chart.js';
import { plural } from '$contract/common';
import { themeToken } from '../../ui/theme-token';
import type { Variable } from './chart-choices';
import { formatValue, type ChartModel, type ChartPoint } from './chart-model';

export const font = (size: number, weight = 400) => ({ family: themeToken('--font'), size, weight });

export function axis(name: string) {
  return {
    title: { display: true, text: name, color: themeToken('--text-soft'), font: font(12) },
    grid: { color: themeToken('--border') },
    border: { display: false },
    ticks: { color: themeToken('--text-soft'), font: font(11), maxRotation: 0 },
  };
}

export function describePoint({ mean, spread, count, row }: ChartPoint, y: Variable): string {
  return count > 1
    ? `${formatValue(y, mean)} ± ${formatValue(y, spread)} (${plural(count, 'value')})`
    : `${formatValue(y, mean)} (run ${row[0] ?? ''})`;
}

/** An exported picture needs a background of its own. */
export const background: Plugin = {
  id: 'background',
  beforeDraw({ ctx, width, height }) {
    ctx.fillStyle = themeToken('--surface');
    ctx.fillRect(0, 0, width, height);
  },
};

export function common({ title }: Pick<ChartModel, 'title'>) {
  return {
    animation: false as const,
    maintainAspectRatio: false,
    devicePixelRatio: Math.max(2, devicePixelRatio),
    layout: { padding: { top: 6, right: 14, bottom: 6, left: 8 } },
    title: {
      display: true,
      text: title,
      align: 'start' as const,
      color: themeToken('--text'),
      font: font(13, 620),
      padding: { top: 4, bottom: 14 },
    },
  };
}
