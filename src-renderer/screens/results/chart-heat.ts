import type { Chart, ChartConfiguration, Plugin } from 'chart.js';
import { themeToken } from '../../ui/theme-token';
import type { Row, Variable } from './chart-choices';
import { formatValue, type ChartModel } from './chart-model';
import { rampColour } from './colours';
import { axis, background, common, describePoint } from './chart-style';

export function heatMap(
  model: ChartModel,
  onPick: (row: Row) => void,
): ChartConfiguration<'matrix', { x: string; y: string }[]> {
  const { setup, lines, xs, best } = model;
  const { title, ...options } = common(model);
  const cells = lines.flatMap(({ label, points }) => points.map((point) => ({ ...point, y: label })));
  const scaled = (value: number): number => (setup.logY ? Math.log(Math.max(value, Number.MIN_VALUE)) : value);
  const means = cells
    .map(({ mean }) => mean)
    .filter((mean) => !setup.logY || mean > 0)
    .sort((a, b) => a - b);
  const [least = 0, most = 0] = [means[0], means.at(-1)];
  const shareAt = (index: number): number =>
    (scaled(cells[index]?.mean ?? 0) - scaled(least)) / (scaled(most) - scaled(least) || 1);
  const isBest = (index: number): boolean => cells[index]?.x === best?.x && cells[index]?.y === best?.line;
  const figures: Plugin<'matrix'> = {
    id: 'figures',
    afterDatasetsDraw(chart) {
      const { ctx } = chart;
      ctx.save();
      Object.assign(ctx, { font: `12px ${themeToken('--font')}`, textAlign: 'center', textBaseline: 'middle' });
      chart.getDatasetMeta(0).data.forEach((element, index) => {
        const {
          x = 0,
          y = 0,
          width = 0,
          height = 0,
        } = element.getProps(['x', 'y', 'width', 'height']) as Partial<Record<string, number>>;
        const text = `${isBest(index) ? '★ ' : ''}${formatValue(setup.y, cells[index]?.mean ?? 0)}`;
        const fitting = ctx.measureText(text).width < width - 4 && height > 13 ? text : isBest(index) ? '★' : '';
        ctx.fillStyle = shareAt(index) > 0.6 ? '#111' : '#fff';
        ctx.fillText(fitting, x + width / 2, y + height / 2);
      });
      ctx.restore();
    },
  };
  const categories = (variable: Variable | undefined, labels: string[]) => {
    const base = axis(variable?.name ?? '');
    const callback = (index: string | number) =>
      variable?.name === 'bytes' ? formatValue(variable, Number(labels[Number(index)])) : labels[Number(index)] || '""';
    return {
      ...base,
      type: 'category' as const,
      labels,
      offset: true,
      grid: { display: false },
      ticks: { ...base.ticks, callback, autoSkip: labels.length > 30, maxRotation: 60 },
    };
  };
  const area = (chart: Chart): Partial<Chart['chartArea']> => ({ ...chart.chartArea });
  return {
    type: 'matrix',
    plugins: [background, figures],
    data: {
      datasets: [
        {
          data: cells,
          backgroundColor: ({ dataIndex }) => rampColour(shareAt(dataIndex)),
          width: ({ chart }) => (area(chart).width ?? 0) / xs.length - 1,
          height: ({ chart }) => (area(chart).height ?? 0) / lines.length - 1,
        },
      ],
    },
    options: {
      ...options,
      onClick: (_event, [hit]) => hit && onPick(cells[hit.index]?.row ?? []),
      scales: {
        x: categories(setup.x, xs),
        y: categories(
          setup.series[0],
          lines.map(({ label }) => label),
        ),
      },
      plugins: {
        title: {
          ...title,
          text: `${title.text}: from ${formatValue(setup.y, least)} (dark) to ${formatValue(setup.y, most)} (light)`,
        },
        legend: { display: false },
        tooltip: {
          displayColors: false,
          callbacks: {
            title: (items) =>
              items.map(
                ({ dataIndex }) =>
                  `${setup.x.name}=${cells[dataIndex]?.x ?? ''} ${setup.series[0]?.name ?? ''}=${cells[dataIndex]?.y ?? ''}`,
              ),
            label: ({ dataIndex }) => cells.slice(dataIndex, dataIndex + 1).map((cell) => describePoint(cell, setup.y)),
          },
        },
      },
    },
  };
}
