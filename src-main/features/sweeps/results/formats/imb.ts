import type { ResultCell } from '../../../../contract/sweeps';
import { headerName } from '../../../../platform/tabular/header';
import { numbersUnder, type Format, type Row } from './format';

/** The tables of the Intel MPI Benchmarks. One output can hold several benchmarks and process counts. */
export class ImbFormat implements Format {
  readonly kind = 'table';
  readonly keys = ['benchmark', 'processes', 'groups', 'mode', 'bytes'];
  private context = new Map<string, ResultCell>();
  private columns: string[] = [];

  read(text: string): Row[] {
    if (this.context.size === 0 && !text.includes('# Benchmarking')) return [];
    // srun --label puts the rank first.
    return text.split('\n').flatMap((line) => this.readLine(line.replace(/^\s*\d+: /, '').trim()));
  }

  private readLine(line: string): Row[] {
    const [, benchmark] = /^# Benchmarking (\S+)/.exec(line) ?? [];
    const [, processes] = /^# #processes = (\d+)/.exec(line) ?? [];
    const [, groups, groupSize] = /^# \( *(\d+) groups of +(\d+) process/.exec(line) ?? [];
    const [, mode] = /^# +MODE: (\S+)/.exec(line) ?? [];
    if (benchmark) [this.context, this.columns] = [new Map([['benchmark', benchmark]]), []];
    if (this.context.size === 0) return [];
    if (processes) this.context.set('processes', Number(processes));
    if (groups) this.context.set('processes', Number(groupSize)).set('groups', Number(groups));
    if (mode) this.context.set('mode', mode);
    const fields = line.split(/\s+/);
    if (fields.includes('#repetitions')) this.columns = fields.map((field) => headerName(field).toLowerCase());
    if (line.includes('MPI_Finalize')) this.columns = [];

    const [, bytes, skipped] = /^(\d+) +(out-of-mem|time-out|int-overflow)/.exec(line) ?? [];
    if (skipped && this.columns.length > 0) {
      return [new Map([...this.context, ['bytes', Number(bytes)], ['note', skipped]])];
    }
    const numbers = numbersUnder(this.columns, fields);
    return numbers ? [new Map([...this.context, ...numbers])] : [];
  }
}
