import type { Problem } from './common';

export interface FileEntry {
  name: string;
  /** Of what a link points to. A device or a broken link is `other`. */
  kind: 'folder' | 'file' | 'other';
  isLink: boolean;
  size: number | null;
  modifiedAt: number | null;
}

export interface Folder {
  /** Absolute. */
  path: string;
  entries: FileEntry[];
}

export interface TextFile {
  text: string;
  size: number;
  /** Why it can only be looked at, if so. */
  readOnlyReason: string | null;
  /** Identifies this content, so that saving can notice a change by someone else. */
  stamp: string;
}

export interface Transfer {
  id: string;
  cluster: string;
  direction: 'upload' | 'download';
  label: string;
  to: string;
  state: 'running' | 'done' | 'cancelled' | 'failed';
  files: number;
  totalBytes: number;
  doneBytes: number;
  /** What was left out, and why. */
  skipped: string[];
  problem: Problem | null;
}

/** Either the transfer has begun, or these files exist and the user has to choose. */
export type TransferStart = { transfer: Transfer } | { conflicts: string[]; conflictCount: number };

export function childPath(folder: string, name: string): string {
  return `${folder.replace(/\/$/, '')}/${name}`;
}

export function parentPath(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
