export * from './preemption';
export * from './wording';
