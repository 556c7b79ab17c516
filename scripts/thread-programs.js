import { build } from 'vite';

const SUFFIX = '?program';

/**
 * Imports a module and all that it imports as one text, for `new Worker(text, { eval: true })`. So a thread needs no file
 * of its own, which it could not load from the app's archive, and the tests run its source.
 * @type {import('vite').Plugin}
 */
export const threadPrograms = {
  name: 'thread-programs',
  enforce: 'pre',
  async load(id) {
    if (!id.endsWith(SUFFIX)) return null;
    const built = await build({
      configFile: false,
      logLevel: 'warn',
      build: {
        ssr: id.slice(0, -SUFFIX.length),
        target: 'node18',
        write: false,
        rolldownOptions: { output: { format: 'cjs' } },
      },
    });
    if (!('output' in built)) throw new Error(`${id} did not build into one file.`);
    return `export default ${JSON.stringify(built.output[0].code)};`;
  },
};
