import { headerName } from '../../../../platform/tabular/header';
import { numbersUnder, type Format, type Row } from './format';

/** The tables of the OSU Micro-Benchmarks. Their size is called `bytes` here, as it is for Intel's. */
export class OsuFormat implements Format {
  readonly kind = 'table';
  readonly keys = ['benchmark', 'datatype', 'bytes'];
  private context: [string, string][] = [];
  private columns: string[] = [];

  read(text: string): Row[] {
    if (this.context.length === 0 && !text.includes('# OSU ')) return [];
    return text.split('\n').flatMap((line) => this.readLine(line.replace(/^\s*\d+: /, '').trim()));
  }

  private readLine(line: string): Row[] {
    const [, benchmark] = /^# OSU \S+ (.+?)( Test)?( v?[\d.]+\S*)?$/.exec(line) ?? [];
    const [, datatype] = /^# Datatype: (\w+)/.exec(line) ?? [];
    if (benchmark) [this.context, this.columns] = [[['benchmark', benchmark]], []];
    else if (this.context.length === 0) return [];
    else if (datatype) this.context = [...this.context.slice(0, 1), ['datatype', datatype]];
    else if (/^# *(Size\b|Avg |Overall|Latency)/.test(line)) {
      // Headings hold single spaces, so it takes two, or a unit's end, to part them.
      const headings = line.replace(/^# */, '').split(/\s{2,}|\t|(?<=\)|^Size) /);
      this.columns = headings.map((heading) => (heading === 'Size' ? 'bytes' : headerName(heading).toLowerCase()));
    }
    const fields = line.split(/\s+/);
    // With -c, a last column says whether the data arrived intact.
    const verdict = this.columns.at(-1) === 'validation' ? fields.pop() : undefined;
    const numbers = numbersUnder(this.columns.slice(0, verdict ? -1 : undefined), fields);
    return numbers
      ? [
          new Map<string, string | number>([
            ...this.context,
            ...numbers,
            ...(verdict ? [['validation', verdict] as const] : []),
          ]),
        ]
      : [];
  }
}
