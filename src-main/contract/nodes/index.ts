export * from './free-resources';
export * from './job-properties';
export * from './nodes';
export * from './site-policy';
