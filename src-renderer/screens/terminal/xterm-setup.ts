import { FitAddon } from '@xterm/addon-fit';
import { SearchAddon } from '@xterm/addon-search';
import { Terminal, type ITheme } from '@xterm/xterm';
import '@xterm/xterm/css/xterm.css';
import { styleNonce } from '../../ui/style-nonce';
import { themeToken } from '../../ui/theme-token';

const FONT_SIZE = 12.5;

// xterm.js makes style sheets and style attributes, which the CSP stops, and parts of it ignore its documentOverride.
// So these elements get them in ways that the CSP admits.
const createElement = document.createElement.bind(document);
document.createElement = (tag: string, options?: ElementCreationOptions): HTMLElement => {
  const element = createElement(tag, options);
  if (tag === 'style') element.nonce = styleNonce();
  if (tag === 'span')
    element.setAttribute = (name, value) => {
      if (name === 'style') element.style.cssText = value;
      else Element.prototype.setAttribute.call(element, name, value);
    };
  return element;
};

export const currentTheme = (): ITheme => ({
  background: themeToken('--surface-sunken'),
  foreground: themeToken('--text'),
  cursor: themeToken('--text'),
  cursorAccent: themeToken('--surface-sunken'),
  selectionBackground: `${themeToken('--fill-running')}66`,
  red: themeToken('--bad'),
  green: themeToken('--good'),
  yellow: themeToken('--waiting'),
  blue: themeToken('--running'),
  magenta: themeToken('--odd'),
});

export async function createTerminal() {
  const fontFamily = themeToken('--font-code');
  // It measures a cell once.
  await document.fonts.load(`${FONT_SIZE}px ${fontFamily}`);
  const xterm = new Terminal({
    fontFamily,
    fontSize: FONT_SIZE,
    lineHeight: 1.15,
    scrollback: 10_000,
    minimumContrastRatio: 4.5,
    macOptionClickForcesSelection: true,
    theme: currentTheme(),
    // What a program prints opens nothing.
    linkHandler: { activate: () => undefined },
  });
  const [fit, search] = [new FitAddon(), new SearchAddon()];
  xterm.loadAddon(fit);
  xterm.loadAddon(search);
  return { xterm, fit, search };
}
