import { quote, quotePath } from '../../../platform/connection/quote';
import { HOLE, holeContexts, namesIn, type Language, type SweepDefinition } from '../../../contract/sweeps';
import { BUILT_IN_NAMES, fieldError, inputError, type BuiltInName } from '../../../contract/common';
import { runFolder, sharedFolders } from '../../../schedulers/runner/layout';
import { parameterNames, type Combination } from './expand';
import { pythonFormat } from './python-format';
import { escapeFor } from './shell-escape';
import { stageFolders, type Stage } from './stages';
import { TemplateParser, type Placeholder, type Template } from './template';

/** A text of the sweep, ready to be filled in for any run. */
export type Filler = (run: Combination) => string;

const CONSTANTS = { mostCharacters: 1e6, mostDepth: 100 };
const MOST_TEXT_CHARACTERS = 20e6;

/** Where and when a sweep is. */
export interface SweepLocation {
  directory: string;
  /** Holds the latest snapshot of local files. */
  filesFolder: string;
  createdAt: number;
  /** Where remote images are kept. */
  imageFolder?: string;
  /** The sweeps that it comes after. */
  stages?: Stage[];
}

function timeStamp(epochSeconds: number): string {
  const date = new Date(epochSeconds * 1000);
  const two = (numbers: number[]): string[] => numbers.map((number) => String(number % 100).padStart(2, '0'));
  const day = two([date.getFullYear(), date.getMonth() + 1, date.getDate()]);
  return `${day.join('_')}_${two([date.getHours(), date.getMinutes(), date.getSeconds()]).join('-')}`;
}

/** The names that a sweep defines, and the ways to put their values into text, paths and shell scripts. */
export class Scope {
  readonly parser: TemplateParser;
  private readonly fillers: Map<string, Filler>;
  private readonly rawNames = new Set<string>();

  constructor(definition: SweepDefinition, { directory: folder, filesFolder, createdAt, stages = [] }: SweepLocation) {
    const { parameters, constants } = definition;
    const earlier = stageFolders(stages, definition.after?.each);
    const names = new Set([
      ...BUILT_IN_NAMES,
      ...earlier.map(([name]) => name),
      ...parameterNames(definition),
      ...Object.keys(constants),
    ]);
    this.parser = new TemplateParser(definition.syntax, names);
    const shared = sharedFolders(folder);
    const stamp = timeStamp(createdAt);
    const builtIn: Record<BuiltInName, Filler> = {
      index: (run) => String(run.index),
      repeat: (run) => String(run.repeat),
      job_name: (run) => `${definition.name}-${run.index}`,
      time_stamp: () => stamp,
      run_dir: (run) => runFolder(folder, run.index),
      files_dir: () => filesFolder,
      output_dir: () => shared.output_dir,
      err_dir: () => shared.err_dir,
      data_dir: () => shared.data_dir,
    };
    this.fillers = new Map([...Object.entries(builtIn), ...earlier]);
    for (const name of parameterNames(definition)) {
      if (Object.hasOwn(constants, name)) throw fieldError(`constants.${name}`, 'is also a parameter.');
      this.fillers.set(name, (run) => run.parameters[name] ?? '');
    }
    for (const [name, { raw }] of [...Object.entries(parameters), ...Object.entries(constants)]) {
      if (raw) this.rawNames.add(name);
    }
    this.defineConstants(constants);
  }

  valueOf(name: string, run: Combination): string {
    return this.fillers.get(name)?.(run) ?? '';
  }

  /** Values go in as they are. */
  text(source: string, field: string, language?: Language): Filler {
    return this.compile(this.parser.parse(source, field, language), (_index, _name, value) => value);
  }

  /** Gives one shell word, in which the text's own `~` and `$NAME` expand and the values do not. */
  path(source: string, field: string): Filler {
    const template = this.parser.parse(source, field).map((part, index) => {
      if (typeof part !== 'string') return part;
      return index > 0 && part.startsWith('~') ? `'~'${quotePath(part.slice(1))}` : quotePath(part);
    });
    return this.compile(template, (_index, name, value) => (this.rawNames.has(name) ? quotePath(value) : quote(value)));
  }

  /** The same, and the text's own `*`, `?` and `[…]` match files. */
  glob(source: string, field: string): Filler {
    const spell = (text: string): string =>
      text
        .split(/([*?]|\[!?[\w.-]+\])/)
        .map((piece, index) =>
          index % 2 === 1
            ? piece
            : piece.startsWith('~') && !source.startsWith(piece)
              ? quote(piece)
              : quotePath(piece),
        )
        .join('');
    const template = this.parser.parse(source, field).map((part) => (typeof part === 'string' ? spell(part) : part));
    return this.compile(template, (_index, _name, value) => quote(value));
  }

  /** Each value is quoted for the place where it stands, unless it is raw. */
  shell(source: string, field: string): Filler {
    const template = this.parser.parse(source, field, 'shell');
    const contexts = holeContexts(template.map((part) => (typeof part === 'string' ? part : HOLE)).join(''));
    return this.compile(template, (index, name, value) => {
      const context = contexts[index];
      if (!context) throw fieldError(field, `has {${name}} at a place where no value can stand.`);
      // Even a raw value must not break out of a comment, where it could add a directive.
      const isRaw = this.rawNames.has(name) && context.frames.at(-1)?.kind !== 'comment';
      return isRaw ? value : escapeFor(context, name, value);
    });
  }

  private compile(template: Template, spell: (index: number, name: string, value: string) => string): Filler {
    const holes = template.filter((part) => typeof part !== 'string');
    const fillerOf = (hole: Placeholder): Filler => {
      const [index, { compute }] = [holes.indexOf(hole), hole];
      // Taken now, since a constant may be about to replace a built-in name that it uses.
      const fillers = new Map(namesIn(hole.name).map((name) => [name, this.fillers.get(name)]));
      const value: Filler | undefined = compute
        ? (run) => compute((name) => fillers.get(name)?.(run) ?? '')
        : fillers.get(hole.name);
      // All but the fastest parameters keep their value from one run to the next.
      let [last, spelled]: (string | undefined)[] = [];
      return (run) => {
        const text = value?.(run) ?? '';
        if (text !== last) spelled = spell(index, hole.name, pythonFormat(hole.name, text, hole.format));
        last = text;
        return spelled ?? '';
      };
    };
    const parts = template.map((part) => (typeof part === 'string' ? part : fillerOf(part)));
    const [only] = parts;
    if (parts.length === 1 && typeof only === 'string') return () => only;
    return (run) => {
      let text = '';
      for (const part of parts) {
        text += typeof part === 'string' ? part : part(run);
        if (text.length > MOST_TEXT_CHARACTERS)
          throw inputError(`With its values put in, a text of run ${run.index} comes to more than 20 MB.`);
      }
      return text;
    };
  }

  /** Defines each constant after those that it is built from. Its own name in it means the built-in one. */
  private defineConstants(constants: SweepDefinition['constants']): void {
    const waiting = new Map(Object.entries(constants));
    const define = (name: string, chain: string[]): void => {
      const constant = waiting.get(name);
      if (!constant) return;
      const field = `constants.${name}`;
      if (chain.includes(name)) throw fieldError(field, `is built from itself: ${[...chain, name].join(' → ')}.`);
      if (chain.length > CONSTANTS.mostDepth)
        throw fieldError(field, `is in a chain of more than ${CONSTANTS.mostDepth} constants.`);
      for (const part of this.parser.parse(constant.value, field)) {
        for (const used of typeof part === 'string' ? [] : namesIn(part.name))
          if (!(used === name && this.fillers.has(name))) define(used, [...chain, name]);
      }
      const fill = this.text(constant.value, field);
      // Kept for the run, since constants that each use the last one twice would take for ever.
      let last: { run: Combination; value: string } | undefined;
      this.fillers.set(name, (run) => {
        if (last?.run !== run) last = { run, value: fill(run) };
        if (last.value.length > CONSTANTS.mostCharacters) throw fieldError(field, 'comes to more than 1 MB.');
        return last.value;
      });
      waiting.delete(name);
    };
    for (const name of Object.keys(constants)) define(name, []);
  }
}
