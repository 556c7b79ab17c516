import {
  CategoryScale,
  Chart,
  Legend,
  LinearScale,
  LineController,
  LineElement,
  LogarithmicScale,
  PointElement,
  Title,
  Tooltip,
} from 'chart.js';
import { MatrixController, MatrixElement } from 'chartjs-chart-matrix';
import type { Row } from './chart-choices';
import { heatMap } from './chart-heat';
import { lineChart } from './chart-lines';
import type { ChartModel } from './chart-model';
import { progressChart } from './chart-progress';
import type { Progress } from './leaderboard';

Chart.register(LineController, LineElement, PointElement, MatrixController, MatrixElement);
Chart.register(LinearScale, LogarithmicScale, CategoryScale, Legend, Title, Tooltip);

export type ResultDrawing = Pick<Chart, 'destroy' | 'update' | 'isDatasetVisible' | 'setDatasetVisibility'> & {
  data: { datasets: { label?: string }[] };
};

/** Draws the chart anew in the colours of the current theme. Lines that the user has hidden stay hidden. */
export function drawResults(canvas: HTMLCanvasElement, model: ChartModel, onPick: (row: Row) => void): ResultDrawing {
  const before = Chart.getChart(canvas);
  const hidden = before?.data.datasets.flatMap(({ label }, index) => (before.isDatasetVisible(index) ? [] : [label]));
  before?.destroy();
  if (model.setup.kind === 'heat') return new Chart(canvas, heatMap(model, onPick));
  const configuration = lineChart(model, onPick);
  for (const dataset of configuration.data.datasets) dataset.hidden = hidden?.includes(dataset.label);
  return new Chart(canvas, configuration);
}

export function drawProgress(
  canvas: HTMLCanvasElement,
  progress: Progress,
  onPick: (run: number) => void,
): Pick<Chart, 'destroy'> {
  Chart.getChart(canvas)?.destroy();
  return new Chart(canvas, progressChart(progress, onPick));
}
