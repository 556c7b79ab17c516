/* eslint-disable no-control-regex -- control characters are the subject here */

const ESCAPE_SEQUENCE = /\x1b(?:\[[0-?]*[ -/]*[@-~]|\][^\x07\x1b\n]*(?:\x07|\x1b\\))/g;
const CONTROL_CHARACTER = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;

/** Drops whatever a terminal would obey instead of print. Tabs and line ends stay. */
export function withoutEscapes(text: string): string {
  return text.replace(ESCAPE_SEQUENCE, '').replace(CONTROL_CHARACTER, '');
}

export function oneLine(text: string): string {
  return withoutEscapes(text).replace(/[\t\r\n]+/g, ' ');
}
