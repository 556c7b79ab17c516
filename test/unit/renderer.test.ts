import { expect, test } from 'vitest';
import { makeJob } from '../../src-main/contract/jobs';
import { foldedRows, jobsOf, visibleRows } from '../../src-renderer/screens/jobs/job-rows';
import { splitValues } from '../../src-renderer/screens/submit/draft';

const jobs = [
  makeJob({ id: '9', name: 'beta', state: 'running', elapsedSeconds: 3600, gpuModels: ['a100'] }),
  makeJob({ id: '10_10', name: 'alpha', state: 'failed', arrayId: '10', arrayIndex: '10', elapsedSeconds: 5 }),
  makeJob({ id: '10_2', name: 'alpha', state: 'running', arrayId: '10', arrayIndex: '2', elapsedSeconds: 599 }),
  makeJob({ id: '100', name: 'gamma', state: 'pending' }),
];
const ids = (key, descending, { group = 'all', filter = '', unfolded = [] } = {}) =>
  visibleRows(foldedRows(jobs, group, filter), { key, descending }, new Set(unfolded)).map(({ job }) => job.id);

test('rows sort by value, with blanks last and tasks under their array', () => {
  expect(ids('id', true, { unfolded: ['10'] })).toEqual(['100', '10', '10_2', '10_10', '9']);
  expect(ids('elapsed', false)).toEqual(['10', '9', '100']);
  expect(ids('elapsed', true)).toEqual(['9', '10', '100']);
});

test('a filter reaches into arrays, and an action then touches only what matches', () => {
  expect(ids('id', false, { filter: 'A100 beta' })).toEqual(['9']);
  expect(jobsOf(foldedRows(jobs, 'running', 'alpha')).map(({ id }) => id)).toEqual(['10_2']);
});

test('typed lists', () => {
  expect(splitValues(' 0.10, 1e-4 ,,a b,')).toEqual(['0.10', '1e-4', 'a b']);
  expect(splitValues('"", "1,2", " x ", "say ""hi""", 5"')).toEqual(['', '1,2', ' x ', 'say "hi"', '5"']);
});
