/** A file or folder to copy. */
export interface Item {
  /** Below the receiving folder, separated by `/`. */
  path: string;
  /** Where it is on the sending side. */
  source: string;
  kind: 'folder' | 'file';
  size: number;
  /** Its permission bits. A copy gets them, less the receiving side's umask. */
  mode: number;
}

export interface Piece {
  item: Item;
  offset: number;
  length: number;
}

export type Existing = Item['kind'] | 'read-only file';

export interface Source {
  /** Everything at and below these paths, each folder before its content, and why the rest was left out. */
  walk(paths: string[]): Promise<{ items: Item[]; skipped: string[] }>;
  /** The bytes of these pieces, one after the other. */
  read(pieces: Piece[]): Promise<Buffer>;
}

/** A file is written under a temporary name, and gets its own only once it is whole. */
export interface Sink {
  /** Why this side cannot take a path; null if it can. */
  objectionTo(path: string): string | null;
  /** What is already there under the names of these items. */
  existing(items: Item[]): Promise<Map<Item, Existing>>;
  makeFolders(items: Item[]): Promise<void>;
  /** Takes pieces in order. */
  write(pieces: Piece[], bytes: Buffer): Promise<void>;
  /** Removes the file that was left unfinished, if any. */
  discard(): Promise<void>;
}

/** Offsets are multiples of this, so that `dd` can seek to them. */
export const BLOCK_BYTES = 65536;
const CHUNK_BYTES = { least: BLOCK_BYTES, first: 8 * BLOCK_BYTES, most: 256 * BLOCK_BYTES };
/** A chunk should take about this long: progress and cancel stay prompt, and other commands get their turn. */
const CHUNK_MS = 1000;
const FILES_PER_CHUNK = 100;
/** While one chunk's request travels, the other's bytes do. */
const READS_IN_FLIGHT = 2;

export const isLastPiece = ({ item, offset, length }: Piece): boolean => offset + length === item.size;

/** One piece of a large file, or several small files whole. */
function* chunksOf(files: Item[], budget: () => number): Generator<Piece[], void> {
  let small: Piece[] = [];
  let bytes = 0;
  for (const item of files) {
    if (small.length === FILES_PER_CHUNK || (small.length > 0 && bytes + item.size > budget())) {
      yield small;
      [small, bytes] = [[], 0];
    }
    if (item.size <= budget()) {
      small.push({ item, offset: 0, length: item.size });
      bytes += item.size;
      continue;
    }
    for (let offset = 0; offset < item.size;) {
      const length = Math.min(budget(), item.size - offset);
      yield [{ item, offset, length }];
      offset += length;
    }
  }
  if (small.length > 0) yield small;
}

/** Copies the items in chunks that adapt to the link's speed. It needs no SFTP, and no more than one session. */
export async function copy(
  items: Item[],
  source: Source,
  sink: Sink,
  signal: AbortSignal,
  onBytes: (count: number) => void,
) {
  await sink.makeFolders(items.filter(({ kind }) => kind === 'folder'));
  let budget = CHUNK_BYTES.first;
  const chunks = chunksOf(
    items.filter(({ kind }) => kind === 'file'),
    () => budget,
  );
  const reading: { pieces: Piece[]; bytes: Promise<Buffer>; startedAt: number }[] = [];
  try {
    for (;;) {
      signal.throwIfAborted();
      while (reading.length < READS_IN_FLIGHT) {
        const { value: pieces } = chunks.next();
        if (!pieces) break;
        const bytes = source.read(pieces);
        // It is awaited in its turn, unless an earlier chunk fails first.
        bytes.catch(() => undefined);
        reading.push({ pieces, bytes, startedAt: Date.now() });
      }
      const chunk = reading.shift();
      if (!chunk) return;
      const bytes = await chunk.bytes;
      signal.throwIfAborted();
      await sink.write(chunk.pieces, bytes);
      onBytes(bytes.length);
      const fitting = (bytes.length * CHUNK_MS) / Math.max(1, Date.now() - chunk.startedAt);
      const next = Math.min(fitting, budget * 4, CHUNK_BYTES.most);
      // A short last piece says nothing about the link.
      if (bytes.length >= budget / 4) budget = Math.max(CHUNK_BYTES.least, next - (next % BLOCK_BYTES));
    }
  } catch (error) {
    await sink.discard().catch(() => undefined);
    throw error;
  }
}
