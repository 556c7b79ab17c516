import { expect, type ElectronApplication, type Locator, type Page } from '@playwright/test';

export interface Host {
  /** These three are Electron's. Flags and variables count from the next start. */
  app?: ElectronApplication;
  flags?: string[];
  env?: Record<string, string>;
  open(): Promise<Page>;
  close(page: Page): Promise<void>;
}

/** The app as a user meets it. Everything is found by role and label. */
export class Deck {
  page!: Page;
  readonly pageErrors: string[] = [];

  constructor(readonly host: Host) {}

  async open() {
    this.page = await this.host.open();
    this.page.setDefaultTimeout(60_000);
    this.page.on('pageerror', (error) => this.pageErrors.push(error.message));
    this.page.on('console', (message) => {
      // Typing over coloured text makes Chromium itself try an inline style, which the CSP rightly stops.
      const isFromTyping = /inline style/.test(message.text()) && !message.location().url.endsWith('.js');
      if (message.type() === 'error' && !isFromTyping) this.pageErrors.push(message.text());
    });
    await expect(this.page.getByRole('navigation', { name: 'Clusters' })).toBeVisible();
  }

  close() {
    // A page that is closing fails to load whatever it had just asked for.
    this.page.removeAllListeners('pageerror').removeAllListeners('console');
    return this.host.close(this.page);
  }

  async restart() {
    await this.close();
    await this.open();
  }

  button(name: string | RegExp) {
    return this.page.getByRole('button', { name, exact: true });
  }

  field(label: string) {
    return this.page.getByLabel(label, { exact: true });
  }

  dialog(title?: string | RegExp) {
    return this.page.getByRole('dialog', { name: title });
  }

  async go(cluster: string, screen: string) {
    const sidebar = this.page.getByRole('navigation', { name: 'Clusters' });
    await sidebar.getByRole('button', { name: cluster, exact: true }).click();
    await sidebar.getByRole('button', { name: screen, exact: true }).click();
    await expect(this.page.getByRole('heading', { name: screen, level: 1 })).toBeVisible();
  }

  async choose(menu: string, item: string | RegExp) {
    await this.button(menu).click();
    await this.page.getByRole('menuitem', { name: item }).click();
  }

  /** Picks an option of a select, by its text or its value. */
  async select(field: string | Locator, option: string) {
    await (typeof field === 'string' ? this.field(field) : field).click();
    const list = this.page.getByRole('listbox');
    await list
      .getByRole('option', { name: option, exact: true })
      .or(list.locator(`[data-value="${option}"]`))
      .click();
    await expect(list).toBeHidden();
  }

  view(name: 'Grid' | 'Runs' | 'Results' | 'Efficiency' | 'Submissions') {
    return this.page.getByRole('group', { name: 'View' }).getByRole('button', { name }).click();
  }

  /** Fills in the form for a new cluster, picking the host from an SSH config. */
  async describeCluster(name: string, configFile: string, alias: string) {
    await this.button('New cluster').click();
    await this.page.getByText('More settings').click();
    await this.field('SSH config file').fill(configFile);
    await this.button(alias).click();
    await this.field('Name').fill(name);
  }

  /** The outcome of each check, in order. */
  checks() {
    return this.page
      .getByRole('list', { name: 'Checks' })
      .getByRole('img')
      .evaluateAll((icons) => icons.map((icon) => icon.ariaLabel));
  }

  script() {
    return this.page.getByRole('textbox', { name: 'Script', exact: true });
  }

  preview() {
    return this.page.getByRole('complementary', { name: 'Preview' });
  }

  async addParameter(name: string, values: string | { from: string; to: string; step?: string; factor?: string }) {
    await this.button('Add a parameter').click();
    const row = this.page.getByRole('group', { name: /^Parameter \d/ }).last();
    await row.getByLabel('Parameter name').fill(name);
    if (typeof values === 'string') return row.getByLabel('Values').fill(values);
    await this.select(row.getByLabel('Kind'), values.factor ? 'Geometric' : 'Range');
    await row.getByLabel('From').fill(values.from);
    await row.getByLabel('To', { exact: true }).fill(values.to);
    await row.getByLabel(values.factor ? 'Factor' : 'Step').fill(values.factor ?? values.step ?? '');
  }

  grid(name: string) {
    return this.page.getByRole('grid', { name });
  }

  rows(name: string, hasText?: string | RegExp) {
    return this.grid(name).getByRole('rowgroup').getByRole('row').filter({ hasText });
  }

  /** Presses a button that asks for paths on this computer, and gives it this folder, or these files in it. */
  async pickLocal(control: string | Locator, folder: string, names: string[] = []) {
    const button = typeof control === 'string' ? this.button(control) : control;
    if (this.host.app) {
      // No test can click in the system's own dialog, so its answer is given for it.
      const filePaths = names.length > 0 ? names.map((name) => `${folder}/${name}`) : [folder];
      await this.host.app.evaluate((_, paths) => {
        process.mainModule.require('electron').dialog.showOpenDialog = async () => ({
          canceled: false,
          filePaths: paths,
        });
      }, filePaths);
      return button.click();
    }
    await button.click();
    const dialog = this.dialog(/this computer/);
    await expect(dialog.getByLabel('Path')).not.toHaveValue('');
    await dialog.getByLabel('Path').fill(folder);
    await dialog.getByLabel('Path').press('Enter');
    for (const name of names) await dialog.getByText(name, { exact: true }).click({ modifiers: ['Control'] });
    await dialog.getByRole('button', { name: /^Choose/ }).click();
  }

  /** The sweep's counts by state, such as "2 completed, 4 running". */
  progress() {
    return this.page.getByRole('region', { name: 'Progress' }).getByRole('img');
  }

  async tab(name: string) {
    await this.page.getByRole('tab', { name }).click();
    return this.page.getByRole('tabpanel');
  }

  /** The mean and the peak that a chart states, and how many of its pixels are in the colour of a curve. */
  async chart(title: string) {
    const figure = this.page.getByRole('figure', { name: title, exact: true });
    const [, mean, peak] = /mean ([\d.]+).*max ([\d.]+)/.exec(await figure.innerText())?.map(Number) ?? [];
    const curvePixels = await figure.locator('canvas').evaluate((canvas: HTMLCanvasElement) => {
      const { data } = canvas.getContext('2d')!.getImageData(0, 0, canvas.width, canvas.height);
      let count = 0;
      for (let at = 0; at < data.length; at += 4)
        if (data[at + 3] > 200 && data[at + 2] - data[at + 1] > 80) count += 1;
      return count;
    });
    return { mean, peak, curvePixels };
  }
}
