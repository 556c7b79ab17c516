import { readFileSync, statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { profileSettingsSchema } from '../../../src-main/contract/clusters';
import { ProfileStore } from '../../../src-main/features/clusters/profile-store';
import { openApp, problemOf, scratch, writeIn } from '../../support/fixtures';

const settings = (name: string) => profileSettingsSchema.parse({ name, ssh: { host: 'example' } });

test('writers that do not know of each other lose nothing', async () => {
  const home = scratch();
  const names = Array.from({ length: 12 }, (_, index) => `c${index}`);
  await Promise.all(names.map((name) => new ProfileStore(home).save(settings(name))));
  expect((await new ProfileStore(home).list()).map(({ name }) => name).sort()).toEqual([...names, 'local'].sort());
  expect(JSON.parse(readFileSync(`${home}/profiles.json`, 'utf8')).version).toBe(1);
  expect(statSync(`${home}/profiles.json`).mode & 0o777).toBe(0o600);
});

test('a profile keeps its id through a new name, and names stay unique', async () => {
  const store = new ProfileStore(scratch());
  const { id } = await store.save(settings('Jean Zay'));
  await store.save(settings('idris'), id);
  expect(await store.save(settings('Jean Zay'))).toMatchObject({ id: 'jean-zay-2' });
  expect(await store.list()).toMatchObject([{ id: 'local' }, { id: 'jean-zay', name: 'idris' }, { name: 'Jean Zay' }]);
  for (const name of ['IDRIS', 'local'])
    expect(await problemOf(store.save(settings(name)))).toMatchObject({ field: 'name' });
});

test.each([
  ['cut short', '{"version": 1, "profiles": [{"id"', /is damaged/],
  ['empty', '', /is damaged/],
  [
    'of the wrong shape',
    '{"version": 1, "profiles": [{"id": "a", "name": "a", "ssh": {"host": 5}}]}',
    /damaged: The host of profile 1/,
  ],
  ['from a later release', '{"version": 99, "clusters": {}}', /newer Jobdeck \(format 99\)/],
])('a profiles file that is %s is reported and left untouched', async (_, content, message) => {
  const home = scratch();
  const path = writeIn(home, 'profiles.json', content);
  const { api } = await openApp({ home });
  expect(await api.listClusters({})).toMatchObject({
    clusters: [{ id: 'local' }],
    problem: { message: expect.stringMatching(message) },
  });
  expect((await problemOf(api.saveCluster({ settings: settings('new') }))).message).toContain(path);
  expect(readFileSync(path, 'utf8')).toBe(content);

  expect(readFileSync(await api.setProfilesAside({}), 'utf8')).toBe(content);
  await api.saveCluster({ settings: settings('new') });
  expect(await api.listClusters({})).toMatchObject({ clusters: [{}, { name: 'new' }], problem: null });
});

test('one damaged sweep is reported, and hides nothing else', async () => {
  const home = scratch();
  writeIn(home, 'sweeps/broken-abc123.json', '{');
  const { api } = await openApp({ home });
  const { id } = await api.submitSweep({ cluster: 'local', definition: { name: 'fine', script: 'true' } });
  expect(await api.listSweeps({})).toMatchObject({
    sweeps: [{ id }],
    problems: [{ message: expect.stringContaining('broken-abc123.json') }],
  });
});
