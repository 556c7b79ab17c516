import type { Chart, ChartConfiguration, Plugin, Scale } from 'chart.js';
import { themeToken } from '../../ui/theme-token';
import type { Row, Variable } from './chart-choices';
import { formatValue, type ChartModel, type ChartPoint } from './chart-model';
import { axis, background, common, describePoint, font } from './chart-style';

/** Told apart in both themes, and by shape for those who cannot tell the colours. */
const COLOURS = [
  '#3b82f0',
  '#e8833a',
  '#2fa463',
  '#d6549c',
  '#8f6be0',
  '#17a8b8',
  '#c9a01e',
  '#e0504a',
  '#7a8699',
  '#7fae2e',
  '#a9714b',
  '#5b62d6',
];
const SHAPES = ['circle', 'rect', 'triangle', 'rectRot'] as const;
const DOTS_UP_TO = 40;
const TICKS_AT_VALUES = 14;
const LEGEND_UP_TO = 40;
const IDEAL = { label: 'ideal  ', borderDash: [5, 4], borderWidth: 1.25, pointRadius: 0, pointStyle: 'line' as const };

/** `values` get the ticks, if they are given. */
export function numberAxis(variable: Variable, isLog: boolean, values?: string[]) {
  const base = axis(variable.name);
  const spelling = new Map(values?.map((text) => [Number(text), variable.role === 'parameter' ? text : undefined]));
  const chooseTicks = (scale: Scale): void => {
    const leading = (value: number): number => Number(value.toExponential(0)[0]);
    const decades = Math.log10(scale.max / scale.min);
    if (values) scale.ticks = values.map((text) => ({ value: Number(text) }));
    else if (isLog && decades > 1)
      scale.ticks = scale.ticks.filter(
        ({ value }) =>
          value === Number(value.toExponential(0)) && (decades > 3 ? [1] : [1, 2, 5]).includes(leading(value)),
      );
  };
  return {
    ...base,
    type: isLog ? ('logarithmic' as const) : ('linear' as const),
    afterBuildTicks: chooseTicks,
    ticks: {
      ...base.ticks,
      callback: (value: string | number) => spelling.get(Number(value)) ?? formatValue(variable, Number(value)),
    },
  };
}

/** Draws each line's spread, as whiskers or for a dense line as a band, and a ring on the best run. */
function marks({ lines, best, xs, setup }: ChartModel): Plugin<'line'> {
  const across = (chart: Chart<'line'>, x: string): number =>
    chart.scales.x?.getPixelForValue(setup.x.numeric ? Number(x) : xs.indexOf(x)) ?? 0;
  const up = ({ scales: { y } }: Chart<'line'>, value: number): number =>
    y?.getPixelForValue(Math.min(y.max, Math.max(y.min, value))) ?? 0;
  return {
    id: 'marks',
    beforeDatasetDraw(chart, { index }) {
      const { ctx } = chart;
      const points = lines[index]?.points ?? [];
      const edge = (sign: number) =>
        points.map(({ x, mean, spread }) => [across(chart, x), up(chart, mean + sign * spread)] as const);
      const [tops, bottoms, isDense] = [edge(1), edge(-1), points.length > DOTS_UP_TO / 2 && !setup.isScatter];
      ctx.save();
      ctx.beginPath();
      ctx.strokeStyle = ctx.fillStyle = COLOURS[index % COLOURS.length] ?? '';
      ctx.globalAlpha = isDense ? 0.16 : 0.8;
      for (const [x, y] of isDense ? [...tops, ...bottoms.reverse()] : []) ctx.lineTo(x, y);
      for (const [point, [x, top]] of isDense ? [] : tops.entries()) {
        const bottom = bottoms[point]?.[1] ?? top;
        if (bottom === top) continue;
        ctx.rect(x - 0.6, top, 1.2, bottom - top);
        for (const y of [top, bottom]) ctx.rect(x - 4, y - 0.6, 8, 1.2);
      }
      ctx.fill();
      ctx.restore();
    },
    afterDatasetsDraw(chart) {
      if (!best) return;
      const { ctx } = chart;
      ctx.save();
      Object.assign(ctx, { strokeStyle: themeToken('--text'), lineWidth: 2 });
      ctx.beginPath();
      ctx.arc(across(chart, best.x), up(chart, best.y), 7, 0, 2 * Math.PI);
      ctx.stroke();
      ctx.restore();
    },
  };
}

export function lineChart(
  model: ChartModel,
  onPick: (row: Row) => void,
): ChartConfiguration<'line', { x: number | string; y: number }[]> {
  const { setup, lines, xs, best, ideal } = model;
  const { title, ...options } = common(model);
  const reach = lines
    .flatMap(({ points }) => points.flatMap(({ mean, spread }) => [mean - spread, mean + spread]))
    .concat(best?.y ?? [], ideal && !setup.logY ? 0 : [])
    .filter((value) => !setup.logY || value > 0);
  const isSampled =
    setup.x.role === 'parameter' || setup.x.role === 'run'
      ? xs.length <= TICKS_AT_VALUES && !(setup.isScatter && xs.some((x) => !Number.isInteger(Number(x))))
      : setup.x.name === 'bytes' && setup.logX;
  const pointAt = (line: number, index: number): ChartPoint | undefined => lines[line]?.points[index];
  return {
    type: 'line',
    plugins: [background, marks(model)],
    data: {
      datasets: [
        ...lines.map(({ label, points }, index) => ({
          // The spaces keep the legend from cutting off the last digit.
          label: setup.series.length > 0 ? `${label || '""'}  ` : ideal ? 'measured  ' : '',
          data: points.map(({ x, mean }) => ({ x: setup.x.numeric ? Number(x) : x, y: mean })),
          borderColor: COLOURS[index % COLOURS.length],
          backgroundColor: COLOURS[index % COLOURS.length],
          pointStyle: SHAPES[(index + Math.floor(index / COLOURS.length)) % SHAPES.length],
          pointRadius: points.length <= DOTS_UP_TO || setup.isScatter ? 3.5 : 0,
          borderWidth: 1.75,
          // Nothing lies between two words.
          showLine: setup.x.numeric && !setup.isScatter,
          clip: 8,
        })),
        ...(ideal ? [{ ...IDEAL, data: ideal, borderColor: themeToken('--text-soft') }] : []),
      ],
    },
    options: {
      ...options,
      interaction: { mode: 'nearest', intersect: false },
      onClick: (event, _nearest, chart) => {
        const [hit] = event.native
          ? chart.getElementsAtEventForMode(event.native, 'point', { intersect: true }, false)
          : [];
        const point = hit && pointAt(hit.datasetIndex, hit.index);
        if (point) onPick(point.row);
      },
      scales: {
        x: setup.x.numeric
          ? numberAxis(setup.x, setup.logX, isSampled ? xs : undefined)
          : {
              ...axis(setup.x.name),
              type: 'category',
              labels: xs,
              offset: true,
              ticks: { ...axis('').ticks, maxRotation: 45 },
            },
        y: {
          ...numberAxis(setup.y, setup.logY),
          suggestedMin: reach.reduce((least, value) => Math.min(least, value), Infinity),
          suggestedMax: reach.reduce((most, value) => Math.max(most, value), -Infinity),
        },
      },
      plugins: {
        title,
        legend: {
          display: (setup.series.length > 0 || ideal !== undefined) && lines.length <= LEGEND_UP_TO,
          position: 'right',
          align: 'start',
          title: {
            display: setup.series.length === 1,
            text: setup.series[0]?.name,
            color: themeToken('--text-soft'),
            font: font(12),
          },
          labels: { usePointStyle: true, boxWidth: 8, boxHeight: 8, color: themeToken('--text'), font: font(12) },
        },
        tooltip: {
          callbacks: {
            title: ([item]) => `${setup.x.name}=${(item && pointAt(item.datasetIndex, item.dataIndex)?.x) ?? ''}`,
            label: ({ datasetIndex, dataIndex, dataset }) => {
              const point = pointAt(datasetIndex, dataIndex);
              return [dataset.label, point && describePoint(point, setup.y)].filter(Boolean).join(': ');
            },
          },
        },
      },
    },
  };
}
