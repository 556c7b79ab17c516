// Turns what is drawn on a canvas into SVG. The canvas itself keeps the colours, the font and the transform.
import { Chart, LineElement } from 'chart.js';

type Pen = CanvasRenderingContext2D;
const ANCHORS: Record<string, string> = { center: 'middle', right: 'end', end: 'end' };
const round = (number: number): number => Math.round(number * 100) / 100;

function element(
  name: string,
  attributes: Record<string, string | number>,
  ...children: (Node | string)[]
): SVGElement {
  const made = document.createElementNS('http://www.w3.org/2000/svg', name);
  for (const [key, value] of Object.entries(attributes)) made.setAttribute(key, String(value));
  made.append(...children);
  return made;
}

/** A transparent colour in two attributes, which every program reads. */
function paint(key: 'fill' | 'stroke', pen: Pen): Record<string, string | number> {
  const colour = pen[`${key}Style`] as string;
  const [, parts, alpha = 1] = /^rgba\((.*), (.*)\)$/.exec(colour) ?? [];
  const opacity = Number(alpha) * pen.globalAlpha;
  return { [key]: parts ? `rgb(${parts})` : colour, ...(opacity < 1 && { [`${key}-opacity`]: round(opacity) }) };
}

/** Draws a chart's lines point by point, where it would hand the canvas a path that cannot be read. */
function redraw(chart: Chart): void {
  const lines = chart
    .getSortedVisibleDatasetMetas()
    .flatMap(({ dataset }) => (dataset instanceof LineElement ? dataset : []));
  const options = lines.map((line) => line.options);
  for (const line of lines) Object.assign(line, { options: { ...line.options, segment: {} } });
  chart.draw();
  lines.forEach((line, index) => Object.assign(line, { options: options[index] }));
}

function record(pen: Pen, draw: () => void, defs: SVGElement): SVGElement {
  const whole = element('g', {});
  const scale = pen.getTransform().a;
  const groups: SVGElement[] = [];
  let [group, path] = [whole, ''];
  const at = (x: number, y: number): string => {
    const point = pen.getTransform().transformPoint({ x, y });
    return `${round(point.x / scale)} ${round(point.y / scale)}`;
  };
  const box = (x: number, y: number, width: number, height: number): string =>
    `M${at(x, y)}L${at(x + width, y)}L${at(x + width, y + height)}L${at(x, y + height)}Z`;
  const lineTo = (x: number, y: number): string => (path += `${path ? 'L' : 'M'}${at(x, y)}`);
  const ellipse = (x: number, y: number, wide: number, high: number, _turn: number, from: number, to: number): void => {
    const [start, middle, end] = [from, (from + to) / 2, to].map(
      (angle) => [x + wide * Math.cos(angle), y + high * Math.sin(angle)] as const,
    );
    if (start) lineTo(...start);
    for (const point of [middle, end]) if (point) path += `A${wide} ${high} 0 0 ${Number(to > from)} ${at(...point)}`;
  };
  const listeners = {
    save: () => groups.push(group),
    restore: () => (group = groups.pop() ?? whole),
    beginPath: () => (path = ''),
    closePath: () => path && (path += 'Z'),
    moveTo: (x: number, y: number) => (path += `M${at(x, y)}`),
    lineTo,
    rect: (x: number, y: number, width: number, height: number) => (path += box(x, y, width, height)),
    ellipse,
    arc: (x: number, y: number, radius: number, from: number, to: number) => ellipse(x, y, radius, radius, 0, from, to),
    fill: () => path && group.append(element('path', { d: path, ...paint('fill', pen) })),
    fillRect: (x: number, y: number, width: number, height: number) =>
      group.append(element('path', { d: box(x, y, width, height), ...paint('fill', pen) })),
    stroke() {
      const dashes = pen.getLineDash().join(' ');
      const style = {
        'stroke-width': pen.lineWidth,
        'stroke-linejoin': pen.lineJoin,
        ...(dashes && { 'stroke-dasharray': dashes }),
      };
      if (path) group.append(element('path', { d: path, fill: 'none', ...paint('stroke', pen), ...style }));
    },
    clip() {
      const id = `clip${defs.childElementCount}`;
      defs.append(element('clipPath', { id }, element('path', { d: path })));
      group = group.appendChild(element('g', { 'clip-path': `url(#${id})` }));
    },
    fillText(text: string, x: number, y: number) {
      // Programs differ on every baseline but the alphabetic one.
      const [baseline, ascent] = [pen.textBaseline, pen.measureText('x').actualBoundingBoxAscent];
      pen.textBaseline = 'alphabetic';
      const drop = pen.measureText('x').actualBoundingBoxAscent - ascent;
      pen.textBaseline = baseline;
      const { a, b } = pen.getTransform();
      const [, weight = '400', size = '12'] = /(?:(\d00|\d\d0|bold) )?([\d.]+)px/.exec(pen.font) ?? [];
      const attributes = {
        transform: `translate(${at(x, y + drop)}) rotate(${round((Math.atan2(b, a) * 180) / Math.PI)})`,
        'font-size': size,
        'font-weight': Number(weight) < 550 ? 'normal' : 'bold',
        'text-anchor': ANCHORS[pen.textAlign] ?? 'start',
      };
      group.append(element('text', { ...attributes, ...paint('fill', pen) }, text));
    },
    drawImage(canvas: HTMLCanvasElement, x: number, y: number) {
      const chart = Chart.getChart(canvas);
      if (chart)
        group.append(
          element(
            'g',
            { transform: `translate(${at(x, y)})` },
            record(chart.ctx, () => redraw(chart), defs),
          ),
        );
    },
  };
  for (const [name, listen] of Object.entries<(...given: never[]) => unknown>(listeners)) {
    const own = Reflect.get(pen, name) as (...given: never[]) => void;
    Reflect.set(pen, name, (...given: never[]) => {
      listen(...given);
      own.apply(pen, given);
    });
  }
  try {
    draw();
  } finally {
    for (const name of Object.keys(listeners)) Reflect.deleteProperty(pen, name);
  }
  return whole;
}

/** What `draw` puts on this canvas. By default that is its chart. */
export function svgOf(canvas: HTMLCanvasElement, draw?: () => void): SVGElement {
  const [chart, pen, defs] = [Chart.getChart(canvas), canvas.getContext('2d'), element('defs', {})];
  const scale = pen?.getTransform().a ?? 1;
  const drawn = pen ? [record(pen, draw ?? (() => chart && redraw(chart)), defs)] : [];
  return element('svg', { width: canvas.width / scale, height: canvas.height / scale }, defs, ...drawn);
}
