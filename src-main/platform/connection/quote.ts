import { inputError } from '../../contract/common';

/** One shell word that means exactly `text`. Every command is built with this. */
export function quote(text: string): string {
  if (text.includes('\0')) throw inputError('Text with a NUL character cannot be passed to a shell.');
  // zsh expands a leading "=".
  return /^(?!=)[\w@%+=:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function words(texts: readonly string[]): string {
  return texts.map(quote).join(' ');
}

/**
 * One shell word for a folder as users type it: a leading `~` and `$NAME` are expanded, and all else is literal.
 * An unset variable stops the script, where the shell would silently use `/`.
 */
export function quotePath(path: string): string {
  return path
    .replace(/^~(?=\/|$)/, () => '${HOME}')
    .split(/(\$\{[A-Za-z_]\w*\}|\$[A-Za-z_]\w*)/)
    .filter((part) => part !== '')
    .map((part) => {
      const variable = /^\$(?:\{([A-Za-z_]\w*)\}|([A-Za-z_]\w*))$/.exec(part);
      return variable ? `"\${${variable[1] ?? variable[2] ?? ''}:?is not set}"` : quote(part);
    })
    .join('');
}

/** Whether a word from `quotePath` starts at the root, or with a variable such as `$HOME`. */
export const isAbsoluteWord = (word: string): boolean => /^('?\/|"\$)/.test(word);
