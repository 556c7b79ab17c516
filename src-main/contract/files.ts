import { formatBytes, plural, type Problem } from './common';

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
  /** The entry that a typed path named, if it was no folder. */
  file?: string;
}

export interface FoundPath {
  /** Absolute. */
  path: string;
  /** Null if nothing is there. */
  kind: FileEntry['kind'] | null;
}

/** What is at and below some paths. Links are not followed. */
export interface Contents {
  files: number;
  folders: number;
  links: number;
  bytes: number;
  readOnlyFiles: number;
  /** Whether some of it could not be read, and so was not counted. */
  isPartial: boolean;
  /** The ended sweeps whose folders are among it. */
  sweeps: string[];
}

export interface Move {
  from: string;
  to: string;
}

/** The paths that were moved or deleted, and those that were not, or only in part. */
export interface Changes {
  done: string[];
  failed: { path: string; reason: string }[];
}

/** With conflicts, nothing was moved: these files exist, and the user has to choose. */
export type MoveOutcome = Changes | { conflicts: string[] };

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
  /** Set if it fetches the files of a sweep's runs. */
  sweep?: string;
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

export function describeContents({ files, folders, links, bytes, isPartial }: Contents): string {
  const parts = [
    files > 0 && `${plural(files, 'file')} (${formatBytes(bytes)})`,
    folders > 0 && plural(folders, 'folder'),
    links > 0 && plural(links, 'link'),
    isPartial && 'more that you may not read',
  ];
  return new Intl.ListFormat('en-GB').format(parts.filter((part) => part !== false));
}

export function deletionWarnings({ readOnlyFiles, sweeps }: Contents): string[] {
  const owners = sweeps.length > 3 ? plural(sweeps.length, 'sweep') : sweeps.join(', ');
  return [
    readOnlyFiles > 0 && `This includes ${plural(readOnlyFiles, 'read-only file')}.`,
    sweeps.length > 0 && `The logs and results of ${owners} are reached through it.`,
  ].filter((warning) => warning !== false);
}

export function childPath(folder: string, name: string): string {
  return `${folder.replace(/\/$/, '')}/${name}`;
}

export function parentPath(path: string): string {
  return path.slice(0, path.lastIndexOf('/')) || '/';
}

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}
