import { z } from 'zod';
import { cluster, takes } from './call';
import type { Folder, TextFile, Transfer, TransferStart } from '../files';

const absolutePath = z.string().startsWith('/', 'must be absolute');

export const FILE_CALLS = {
  /** A `typed` path may be relative, and its `~` and variables are expanded. */
  listFolder: takes({ cluster, path: z.string(), typed: z.boolean().default(false) }).gives<Folder>(),
  makeFolder: takes({ cluster, path: absolutePath }).gives<null>(),
  readFile: takes({ cluster, path: absolutePath }).gives<TextFile>(),
  /** Refuses if the file no longer has `stamp`, unless that is null. Gives the new stamp. */
  writeFile: takes({ cluster, path: absolutePath, text: z.string(), stamp: z.string().nullable() }).gives<string>(),
  startTransfer: takes({
    cluster,
    direction: z.enum(['upload', 'download']),
    sources: z.array(z.string()).min(1),
    /** The folder that receives them. */
    to: z.string(),
    existing: z.enum(['ask', 'replace', 'skip']).default('ask'),
  }).gives<TransferStart>(),
  listTransfers: takes({}).gives<Transfer[]>(),
  /** Cancels a running transfer, or takes one that has ended off the list. */
  stopTransfer: takes({ id: z.string() }).gives<null>(),
};
