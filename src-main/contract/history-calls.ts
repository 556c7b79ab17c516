export const HISTORY_CALLS = {};
