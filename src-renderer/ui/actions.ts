import type { Attachment } from 'svelte/attachments';

export interface Action {
  label: string;
  run: () => unknown;
  /** What it belongs to, or its shortcut. */
  detail?: string;
}

const offers = new WeakMap<Element, () => Action[]>();

/** Puts what a control does into the palette, for as long as it is on the screen. */
export const offering =
  (actions: (control: HTMLElement) => Action[]): Attachment<HTMLElement> =>
  (control) => {
    control.dataset.offers = '';
    offers.set(control, () => actions(control));
  };

function clicking(control: HTMLElement, given?: string): Action[] {
  const label = (control.ariaLabel ?? control.innerText).replace(/\s+/g, ' ').trim();
  // The group tells one row's button from the next one's.
  const detail = given ?? control.closest('[role=group]')?.ariaLabel ?? undefined;
  return control.matches(':disabled, [aria-haspopup]') ? [] : [{ label, detail, run: () => control.click() }];
}

/** For a control whose name says what a click does. */
export const offeringItself = (detail?: string): Attachment<HTMLElement> =>
  offering((control) => clicking(control, detail));

/** Links and checkboxes are offered as they are, but for those in the cells of a table. */
const OFFERED = ':is([data-offers], :is(button.link, label:has(> [type=checkbox])):not(td *))';

/** Those in the part of the page that the selector names. */
export const offeredActions = (part: string): Action[] =>
  [...document.querySelectorAll<HTMLElement>(`${part} ${OFFERED}`)].flatMap((control) =>
    control.offsetParent === null ? [] : (offers.get(control)?.() ?? clicking(control)),
  );
