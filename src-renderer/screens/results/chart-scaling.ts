import type { ChartChoices } from '$contract/preferences';
import type { ChartModel } from './chart-model';

export const SCALINGS = { 'speed-up': 'Speed-up', efficiency: 'Parallel efficiency', weak: 'Weak-scaling efficiency' };

const RATE = /bandwidth|throughput|flops|fps|per_s|(b|bytes)[_/]s(ec)?$|\/s$/i;

/** Whether the axis can be a number of processors. */
export const mayScale = ({ setup: { kind, x, isScatter }, xs }: ChartModel): boolean =>
  kind === 'lines' &&
  !isScatter &&
  x.numeric &&
  x.name !== 'bytes' &&
  x.role !== 'run' &&
  xs.length > 1 &&
  xs.every((text) => Number(text) > 0);

/** The choices, completed: the smallest size, each line against itself, and a time unless more is said to be better. */
export function scalingOf({ xs, lines, setup }: ChartModel, { baseline = '', baselineLine, isRate }: ChartChoices) {
  return {
    baseline: xs.includes(baseline) ? baseline : (xs[0] ?? ''),
    line: lines.length > 1 ? lines.find(({ label }) => label === baselineLine) : undefined,
    isRate: isRate ?? (setup.best ? setup.best === 'highest' : RATE.test(setup.y.name)),
  };
}

/** Holds each mean against that of the baseline, beside the ideal line. */
export function withScaling(model: ChartModel, choices: ChartChoices): ChartModel {
  const { scaling } = choices;
  if (!scaling || !mayScale(model)) return model;
  const { setup, xs } = model;
  const { baseline, line, isRate } = scalingOf(model, choices);
  const growth = (x: string): number => Number(x) / Number(baseline);
  // A rate grows with the work, where in weak scaling a time should stay.
  const idealAt = (x: string): number => (scaling === 'efficiency' || (scaling === 'weak' && isRate) ? growth(x) : 1);
  const lines = model.lines.flatMap(({ label, points }) => {
    const base = (line?.points ?? points).find(({ x }) => x === baseline)?.mean ?? 0;
    if (base <= 0) return [];
    const scaled = points.flatMap((point) => {
      const mean = (isRate ? point.mean / base : base / point.mean) / idealAt(point.x);
      return point.mean > 0 ? { ...point, mean, spread: (mean * point.spread) / point.mean } : [];
    });
    return { label, points: scaled };
  });
  const name = SCALINGS[scaling];
  const against = `${setup.x.name}=${baseline}${line ? ` of ${line.label}` : ''}`;
  return {
    ...model,
    setup: {
      ...setup,
      y: { name, role: 'value', numeric: true, index: setup.y.index },
      logY: choices.logY ?? (scaling === 'speed-up' && setup.logX),
    },
    title: `${name} in ${model.title}, relative to ${against}`,
    lines,
    ideal: xs.map((x) => ({ x: Number(x), y: scaling === 'speed-up' ? growth(x) : 1 })),
    best: null,
    notes: [
      ...model.notes,
      `The baseline is taken as exact, and ${setup.y.name} as ${isRate ? 'a rate' : 'a time'}.`,
      ...(lines.length < model.lines.length ? [`Lines without a value at ${against} are left out.`] : []),
    ],
  };
}
