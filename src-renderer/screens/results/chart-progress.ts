import type { ChartConfiguration } from 'chart.js';
import { formatDuration } from '$contract/common';
import { formatNumber } from '$contract/sweeps';
import { themeToken } from '../../ui/theme-token';
import { spansDecades } from './chart-choices';
import { numberAxis } from './chart-lines';
import { axis, background, common } from './chart-style';
import type { Progress } from './leaderboard';

/** Each configuration's result when its last run ended, and the best so far as steps. */
export function progressChart(
  { name, points, best }: Progress,
  onPick: (run: number) => void,
): ChartConfiguration<'line', { x: number; y: number }[]> {
  const { title, ...options } = common({ title: `Best ${name} so far` });
  const variable = { name, role: 'value' as const, numeric: true, index: 0 };
  const isLog =
    points.every(({ y }) => y > 0) &&
    spansDecades(
      points.map(({ y }) => [y]),
      variable,
      100,
    );
  const [time, colour] = [axis('time since the first run started'), themeToken('--fill-running')];
  return {
    type: 'line',
    plugins: [background],
    data: {
      datasets: [
        {
          data: points,
          showLine: false,
          backgroundColor: themeToken('--fill-quiet'),
          borderWidth: 0,
          pointRadius: 3,
          clip: 8,
        },
        { data: best, stepped: true, borderColor: colour, borderWidth: 2, pointRadius: 0, clip: 8 },
      ],
    },
    options: {
      ...options,
      interaction: { mode: 'nearest', intersect: true },
      onClick: (_event, [hit]) => hit?.datasetIndex === 0 && onPick(points[hit.index]?.run ?? 0),
      scales: {
        x: {
          ...time,
          type: 'linear',
          min: 0,
          ticks: { ...time.ticks, precision: 0, callback: (seconds) => formatDuration(Number(seconds)) },
        },
        y: numberAxis(variable, isLog),
      },
      plugins: {
        title,
        legend: { display: false },
        tooltip: {
          displayColors: false,
          filter: ({ datasetIndex }) => datasetIndex === 0,
          callbacks: {
            title: ([item]) => `Run ${points[item?.dataIndex ?? 0]?.run ?? ''}`,
            label: ({ parsed }) => formatNumber(parsed.y ?? 0),
          },
        },
      },
    },
  };
}
