import { walltimeSeconds } from './job';
import type { Hardware } from './site';

/** The value of one `-l`. */
export interface ResourceList {
  /** Such as `{gpu='YES'}/host=2/core=4`; empty for the site's default. */
  hierarchy: string;
  walltime: string | null;
}

export type Level = [name: string, count: string];

/** One of the requests that `+` adds up. */
export interface Part {
  /** With its braces, or empty. */
  filter: string;
  levels: Level[];
}

export function parseResourceList(text: string): ResourceList {
  const [, hierarchy = text, walltime = null] = /^(.*?)[\s,/]*walltime\s*=\s*(\S+)\s*$/.exec(text) ?? [];
  return { hierarchy: hierarchy.trim(), walltime };
}

export const spellResourceList = ({ hierarchy, walltime }: ResourceList): string =>
  [hierarchy, walltime && `walltime=${walltime}`].filter(Boolean).join(',');

export function spellWalltime(seconds: number): string {
  const two = (number: number): string => String(number % 60).padStart(2, '0');
  return `${Math.floor(seconds / 3600)}:${two(Math.floor(seconds / 60))}:${two(seconds)}`;
}

/** The levels of a plain hierarchy and their counts, top first; null for one with conditions or several parts. */
export function levelsOf(hierarchy: string): Level[] | null {
  const levels = hierarchy
    .split('/')
    .filter(Boolean)
    .map((part) => /^\s*(\w+)\s*=\s*(\d+|\{\w+\})\s*$/.exec(part));
  return levels.every((level) => level !== null) ? levels.map(([, name = '', count = '']) => [name, count]) : null;
}

export const isHostLevel = (level: string): boolean => ['host', 'nodes', 'network_address'].includes(level);

/** Takes a hierarchy apart as oarsub does; null if that would refuse it. */
export function partsOf(hierarchy: string): Part[] | null {
  const parts: Part[] = [];
  for (const text of hierarchy.match(/(?:\{[^}]*\}|[^+,])+/g) ?? []) {
    const [, filter = '', rest = ''] = /^\s*(\{[^}]*\})?\s*(.*)$/s.exec(text) ?? [];
    const levels = rest
      .split('/')
      .filter(Boolean)
      .map((level) => /^\s*(\w+)\s*=\s*(\d+|ALL|BEST|BESTHALF)\s*$/.exec(level));
    if (!levels.every((level) => level !== null)) return null;
    parts.push({ filter, levels: levels.map(([, name = '', count = '']) => [name, count]) });
  }
  return parts;
}

/** What a request holds at most, and for how long. */
export function demandOf({ hierarchy, walltime }: ResourceList, hardware: Hardware) {
  const largest = hardware.coreCounts.reduce((most, count) => Math.max(most, count), 1);
  const parts = hierarchy
    .replace(/\{[^}]*\}/g, '')
    .split('+')
    .map((part) => levelsOf(part) ?? []);
  const countUpTo = (levels: [string, string][], last: number): number =>
    levels.slice(0, last + 1).reduce((product, [, count]) => product * Number(count), 1);
  const sum = (count: (levels: [string, string][]) => number): number =>
    parts.reduce((total, levels) => total + count(levels), 0);
  const at = (levels: [string, string][], fits: (level: string) => boolean): number =>
    levels.findIndex(([level]) => fits(level));
  return {
    hosts: sum((levels) => (at(levels, isHostLevel) < 0 ? 0 : countUpTo(levels, at(levels, isHostLevel)))),
    cpus: sum((levels) => {
      const isDownToCores = levels.length === 0 || /^(core|thread|resource_id)$/.test(levels.at(-1)?.[0] ?? '');
      return isDownToCores
        ? countUpTo(levels, Infinity)
        : largest * countUpTo(levels, Math.max(0, at(levels, isHostLevel)));
    }),
    gpus: sum((levels) => {
      const index = at(levels, (level) => level === hardware.gpu);
      return index < 0 ? 0 : countUpTo(levels, index);
    }),
    seconds: walltime === null ? null : walltimeSeconds(walltime) || null,
  };
}
