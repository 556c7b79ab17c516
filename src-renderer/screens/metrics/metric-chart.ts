import { Chart, Filler, LinearScale, LineController, LineElement, PointElement, type ChartDataset } from 'chart.js';
import { formatMetric, METRICS, type Telemetry } from '$contract/telemetry';
import { themeToken } from '../../ui/theme-token';
import { colourOf, dashOf } from './line-style';
import type { Panel, Span } from './lines';
import { ticksIn, type Clock } from './time-axis';

Chart.register(LineController, LineElement, PointElement, LinearScale, Filler);

export interface Drawing {
  panel: Panel;
  span: Span;
  clock: Clock | null;
  /** What was asked for, as a line. */
  limit: number | null;
  /** What happened to the job, by seconds on the axis. */
  marks: Telemetry['marks'];
  /** Where the curves are on the canvas. It is the same in every chart, so that their times line up. */
  inset: { left: number; right: number };
}

/** With few samples in view, each gets a dot. */
const DOTS_UP_TO = 60;
const PIXELS_PER_TICK = 84;

function datasetOf({ line, metric: { points = [] } }: Panel['curves'][number], isAlone: boolean): ChartDataset<'line'> {
  const colour = colourOf(line.colour);
  // A sample between two gaps has no line to show it.
  const isLone = (index: number): boolean => (points[index - 1]?.[1] ?? points[index + 1]?.[1] ?? null) === null;
  return {
    // NaN breaks the line: a missing sample is a gap, not zero.
    data: points.map(([seconds, value]) => ({ x: seconds + line.offset, y: value ?? NaN })),
    borderColor: colour,
    borderDash: dashOf(line.dash),
    pointBackgroundColor: colour,
    backgroundColor: `${colour}22`,
    fill: isAlone,
    borderWidth: points.length > 300 ? 1.1 : 1.6,
    borderJoinStyle: 'round',
    pointRadius:
      points.length <= DOTS_UP_TO
        ? 1.75
        : points.some((_, index) => isLone(index))
          ? points.map((_, index) => (isLone(index) ? 1.5 : 0))
          : 0,
    clip: { left: 2, right: 2, top: 4, bottom: 4 },
  };
}

function drawLimit({ ctx, chartArea, scales }: Chart, limit: number): void {
  const y = Math.round(scales.y?.getPixelForValue(limit) ?? 0);
  ctx.save();
  ctx.fillStyle = themeToken('--bad');
  for (let x = chartArea.left; x < chartArea.right; x += 9) ctx.fillRect(x, y, Math.min(5, chartArea.right - x), 1);
  ctx.font = `11px ${themeToken('--font')}`;
  ctx.textBaseline = 'top';
  ctx.fillText(`Requested: ${formatMetric('rssBytes', limit)}`, chartArea.left + 5, y + 4);
  ctx.restore();
}

/** A label that would run into the one before it is left out. */
function drawMarks({ ctx, chartArea: { left, right, top, bottom }, scales }: Chart, marks: Drawing['marks']): void {
  ctx.save();
  ctx.fillStyle = themeToken('--odd');
  ctx.font = `11px ${themeToken('--font')}`;
  ctx.textBaseline = 'bottom';
  let taken = left;
  for (const { at, label } of marks) {
    const x = Math.round(scales.x?.getPixelForValue(at) ?? -1);
    if (x < left || x > right) continue;
    for (let y = top; y < bottom; y += 6) ctx.fillRect(x, y, 1, 3);
    const { width } = ctx.measureText(label);
    const start = [x - width - 4, x + 4].find((from) => from >= taken && from + width <= right);
    if (start === undefined) continue;
    ctx.fillText(label, start, bottom - 3);
    taken = start + width + 6;
  }
  ctx.restore();
}

const overlays = new WeakMap<Chart, Pick<Drawing, 'limit' | 'marks'>>();
const OVERLAY = {
  id: 'overlay',
  afterDatasetsDraw(chart: Chart): void {
    const { limit, marks = [] } = overlays.get(chart) ?? {};
    if (limit) drawLimit(chart, limit);
    drawMarks(chart, marks);
  },
};

/** Draws into a canvas, or redraws the chart that it already has, in the colours of the current theme. */
export function drawMetric(canvas: HTMLCanvasElement, { panel, span, clock, limit, marks, inset }: Drawing): Chart {
  const chart =
    (Chart.getChart(canvas) as Chart<'line'> | undefined) ??
    new Chart(canvas, { type: 'line', data: { datasets: [] }, plugins: [OVERLAY] });
  const { unit } = METRICS[panel.name];
  const highest = panel.curves.reduce((top, { metric }) => Math.max(top, metric.max), 0);
  const top = Math.max(highest, limit ?? 0, unit === 'percent' ? 100 : unit === 'bytes' ? 1024 : 1);
  const ticks = { color: themeToken('--text-soft'), font: { family: themeToken('--font'), size: 11 } };
  const axis = { grid: { color: themeToken('--border'), tickLength: 4 }, border: { display: false } };
  let labels: string[] = [];
  overlays.set(chart, { limit, marks });
  chart.options = {
    animation: false,
    maintainAspectRatio: false,
    devicePixelRatio: Math.max(2, devicePixelRatio),
    parsing: false,
    events: [],
    layout: { autoPadding: false, padding: { top: 2 } },
    scales: {
      x: {
        ...axis,
        type: 'linear',
        min: span.from,
        max: span.to,
        ticks: { ...ticks, maxRotation: 0, autoSkip: false, callback: (_value, index) => labels[index] },
        afterBuildTicks(scale) {
          const found = ticksIn(span, (chart.width - inset.left) / PIXELS_PER_TICK, clock);
          [scale.ticks, labels] = [found.map(({ value }) => ({ value })), found.map(({ label }) => label)];
        },
        afterFit: (scale) => Object.assign(scale, { paddingLeft: 0, paddingRight: inset.right }),
      },
      y: {
        ...axis,
        min: 0,
        suggestedMax: top,
        // A reading of 101 % should not add half a chart of empty space.
        max: unit === 'percent' && top > 100 && top < 115 ? top : undefined,
        ticks: {
          ...ticks,
          maxTicksLimit: 5,
          includeBounds: false,
          stepSize: unit === 'bytes' ? 2 ** Math.ceil(Math.log2(top / 4)) : undefined,
          callback: (value) => formatMetric(panel.name, Number(value)),
        },
        afterFit: (scale) => (scale.width = inset.left),
      },
    },
    plugins: { legend: { display: false }, tooltip: { enabled: false } },
  };
  chart.data.datasets = panel.curves.map((curve) => datasetOf(curve, panel.curves.length === 1));
  chart.update();
  return chart;
}
