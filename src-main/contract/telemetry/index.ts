export * from './dataset';
export * from './findings';
export * from './telemetry';
export * from './wording';
