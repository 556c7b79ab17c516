import { METRICS } from '$contract/telemetry';
import { themeToken } from '../../ui/theme-token';
import { colourOf } from './line-style';
import { type Line, type Panel } from './lines';

const PICTURE = { scale: 2, margin: 16, line: 22, columns: 2 };

/** The charts as one picture, under a title and a key to their lines. */
export function chartsPicture(
  title: string,
  keys: Line[],
  charts: { panel: Panel; canvas: HTMLCanvasElement }[],
): { picture: HTMLCanvasElement; draw: () => void } | null {
  const { scale, margin, line } = PICTURE;
  const columns = Math.min(PICTURE.columns, charts.length);
  const { clientWidth: width = 0, clientHeight: height = 0 } = charts[0]?.canvas ?? {};
  const picture = document.createElement('canvas');
  const pen = picture.getContext('2d');
  if (!pen) return null;
  const write = (
    text: string,
    x: number,
    y: number,
    size: number,
    weight: number,
    colour: string,
    maxWidth?: number,
  ): number => {
    [pen.font, pen.fillStyle] = [`${weight} ${size}px ${themeToken('--font')}`, colour];
    pen.fillText(text, x, y, maxWidth);
    return x + pen.measureText(text).width + 12;
  };
  const fullWidth = columns * (width + margin) + margin;
  // Gives where the key ends, so that it is laid out once to size the picture and once for real.
  const writeKey = (): number => {
    let [x, y] = [margin, margin + 14 + line];
    for (const { keyLabel, colour } of keys) {
      if (x > fullWidth - 220) [x, y] = [margin, y + line];
      x = write(keyLabel, write('●', x, y, 12, 400, colourOf(colour)) - 7, y, 12, 400, themeToken('--text'));
    }
    return y + margin;
  };
  const top = writeKey();
  picture.width = scale * fullWidth;
  picture.height = scale * (top + Math.ceil(charts.length / columns) * (height + line + margin));
  pen.scale(scale, scale);
  const draw = (): void => {
    pen.fillStyle = themeToken('--surface');
    pen.fillRect(0, 0, picture.width / scale, picture.height / scale);
    write(title, margin, margin + 14, 15, 650, themeToken('--text'));
    writeKey();
    charts.forEach(({ panel, canvas }, index) => {
      const [x, y] = [
        margin + (index % columns) * (width + margin),
        top + Math.floor(index / columns) * (height + line + margin),
      ];
      const end = write(METRICS[panel.name].label, x, y + 14, 13, 620, themeToken('--text'));
      write(panel.figures, end, y + 14, 11, 400, themeToken('--text-soft'), x + width - end);
      pen.drawImage(canvas, x, y + line, width, height);
    });
  };
  return { picture, draw };
}
