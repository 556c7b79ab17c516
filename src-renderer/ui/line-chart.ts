import {
  Chart,
  Filler,
  LinearScale,
  LineController,
  LineElement,
  PointElement,
  Tooltip,
  type ChartOptions,
} from 'chart.js';
import type { Point } from '$contract/telemetry';
import { formatDuration } from '$contract/common';
import { themeToken } from './theme-token';

Chart.register(LineController, LineElement, PointElement, LinearScale, Tooltip, Filler);

export interface ChartContent {
  label: string;
  points: Point[];
  /** The right end of the time axis, in seconds. */
  duration: number;
  format: (value: number) => string;
}

const TIME_STEPS = [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 14400, 21600, 43200, 86400];
/** With few samples, each gets a dot: a lone one would otherwise not show. */
const DOTS_UP_TO = 40;

function optionsFor({ duration, format }: ChartContent): ChartOptions<'line'> {
  const ticks = { color: themeToken('--text-soft'), font: { family: themeToken('--font'), size: 11 } };
  const axis = { grid: { color: themeToken('--border'), tickLength: 5 }, border: { display: false } };
  return {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: 'nearest', axis: 'x', intersect: false },
    scales: {
      x: {
        ...axis,
        type: 'linear',
        min: 0,
        max: Math.max(duration, 2),
        ticks: {
          ...ticks,
          maxRotation: 0,
          includeBounds: false,
          stepSize: TIME_STEPS.find((step) => duration / step <= 7),
          callback: (seconds) => formatDuration(Number(seconds)),
        },
      },
      y: {
        ...axis,
        min: 0,
        suggestedMax: 1,
        ticks: {
          ...ticks,
          maxTicksLimit: 6,
          callback: (value) => format(Number(value)),
        },
      },
    },
    plugins: {
      legend: { display: false },
      tooltip: {
        displayColors: false,
        callbacks: {
          title: ([item]) => formatDuration(item?.parsed.x ?? 0),
          label: ({ dataset, parsed }) => `${dataset.label ?? ''}: ${format(parsed.y ?? 0)}`,
        },
      },
    },
  };
}

/** Draws into a canvas, or redraws the chart that it already has, in the colours of the current theme. */
export function drawChart(canvas: HTMLCanvasElement, content: ChartContent): Chart {
  const chart =
    (Chart.getChart(canvas) as Chart<'line'> | undefined) ??
    new Chart(canvas, { type: 'line', data: { datasets: [] } });
  chart.options = optionsFor(content);
  const [{ label, points }, colour] = [content, themeToken('--fill-running')];
  chart.data.datasets = [
    {
      label,
      // NaN breaks the line: a missing sample is a gap, not zero.
      data: points.map(([x, y]) => ({ x, y: y ?? NaN })),
      borderColor: colour,
      pointBackgroundColor: colour,
      backgroundColor: `${colour}22`,
      fill: true,
      borderWidth: 1.75,
      pointRadius: points.length <= DOTS_UP_TO ? 1.75 : 0,
      clip: 4,
    },
  ];
  chart.update();
  return chart;
}
