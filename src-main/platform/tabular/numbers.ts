const grouped = (marks: string): string => String.raw`^[+-]?[1-9]\d{0,2}(?:[${marks}]\d{3})+`;
const BLANKS = " \u00a0\u202f'’";
const BLANK_THOUSANDS = new RegExp(`${grouped(BLANKS.slice(1))}$`);
/** By decimal mark: `1,190.5` and `1.190,5`. */
const GROUPED_DECIMAL = {
  '.': new RegExp(String.raw`${grouped(`,${BLANKS}`)}\.\d+$`),
  ',': new RegExp(String.raw`${grouped(`.${BLANKS}`)},\d+$`),
};
/** `1,200` and `1.200` can each be read in two ways. */
const WHOLE_WITH = { ',': new RegExp(`${grouped(',')}$`), '.': new RegExp(`${grouped('.')}$`) };
export const DECIMAL_COMMA = /^[+-]?\d+,\d+(e[+-]?\d+)?$/i;

/** The decimal mark of a number that can be read in one way only. */
function provenMark(cell: string): '.' | ',' | undefined {
  if (GROUPED_DECIMAL['.'].test(cell) || (/^[+-]?\d+\.\d+$/.test(cell) && !WHOLE_WITH['.'].test(cell))) return '.';
  return GROUPED_DECIMAL[','].test(cell) || (DECIMAL_COMMA.test(cell) && !WHOLE_WITH[','].test(cell)) ? ',' : undefined;
}

/** The decimal mark of cells that are all measurements, and one that the other mark would change, if nothing settles it. */
export function findDecimalMark(cells: string[], delimiter: string): { mark: '.' | ','; doubtful?: string } {
  const numbers = cells.flatMap(
    (cell) => /^[-+]?([\d.,]+)\s*[^\d\s]*$/.exec(cell.replace(/(?<=\d)\s(?=\d)/g, ''))?.[1] ?? [],
  );
  const proves = (mark: '.' | ',', other: '.' | ','): boolean =>
    numbers.some((number) => provenMark(number) === mark || (number.length > 8 && WHOLE_WITH[other].test(number)));
  if (proves(',', '.')) return { mark: ',' };
  const doubtful = numbers.find((number) => /^\d{1,3}[.,]\d{3}$/.test(number));
  if (proves('.', ',') || (delimiter === ',' && doubtful?.includes('.'))) return { mark: '.' };
  return { mark: delimiter === ';' && doubtful ? ',' : '.', doubtful };
}

/** Reads the numbers of one file, whose other cells tell what its commas and points mean. */
export class CsvNumbers {
  private thousandsMark: ',' | '.' | null = null;
  private hasDecimalPoints = false;

  /** Between commas, a cell such as `"64,64"` is more likely a list than a decimal. */
  constructor(private readonly takesDecimalCommas: boolean) {}

  learnFrom(cell: string): void {
    if (this.thousandsMark !== null || !/^[+-]?\d.*[.,]/.test(cell)) return;
    const mark = provenMark(cell);
    if (mark === ',' && (this.takesDecimalCommas || GROUPED_DECIMAL[','].test(cell))) this.thousandsMark = '.';
    else if (mark === '.' && cell.includes(',')) this.thousandsMark = ',';
    else this.hasDecimalPoints ||= mark === '.';
  }

  /** Whether later cells may yet change how it is read. */
  isDoubtful(cell: string): boolean {
    if (this.thousandsMark !== null) return false;
    return (
      WHOLE_WITH[','].test(cell) || (this.takesDecimalCommas && !this.hasDecimalPoints && WHOLE_WITH['.'].test(cell))
    );
  }

  /** Undefined unless it is a number with a decimal comma or with thousands marked. */
  read(cell: string): number | undefined {
    if (BLANK_THOUSANDS.test(cell)) return Number(cell.replace(/[^\d+-]/g, ''));
    if (!/^[+-]?\d.*[.,]/.test(cell)) return undefined;
    const mark = this.thousandsMark;
    const isWhole = mark !== null && WHOLE_WITH[mark].test(cell) && !(mark === '.' && this.hasDecimalPoints);
    if (isWhole || GROUPED_DECIMAL['.'].test(cell)) return Number(cell.replace(isWhole ? /[.,]/g : /[^\d.+-]/g, ''));
    const hasDecimalComma = GROUPED_DECIMAL[','].test(cell) || (this.takesDecimalCommas && DECIMAL_COMMA.test(cell));
    return hasDecimalComma ? Number(cell.replace(/[^\de,+-]/gi, '').replace(',', '.')) : undefined;
  }
}
