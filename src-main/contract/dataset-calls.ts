export const DATASET_CALLS = {};
