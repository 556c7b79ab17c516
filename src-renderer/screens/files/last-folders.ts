/** Where each cluster's files screen was left, or is to open next. */
export const lastFolders = new Map<string, string>();
