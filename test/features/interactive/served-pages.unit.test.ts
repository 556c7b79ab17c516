import { expect, test } from 'vitest';
import { pagesIn } from '../../../src-main/features/interactive/served-pages';

test.for([
  ['TensorBoard 2.16 at http://localhost:6006/ (Press CTRL+C to quit)', [{ port: 6006, path: '/' }]],
  ['Uvicorn running on \x1b[1mhttp://0.0.0.0:8000\x1b[0m', [{ port: 8000, path: '/' }]],
  [
    'http://gpu01.hpc.example:8888/lab?token=ab\n or http://127.0.0.1:8888/lab?token=cd',
    [{ port: 8888, path: '/lab?token=cd' }],
  ],
  ['See (http://[::1]:8265/#/overview).', [{ port: 8265, path: '/#/overview' }]],
  ['Using the proxy http://cache.example:3128/, https://wandb.ai/x and http://localhost:99999/', []],
] as const)("the job's own pages in %j", ([text, pages]) => {
  expect(pagesIn(text, ['gpu01', 'gpu02'])).toEqual(pages);
});
