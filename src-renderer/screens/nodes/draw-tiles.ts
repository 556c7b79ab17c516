import type { ClusterNode } from '$contract/nodes';
import { themeToken } from '../../ui/theme-token';
import { CARD, type Tile, type TileGrid } from './map-layout';
import { CONDITION_LOOKS, describeState, fullness, gaugesOf, type Mark, type Measure } from './node-looks';

export interface Drawing {
  measure: Measure;
  /** The word for a node's CPUs. */
  unit: string;
  isFaded: (node: ClusterNode) => boolean;
}

/** How strongly a tile's ground takes its colour. */
const WASH = 0.3;
const FADED = 0.35;

/** Draws at the origin. It reads each of the theme's colours once. */
class Painter {
  private readonly tokens = new Map<string, string>();
  strength = 1;

  constructor(private readonly context: CanvasRenderingContext2D) {}

  private token(name: string): string {
    const value = this.tokens.get(name) ?? themeToken(`--${name}`);
    this.tokens.set(name, value);
    return value;
  }

  box(colour: string, alpha: number, [x, y, width, height]: [number, number, number, number], radii?: number[]): void {
    const { context } = this;
    context.globalAlpha = alpha * this.strength;
    context.fillStyle = this.token(colour);
    // Thousands of plain rectangles cost far less than as many paths.
    if (!radii) return context.fillRect(x, y, width, height);
    context.beginPath();
    context.roundRect(x, y, width, height, radii);
    context.fill();
  }

  mark(mark: Mark, colour: string, x: number, y: number, reach: number): void {
    const { context } = this;
    const line = (dx: number, dy: number): void => {
      context.moveTo(x - dx, y - dy);
      context.lineTo(x + dx, y + dy);
    };
    context.globalAlpha = this.strength;
    context.strokeStyle = this.token(colour);
    context.lineWidth = reach > 4 ? 2 : 1.5;
    context.lineCap = 'round';
    context.beginPath();
    if (mark === 'dot' || mark === 'ring') context.arc(x, y, mark === 'dot' ? 0.8 : reach, 0, 2 * Math.PI);
    else line(reach, mark === 'bar' ? 0 : -reach);
    if (mark === 'cross') line(reach, reach);
    context.stroke();
  }

  /** Cuts the text to fit, and gives its width. */
  text(
    text: string,
    colour: string,
    font: string,
    [x, y]: [number, number],
    maxWidth: number,
    align: CanvasTextAlign,
  ): number {
    const { context } = this;
    Object.assign(context, { font: `${font} ${this.token('font')}`, textAlign: align, textBaseline: 'middle' });
    [context.globalAlpha, context.fillStyle] = [1, this.token(colour)];
    let shown = text.slice(0, 60);
    while (shown.length > 2 && context.measureText(shown).width > maxWidth) shown = `${shown.slice(0, -2)}…`;
    context.fillText(shown, x, y);
    return context.measureText(shown).width;
  }
}

/** What a small tile shows. */
export interface Swatch {
  condition: ClusterNode['condition'];
  share: number | null;
}

function drawSquare(painter: Painter, size: number, { condition, share }: Swatch): void {
  const { tone, mark } = CONDITION_LOOKS[condition];
  const radii = size > 16 ? [size / 8] : undefined;
  const takesJobs = tone === 'good';
  painter.box(
    takesJobs && share === null ? 'border' : `fill-${tone}`,
    share === null ? 0.6 : WASH,
    [0, 0, size, size],
    radii,
  );
  if (share) {
    // A node with a little left must not look full, nor one with a little taken empty.
    const height = share < 1 ? Math.min(size - 2, Math.max(2, Math.round(share * size))) : size;
    const corners = radii && share < 1 ? [0, 0, size / 8, size / 8] : radii;
    painter.box(
      takesJobs ? 'fill-running' : `fill-${tone}`,
      takesJobs ? 1 : WASH,
      [0, size - height, size, height],
      corners,
    );
  }
  if (mark) painter.mark(mark, tone, size / 2, size / 2, size / 5);
}

function drawCard(painter: Painter, { width, height }: Tile, node: ClusterNode, unit: string): void {
  const { tone, mark } = CONDITION_LOOKS[node.condition];
  const [left, right, middle] = [CARD.padding, width - CARD.padding, CARD.head / 2 + 1];
  painter.box(node.available ? 'border-strong' : `fill-${tone}`, 0.7, [0, 0, width, height], [8]);
  const strength = painter.strength;
  painter.strength = 1;
  painter.box('surface-raised', 1, [1, 1, width - 2, height - 2], [7]);
  if (!node.available) painter.box(`fill-${tone}`, 0.1, [1, 1, width - 2, height - 2], [7]);
  painter.strength = strength;
  const named = painter.text(node.name, strength < 1 ? 'text-soft' : 'text', '620 13px', [left, middle], 140, 'left');
  const [state, colour] = [describeState(node), node.available ? 'text-soft' : tone];
  const stated = painter.text(state, colour, '12px', [right, middle], right - left - named - 26, 'right');
  if (mark) painter.mark(mark, tone, right - stated - 10, middle, 3.5);
  const [barAt, barWidth] = [left + 72, 64];
  for (const [line, { label, share, text }] of gaugesOf(node, unit).slice(0, CARD.mostLines).entries()) {
    const y = CARD.head + CARD.line * line + 8;
    painter.text(label, 'text-soft', '12px', [left, y], 68, 'left');
    painter.box(node.available ? 'fill-good' : 'fill-quiet', WASH, [barAt, y - 4, barWidth, 7], [3.5]);
    if (share > 0) painter.box('fill-running', 1, [barAt, y - 4, Math.max(4, share * barWidth), 7], [3.5]);
    const words = node.available ? text : text.replace(/ \w+$/, '');
    painter.text(words, node.available && share < 1 ? 'text' : 'text-soft', '12px', [right, y], 88, 'right');
  }
}

function clear(
  canvas: HTMLCanvasElement,
  width: number,
  height: number,
  scale: number,
): CanvasRenderingContext2D | null {
  [canvas.width, canvas.height] = [Math.round(width * scale), Math.round(height * scale)];
  const context = canvas.getContext('2d');
  context?.scale(scale, scale);
  return context;
}

/** `scale` is device pixels per pixel. */
export function drawTiles(
  canvas: HTMLCanvasElement,
  grid: TileGrid,
  nodes: ClusterNode[],
  scale: number,
  how: Drawing,
): void {
  const context = clear(canvas, grid.width, grid.height, scale);
  if (!context) return;
  const painter = new Painter(context);
  for (const [index, node] of nodes.entries()) {
    const { x, y } = grid.cornerOf(index);
    context.setTransform(scale, 0, 0, scale, x * scale, y * scale);
    painter.strength = how.isFaded(node) ? FADED : 1;
    if (grid.tile.isCard) drawCard(painter, grid.tile, node, how.unit);
    else drawSquare(painter, grid.tile.width, { condition: node.condition, share: fullness(node, how.measure) });
  }
}

/** One tile for the legend, by the same brush. */
export function drawSwatch(
  canvas: HTMLCanvasElement,
  size: number,
  scale: number,
  swatch: Swatch,
  isFaded: boolean,
): void {
  const context = clear(canvas, size, size, scale);
  if (context) drawSquare(Object.assign(new Painter(context), { strength: isFaded ? FADED : 1 }), size, swatch);
}
