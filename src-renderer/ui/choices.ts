/** An option of a select. */
export interface Choice {
  value: string;
  label: string;
}

export const toChoice = (name: string): Choice => ({ value: name, label: name });

/** From labels by their values. */
export const choicesOf = (labels: Record<string, string> | string[]): Choice[] =>
  Object.entries(labels).map(([value, label]) => ({ value, label }));

/** Puts first the empty value, which leaves the choice open. */
export const anyOr = (label: string, choices: (Choice | string)[]): Choice[] => [
  { value: '', label },
  ...choices.map((choice) => (typeof choice === 'string' ? toChoice(choice) : choice)),
];
