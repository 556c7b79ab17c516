import { audit } from './audit';
import { expect, test } from './fixtures';

test('menus, dialogs and selects work by keyboard, and give the focus back', async ({ deck }) => {
  const { page } = deck;
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  const look = (screen: string) => deck.host.app ?? audit(page, screen);
  await deck.go('This computer', 'Submit');
  await deck.button('Save').press('Enter');
  await expect(page.getByRole('menuitem', { name: 'As a template…' })).toBeFocused();
  await look('menu');
  await press('Enter');
  await expect(deck.field('Template name')).toBeFocused();
  await deck.field('Template name').fill('');
  await press('Enter');
  // In words, not as the path of a field.
  await expect(deck.dialog().getByRole('alert')).toHaveText('Give the template a name.');
  await press('Escape');
  await expect(deck.button('Save')).toBeFocused();

  await deck.button('New cluster').click();
  await page.getByText('More settings').click();
  await deck.field('Scheduler').press('Enter');
  await expect(page.getByRole('option', { selected: true })).toHaveText('Detect it');
  await look('select');
  // The first Escape closes only the list.
  await press('Escape');
  await expect(page.getByRole('listbox')).toBeHidden();
  await press('Enter');
  await expect(page.getByRole('listbox')).toBeVisible();
  await press('s', 'Enter');
  await expect(deck.field('Scheduler')).toHaveText('Slurm');
  await expect(deck.field('Scheduler')).toBeFocused();
  await page.mouse.click(5, 5);
  await expect(deck.dialog('Add a cluster')).toBeVisible();
  await press('Escape');
  await expect(deck.button('New cluster')).toBeFocused();
});
