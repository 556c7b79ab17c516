import js from '@eslint/js';
import svelte from 'eslint-plugin-svelte';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import ts from 'typescript-eslint';

/** Imports point down this list. The folders of one entry may use each other. */
const LAYERS = [
  ['hosts'],
  ['app', 'sweep-handlers', 'telemetry-handlers'],
  ['preemption'],
  ['inspect', 'results', 'dataset'],
  ['sweeps', 'telemetry'],
  ['planning'],
  ['files'],
  ['monitor', 'history', 'capacity'],
  ['clusters'],
  ['schedulers'],
  ['runner'],
  ['connection'],
  ['storage'],
  ['contract'],
];

const NO_ELECTRON = { regex: '^electron$', message: 'Only hosts/electron imports electron.' };
const NO_NODE = { regex: '^node:', message: 'This code also runs in the window, which has no Node.' };
const NO_ADAPTER = { regex: 'schedulers/[^/]+/', message: 'Ask the Scheduler interface, not one scheduler.' };

const restrict = (files, patterns) => ({ files, rules: { 'no-restricted-imports': ['error', { patterns }] } });

const layerRules = LAYERS.flatMap((folders, depth) => {
  const above = LAYERS.slice(0, depth).flat();
  const upward = { regex: `^(\\.\\./)+(${above.join('|')})(/|$)`, message: 'Imports point towards contract.' };
  const patterns = [NO_ELECTRON, NO_ADAPTER, ...(depth > 0 ? [upward] : [])];
  return folders.map((folder) =>
    restrict(
      [`src-main/${folder}/**`, `src-main/${folder}.ts`],
      folder === 'contract' ? [...patterns, NO_NODE] : patterns,
    ),
  );
});

export default defineConfig(
  { ignores: ['dist', 'release', 'test-results', 'test/fixtures', '**/*.sh', '**/*.json', '**/*.css', '**/*.html'] },
  js.configs.recommended,
  {
    files: ['*.{js,ts}', 'scripts/**', 'test/**/*.{js,ts}'],
    extends: [ts.configs.recommended],
    languageOptions: { globals: globals.node },
  },
  {
    files: ['src-main/**/*.ts', 'src-renderer/**/*.{ts,svelte}'],
    extends: [ts.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, extraFileExtensions: ['.svelte'] } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': 'off',
      '@typescript-eslint/no-meaningless-void-operator': 'off',
      '@typescript-eslint/no-unused-vars': ['error', { argsIgnorePattern: '^_', ignoreRestSiblings: true }],
    },
  },
  svelte.configs.recommended,
  {
    files: ['src-renderer/**/*.svelte', 'src-renderer/**/*.svelte.ts'],
    languageOptions: { globals: globals.browser, parserOptions: { parser: ts.parser } },
  },
  // The linter cannot see the types of one component from another. svelte-check can, and does.
  { files: ['**/*.svelte'], extends: [ts.configs.disableTypeChecked] },
  ...layerRules,
  restrict(['src-main/hosts/electron/**'], [NO_ADAPTER]),
  restrict(
    ['src-renderer/**'],
    [NO_ELECTRON, NO_NODE, { regex: 'src-main/', message: 'The renderer imports $contract alone.' }],
  ),
  restrict(
    ['src-renderer/ui/**'],
    [NO_ELECTRON, NO_NODE, { regex: 'src-main/|^\\.\\./(screens|state)/', message: 'The kit knows $contract alone.' }],
  ),
);
