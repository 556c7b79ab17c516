export * from './definition';
export * from './outlook';
export * from './placeholders';
export * from './results';
export * from './run-states';
export * from './secret-values';
export * from './shell-context';
export * from './sweeps';
