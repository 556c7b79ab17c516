// The shapes in which Slurm's commands print a record.
import type { JobFields } from '../../contract/jobs';

export const rowsOf = (text: string): string[][] =>
  text.split('\n').flatMap((line) => (line.includes('|') ? [line.split('|')] : []));

/** Gives a setting's value, or nothing if there is none. */
export type Settings = (key: string) => string;

/** Reads a line of `scontrol --oneliner`. A value may hold spaces, and free text that comes later may imitate a key. */
export function settingsIn(line: string): Settings {
  const pairs = [...line.matchAll(/(\w+)=(.*?)(?=\s+\w+=|\s*$)/g)];
  const fields = new Map(pairs.reverse().map(([, key = '', value = '']) => [key, value]));
  return (key) => fields.get(key) ?? '';
}

/** Reads `scontrol show config`. */
export const settingOf = (config: string, name: string): string | undefined =>
  new RegExp(`^${name}\\s*= *(.*?) *$`, 'im').exec(config)?.[1];

export const settingsOfJob =
  (fields: JobFields): Settings =>
  (name) =>
    fields.find(([key]) => key === name)?.[1] ?? '';
