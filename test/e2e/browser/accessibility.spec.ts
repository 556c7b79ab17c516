import { writeFileSync } from 'node:fs';
import { audit as auditPage, missedByTab } from '../audit';
import { expect, test } from '../fixtures';

test('axe finds no serious fault in either theme, and Tab reaches every control', async ({ deck, cli }) => {
  const audit = async (screen: string) => {
    await auditPage(deck.page, screen);
    expect(await missedByTab(deck.page), screen).toEqual([]);
  };
  await audit('welcome');
  await deck.button('Add a cluster').click();
  await audit('cluster form');
  await deck.page.keyboard.press('Escape');
  await expect(deck.button('Add a cluster')).toBeFocused();

  // Submitted from the command line while the window is open.
  const file = `${cli.home}/mixed.yaml`;
  writeFileSync(
    file,
    'name: mixed\nscript: echo hi; sleep 2; {then}\nparameters:\n  then: { values: ["true", exit 3, sleep 99], raw: true }\n',
  );
  await deck.go('This computer', 'Sweeps');
  await cli.json('sweep', 'submit', file, '-c', 'local');
  await expect(deck.rows('Sweeps').getByRole('img')).toHaveAccessibleName('1 completed, 1 failed, 1 running');
  await audit('sweeps');
  await deck.rows('Sweeps').click();
  for (const tab of ['Output', 'Usage', 'Script']) {
    await expect(await deck.tab(tab)).not.toContainText('Reading');
    await audit(`sweep, ${tab}`);
  }
  await deck.button('Cancel sweep').click();
  await audit('confirmation');
  await deck.dialog('Cancel 1 run on This computer?').getByRole('button', { name: 'Cancel 1 run' }).click();
  await expect(deck.progress()).toHaveAccessibleName('1 completed, 1 failed, 1 cancelled');

  await deck.go('This computer', 'Jobs');
  await deck.rows('Jobs').click();
  await deck.page.keyboard.press('ArrowDown');
  await expect(await deck.tab('Details')).toContainText('JobName');
  await audit('jobs');
  await deck.go('This computer', 'Submit');
  await deck.addParameter('n', '1, 2');
  await expect(deck.preview()).toContainText('never used');
  await audit('submit');
  await deck.go('This computer', 'Files');
  await expect(deck.field('Path')).not.toHaveValue('');
  await deck.field('Path').fill(cli.home);
  await deck.field('Path').press('Enter');
  await deck.rows('Files', 'mixed.yaml').click();
  await expect(deck.field('Text of the file')).toContainText('mixed');
  await audit('files');
  await deck.go('This computer', 'Activity');
  await deck.rows('Commands').first().click();
  await audit('activity');
});
