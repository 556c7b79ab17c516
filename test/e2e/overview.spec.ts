import { writeFileSync } from 'node:fs';
import { AWAIT_GO } from '../support/workloads';
import { audit } from './audit';
import { expect, test } from './fixtures';
import { noteNotifications } from './notifications';

test('the overview shows a sweep and its failure, and its end is one notification', async ({ deck, cli }) => {
  const { page } = deck;
  const shown = await noteNotifications(deck);
  await deck.button('Overview').click();
  await cli.json('resize', '-c', 'local', '3');
  writeFileSync(
    `${cli.home}/s.json`,
    JSON.stringify({ name: 'trio', script: `[ {index} != 1 ] && ${AWAIT_GO}`, repeats: 3 }),
  );
  const { runs } = await cli.json('sweep', 'submit', `${cli.home}/s.json`, '-c', 'local');
  const card = page.getByRole('region', { name: 'This computer' });
  await expect(card).toContainText(/2\s+running\s*0\s+waiting\s*1\s+failed/);
  await expect(card.getByTitle('1 failed, 2 running')).toBeVisible();
  if (!deck.host.app) await audit(page, 'overview');
  for (const { directory } of runs) writeFileSync(`${directory}/go`, '');
  await expect.poll(shown).toEqual(['The sweep trio has ended: 2 completed, 1 failed']);
  await card.getByRole('button', { name: /Failed/ }).click();
  await expect(page.getByRole('region', { name: 'What went wrong' })).toContainText('code 1');
});
