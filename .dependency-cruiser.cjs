// The directions of imports. docs/development.md has the reasons.

/** Each may import those after it. */
const LAYERS = ['hosts', 'app\\.ts', 'features', 'schedulers', 'platform', 'contract'];
const SWEEP_STAGES = ['results', 'submit', 'track', 'store', 'plan'];
const RENDERER_LAYERS = ['screens', 'state', 'ui'];

const rule = (name, from, to) => ({ name, severity: 'error', from, to });

const inOrder = (name, root, parts) =>
  parts
    .slice(1)
    .map((part, index) =>
      rule(name, { path: `^${root}/${part}` }, { path: `^${root}/(${parts.slice(0, index + 1).join('|')})` }),
    );

module.exports = {
  forbidden: [
    rule('no-cycles-between-files', {}, { circular: true }),
    { ...rule('no-cycles-between-folders', { path: '^src-' }, { circular: true }), scope: 'folder' },
    ...inOrder('layers', 'src-main', LAYERS),
    ...inOrder(
      'sweep-stages',
      'src-main/features/sweeps',
      SWEEP_STAGES.map((stage) => `${stage}/`),
    ),
    ...inOrder('renderer-layers', 'src-renderer', RENDERER_LAYERS),
    rule('only-the-app-imports-handlers', { pathNot: '^src-main/app\\.ts' }, { path: '^src-main/.*/handlers\\.ts' }),
    rule(
      'only-the-registry-knows-a-scheduler',
      { path: '^src-main/', pathNot: '^src-main/schedulers/(registry\\.ts|[^/]+/)' },
      { path: '^src-main/schedulers/[^/]+/', pathNot: '/runner/' },
    ),
    rule(
      'schedulers-are-independent',
      { path: '^src-main/schedulers/([^/]+)/' },
      { path: '^src-main/schedulers/[^/]+/', pathNot: '^src-main/schedulers/($1|runner)/' },
    ),
    rule(
      'only-its-host-imports-electron',
      { pathNot: '^src-main/hosts/electron/' },
      { path: '(^|node_modules/)electron(/|$)' },
    ),
    rule(
      'the-renderer-imports-the-contract',
      { path: '^src-renderer' },
      { path: '^src-main', pathNot: '^src-main/contract/' },
    ),
    rule('the-window-has-no-node', { path: '^(src-renderer|src-main/contract)' }, { dependencyTypes: ['core'] }),
    rule('own-imports-resolve', {}, { couldNotResolve: true, path: '^[.$]' }),
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.base.json' },
  },
};
