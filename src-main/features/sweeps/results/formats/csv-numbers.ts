import type { ResultCell } from '../../../../contract/sweeps/results';
import { cellOf } from './format';

const grouped = (mark: string): string => String.raw`^[+-]?[1-9]\d{0,2}(?:[${mark}]\d{3})+`;
const BLANKS = " \u00a0\u202f'’";
const COMMA_THOUSANDS = new RegExp(String.raw`${grouped(`,${BLANKS}`)}\.\d+$`);
const POINT_THOUSANDS = new RegExp(String.raw`${grouped(`.${BLANKS}`)},\d+$`);
const BLANK_THOUSANDS = new RegExp(`${grouped(BLANKS.slice(1))}$`);
const DECIMAL_COMMA = /^[+-]?\d+,\d+(e[+-]?\d+)?$/i;
/** `1,200` and `1.200` can each be read in two ways. */
const WHOLE_WITH = { ',': new RegExp(`${grouped(',')}$`), '.': new RegExp(`${grouped('.')}$`) };

/** Reads the numbers of one file, whose other cells tell what its commas and points mean. */
export class CsvNumbers {
  private thousandsMark: ',' | '.' | null = null;
  private hasDecimalPoints = false;

  /** Between commas, a cell such as `"64,64"` is more likely a list than a decimal. */
  constructor(private readonly takesDecimalCommas: boolean) {}

  learnFrom(cell: string): void {
    if (this.thousandsMark !== null || !/^[+-]?\d.*[.,]/.test(cell)) return;
    if (cell.includes(',') && COMMA_THOUSANDS.test(cell)) this.thousandsMark = ',';
    else if (POINT_THOUSANDS.test(cell)) this.thousandsMark = '.';
    else if (/^[+-]?\d+\.\d+$/.test(cell)) this.hasDecimalPoints ||= !WHOLE_WITH['.'].test(cell);
    else if (this.takesDecimalCommas && DECIMAL_COMMA.test(cell) && !WHOLE_WITH[','].test(cell))
      this.thousandsMark = '.';
  }

  /** Whether later cells may yet change how it is read. */
  isDoubtful(cell: string): boolean {
    if (this.thousandsMark !== null) return false;
    return (
      WHOLE_WITH[','].test(cell) || (this.takesDecimalCommas && !this.hasDecimalPoints && WHOLE_WITH['.'].test(cell))
    );
  }

  valueOf(cell: string): ResultCell {
    if (BLANK_THOUSANDS.test(cell)) return Number(cell.replace(/[^\d+-]/g, ''));
    if (!/^[+-]?\d.*[.,]/.test(cell)) return cellOf(cell);
    const mark = this.thousandsMark;
    const isWhole = mark !== null && WHOLE_WITH[mark].test(cell) && !(mark === '.' && this.hasDecimalPoints);
    if (isWhole || COMMA_THOUSANDS.test(cell)) return Number(cell.replace(isWhole ? /[.,]/g : /[^\d.+-]/g, ''));
    const hasDecimalComma = POINT_THOUSANDS.test(cell) || (this.takesDecimalCommas && DECIMAL_COMMA.test(cell));
    return hasDecimalComma ? Number(cell.replace(/[^\de,+-]/gi, '').replace(',', '.')) : cellOf(cell);
  }
}
