/** The value of a token such as `--text` in the current theme, for what is drawn on a canvas. */
export const themeToken = (name: string): string =>
  getComputedStyle(document.documentElement).getPropertyValue(name).trim();
