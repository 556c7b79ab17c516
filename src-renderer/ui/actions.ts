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

/** For a control whose name says what a click does. */
export const offeringItself = (detail?: string): Attachment<HTMLElement> =>
  offering((control) => {
    const label = (control.ariaLabel ?? control.innerText).replace(/\s+/g, ' ').trim();
    return control.matches(':disabled, [aria-haspopup]') ? [] : [{ label, detail, run: () => control.click() }];
  });

/** Those in the part of the page that the selector names. */
export const offeredActions = (part: string): Action[] =>
  [...document.querySelectorAll<HTMLElement>(`${part} [data-offers]`)].flatMap((control) =>
    control.offsetParent === null ? [] : (offers.get(control)?.() ?? []),
  );
