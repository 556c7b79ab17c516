export * from './commands';
export * from './preferences';
