// TensorBoard's event files: TFRecords, each of which holds a protocol buffer Event.
import crc32c from 'crc-32/crc32c';
import { PbfReader } from 'pbf';
import { groupBy } from '../../../../contract/common';
import type { ResultCell } from '../../../../contract/sweeps';
import type { Row } from './format';

/** A record is its length and the checksum of that, its data, and the checksum of those. */
const [HEAD, TAIL] = [12, 4];
/** A larger record is a picture or a graph, and is passed over without being kept. */
const MOST_RECORD_BYTES = 2 ** 20;
const DATA_TYPES = { float: 1, double: 2 };

/** The folders of one run's separate writers, as Keras names them. */
const PART_OF_DATA = /^(train(ing)?|val(id(ation)?)?|eval|test)$/i;
/** A folder that each start of a program names anew. */
const DATED = /^version_\d+$|\d\d-\d\d-\d\d|\d{8}/;

interface Scalar {
  tag: string;
  step: number;
  value: ResultCell;
}

function isSound(bytes: Buffer, start: number, end: number): boolean {
  const crc = crc32c.buf(bytes.subarray(start, end));
  return (((crc >>> 15) | (crc << 17)) + 0xa282ead8) >>> 0 === bytes.readUInt32LE(end);
}

/** The fewest digits that give the same single-precision number: 0.1, and not 0.10000000149. */
function shortest(single: number): number {
  for (let digits = 1; digits < 9; digits += 1)
    if (Math.fround(Number(single.toPrecision(digits))) === single) return Number(single.toPrecision(digits));
  return Number(single.toPrecision(9));
}

/** Gives its number, if it has just one. */
function readTensor(message: PbfReader): number | undefined {
  const tensor = { type: 0, content: Buffer.alloc(0), numbers: [] as number[] };
  message.readMessage((field) => {
    if (field === 1) tensor.type = message.readVarint();
    if (field === 4) tensor.content = Buffer.from(message.readBytes());
    if (field === 5) tensor.numbers = message.readPackedFloat().map(shortest);
    if (field === 6) tensor.numbers = message.readPackedDouble();
  }, null);
  const { type, content, numbers } = tensor;
  if (type === DATA_TYPES.float && content.length === 4) return shortest(content.readFloatLE());
  if (type === DATA_TYPES.double && content.length === 8) return content.readDoubleLE();
  return numbers.length === 1 ? numbers[0] : undefined;
}

function scalarsIn(record: Buffer): Scalar[] {
  const event = new PbfReader(record);
  const values: { tag: string; number?: number | undefined }[] = [];
  let step = 0;
  const readValue = (field: number, value: (typeof values)[number]): void => {
    if (field === 1) value.tag = event.readString();
    if (field === 2) value.number = shortest(event.readFloat());
    if (field === 8) value.number = readTensor(event);
  };
  event.readFields((field) => {
    if (field === 2) step = event.readVarint(true);
    if (field === 5)
      event.readMessage((part) => part === 1 && values.push(event.readMessage(readValue, { tag: '' })), null);
  }, null);
  const cellOf = (number: number): ResultCell =>
    Number.isFinite(number) ? number : String(number).toLowerCase().replace('inity', '');
  // The hyperparameter plugin keeps its own data under such tags.
  return values.flatMap(({ tag, number }) =>
    number === undefined || /^_hparams_|^hp_metric$/.test(tag) ? [] : { tag, step, value: cellOf(number) },
  );
}

/** One file, read as it grows. As in TensorBoard, nothing counts after a damaged record. */
export class EventFile {
  readonly scalars: Scalar[] = [];
  /** Where in the file the bytes start that it wants next. */
  offset = 0;
  isDamaged = false;
  hasHyperparameters = false;
  private unread = Buffer.alloc(0);

  constructor(readonly path: string) {}

  append(more: Buffer): void {
    const bytes = Buffer.concat([this.unread, more]);
    let start = 0;
    while (!this.isDamaged && start + HEAD <= bytes.length) {
      const end = start + HEAD + Number(bytes.readBigUInt64LE(start));
      const isSkipped = end - start > MOST_RECORD_BYTES;
      this.isDamaged = !isSound(bytes, start, start + 8);
      if (this.isDamaged || (!isSkipped && end + TAIL > bytes.length)) break;
      this.isDamaged = !isSkipped && !isSound(bytes, start + HEAD, end);
      if (!isSkipped && !this.isDamaged) this.scalars.push(...scalarsIn(bytes.subarray(start + HEAD, end)));
      this.hasHyperparameters ||= bytes.subarray(start, end).includes('_hparams_/');
      start = end + TAIL;
    }
    this.offset += more.length + Math.max(0, start - bytes.length);
    this.unread = Buffer.from(bytes.subarray(start));
  }
}

/** A row for each step of one run's files. A later file takes over from the step at which it starts. */
export function eventRows(given: EventFile[]): Row[] {
  const startOf = ({ path }: EventFile): number => Number(/tfevents\.(\d+)[^/]*$/.exec(path)?.[1] ?? 0);
  const files = [...given].sort(
    (a, b) => startOf(a) - startOf(b) || a.path.localeCompare(b.path, 'en', { numeric: true }),
  );
  const parts = files.flatMap(({ path, scalars, hasHyperparameters }) => {
    const folder = path.split('/').at(-2) ?? '';
    return [...groupBy(scalars, ({ tag }) => tag)].map(([tag, own]) => ({
      tag,
      own,
      // add_hparams repeats a final value in a file of its own.
      isSummary: hasHyperparameters && own.length === 1,
      folder: DATED.test(folder) ? '' : folder,
    }));
  });
  const series = new Map<string, Scalar[]>();
  const curves = parts.filter(({ isSummary }) => !isSummary);
  for (const { tag, own, folder, isSummary } of parts) {
    if (isSummary && curves.some((other) => other.tag === tag)) continue;
    const isShared = parts.some((other) => other.tag === tag && other.folder !== folder);
    // PyTorch's add_scalars names the folder after the tag and the line.
    const isLine = folder.startsWith(`${tag.replaceAll('/', '_')}_`);
    const name = isLine ? folder : folder && (isShared || PART_OF_DATA.test(folder)) ? `${folder}/${tag}` : tag;
    series.set(name, [...(series.get(name) ?? []).filter(({ step }) => step < own[0].step), ...own]);
  }
  const byStep = new Map<number, Row[]>();
  for (const [name, scalars] of series) {
    const uses = new Map<number, number>();
    for (const { step, value } of scalars) {
      const [rows, use] = [byStep.get(step) ?? [], uses.get(step) ?? 0];
      (rows[use] ??= new Map([['step', step]])).set(name, value);
      byStep.set(step, rows);
      uses.set(step, use + 1);
    }
  }
  return [...byStep].sort(([a], [b]) => a - b).flatMap(([, rows]) => rows);
}
