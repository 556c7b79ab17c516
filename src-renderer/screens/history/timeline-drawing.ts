import type { Tone } from '../../ui/states';
import { themeToken } from '../../ui/theme-token';
import { OUTCOMES, toneOf, type Layout, type PlacedBar } from './timeline-layout';

const LABELLED = { width: 44, height: 13 };

/** Draws the bars in the colours of the current theme. */
export function drawBars(canvas: HTMLCanvasElement, { bars, barHeight }: Layout, width: number, height: number): void {
  canvas.width = Math.round(width * devicePixelRatio);
  canvas.height = Math.round(height * devicePixelRatio);
  const context = canvas.getContext('2d');
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  // Of the bars at one position only the longest is drawn, so the work is bounded by the canvas and not by the jobs.
  const byTone = new Map<Tone, Map<number, PlacedBar>>(OUTCOMES.map(([tone]) => [tone, new Map()]));
  for (const bar of bars) {
    const [byPosition, position] = [byTone.get(toneOf(bar.attempt.state)), bar.y * 2 ** 14 + bar.x];
    if ((byPosition?.get(position)?.width ?? 0) < bar.width) byPosition?.set(position, bar);
  }
  context.font = `500 11px ${themeToken('--font')}`;
  context.textBaseline = 'middle';
  const [ink, paper] = [themeToken('--text'), themeToken('--surface')];
  for (const [tone, byPosition] of byTone) {
    const fill = themeToken(`--fill-${tone}`);
    for (const { x, y, width: length, job } of byPosition.values()) {
      const isLabelled = length >= LABELLED.width && barHeight >= LABELLED.height;
      context.fillStyle = isLabelled ? paper : fill;
      context.fillRect(x, y, length, barHeight);
      if (!isLabelled) continue;
      context.save();
      context.fillStyle = `${fill}55`;
      context.fillRect(x, y, length, barHeight);
      context.fillStyle = fill;
      context.fillRect(x, y, 3, barHeight);
      context.beginPath();
      context.rect(x, y, length - 4, barHeight);
      context.clip();
      context.fillStyle = ink;
      context.fillText(job.runName ?? job.name, x + 8, y + barHeight / 2 + 0.5);
      context.restore();
    }
  }
}
