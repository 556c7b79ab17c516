import { z } from 'zod';
import { cluster, takes } from './call';
import type { Changes, Contents, Folder, FoundPath, MoveOutcome, TextFile, Transfer, TransferStart } from '../files';

const absolutePath = z.string().startsWith('/', 'must be absolute');
const paths = z.array(absolutePath).min(1);

export const FILE_CALLS = {
  /** A `typed` path may be relative, and its `~` and variables are expanded. That of a file gives its folder. */
  listFolder: takes({ cluster, path: z.string(), typed: z.boolean().default(false) }).gives<Folder>(),
  makeFolder: takes({ cluster, path: absolutePath }).gives<null>(),
  /** Makes an empty file, unless the name is taken. */
  makeFile: takes({ cluster, path: absolutePath }).gives<null>(),
  /** These start at home, and only a leading `~` or `$NAME/` is expanded. */
  findPaths: takes({ cluster, paths: z.array(z.string()) }).gives<FoundPath[]>(),
  /** This and the next two refuse home, what holds it, and the files of a sweep that has not ended. */
  measurePaths: takes({ cluster, paths }).gives<Contents>(),
  deletePaths: takes({ cluster, paths }).gives<Changes>(),
  movePaths: takes({
    cluster,
    moves: z.array(z.object({ from: absolutePath, to: absolutePath })).min(1),
    replace: z.boolean().default(false),
  }).gives<MoveOutcome>(),
  readFile: takes({ cluster, path: absolutePath }).gives<TextFile>(),
  /** Refuses if the file no longer has `stamp`, unless that is null. Gives the new stamp. */
  writeFile: takes({ cluster, path: absolutePath, text: z.string(), stamp: z.string().nullable() }).gives<string>(),
  startTransfer: takes({
    cluster,
    direction: z.enum(['upload', 'download']),
    sources: z.array(z.string()).min(1),
    /** The folder that receives them. */
    to: z.string(),
    /** Another name for the copy of a single source. */
    name: z
      .string()
      .regex(/^[^/]+$/, 'must be a name')
      .optional(),
    existing: z.enum(['ask', 'replace', 'skip']).default('ask'),
  }).gives<TransferStart>(),
  listTransfers: takes({}).gives<Transfer[]>(),
  /** Cancels a running transfer, or takes one that has ended off the list. */
  stopTransfer: takes({ id: z.string() }).gives<null>(),
};
