// Saves a chart for a paper: as vectors, in the light theme, and in a PDF with its font.
import { saveFile } from './save-file';
import { themeToken } from './theme-token';

export type FigureFormat = 'svg' | 'pdf';

const TOKENS = ['--surface', '--border', '--border-strong', '--text', '--text-soft', '--bad', '--odd', '--fill-quiet'];
const POINTS_PER_PIXEL = 0.75;

/** By each colour of the current theme, that of the light one. The page is not drawn in between. */
function lightColours(): Map<string, string> {
  const { dataset } = document.documentElement;
  const [theme, current] = [dataset.theme, TOKENS.map(themeToken)];
  dataset.theme = 'light';
  const light = TOKENS.map(themeToken);
  dataset.theme = theme;
  return new Map(current.map((colour, index) => [colour, light[index] ?? colour]));
}

async function pdfOf(svg: SVGElement, width: number, height: number): Promise<Blob> {
  const [{ jsPDF }, { svg2pdf }, ...fonts] = await Promise.all([
    import('jspdf'),
    import('svg2pdf.js'),
    import('@expo-google-fonts/inter/400Regular/Inter_400Regular.ttf?inline'),
    import('@expo-google-fonts/inter/600SemiBold/Inter_600SemiBold.ttf?inline'),
  ]);
  const size = { width: width * POINTS_PER_PIXEL, height: height * POINTS_PER_PIXEL };
  const orientation = width > height ? 'landscape' : 'portrait';
  const pdf = new jsPDF({
    unit: 'pt',
    format: [size.width, size.height],
    orientation,
    compress: true,
    putOnlyUsedFonts: true,
  });
  for (const [index, style] of ['normal', 'bold'].entries()) {
    pdf.addFileToVFS(style, fonts[index]?.default.replace(/^.*,/, '') ?? '');
    pdf.addFont(style, 'Inter', style);
  }
  await svg2pdf(svg, pdf, size);
  return pdf.output('blob');
}

/** `drawn` needs a width and a height, and all its styles as attributes. */
export async function saveFigure(name: string, drawn: SVGElement, format: FigureFormat): Promise<void> {
  const svg = drawn.cloneNode(true) as SVGElement;
  const [width = 0, height = 0] = ['width', 'height'].map((side) => Number(svg.getAttribute(side)));
  const colours = lightColours();
  svg.setAttribute('viewBox', `0 0 ${width} ${height}`);
  svg.setAttribute('font-family', 'Inter, Helvetica, Arial, sans-serif');
  for (const part of svg.querySelectorAll('*'))
    for (const key of ['fill', 'stroke']) {
      const light = colours.get(part.getAttribute(key) ?? '');
      if (light) part.setAttribute(key, light);
    }
  // XML has no way to write these.
  for (const text of svg.querySelectorAll('text')) text.textContent = text.textContent.replace(/\p{Cc}/gu, ' ').trim();
  if (format === 'pdf') saveFile(`${name}.pdf`, await pdfOf(svg, width, height), 'application/pdf');
  else saveFile(`${name}.svg`, new XMLSerializer().serializeToString(svg), 'image/svg+xml');
}

export async function saveCanvas(
  name: string,
  format: FigureFormat,
  canvas: HTMLCanvasElement,
  draw?: () => void,
): Promise<void> {
  const { svgOf } = await import('./canvas-svg');
  await saveFigure(name, svgOf(canvas, draw), format);
}
