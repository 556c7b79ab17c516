export * from './arrays';
export * from './board';
export * from './jobs';
export * from './packed-jobs';
export * from './users';
