import type { Attachment } from 'svelte/attachments';

/** Shows a dialog, and gives the focus back to where it was when the dialog goes. */
export const modal: Attachment<HTMLDialogElement> = (dialog) => {
  const opener = document.activeElement;
  dialog.showModal();
  dialog.querySelector<HTMLElement>('[data-initial-focus]')?.focus();
  return () => {
    dialog.close();
    if (opener instanceof HTMLElement) opener.focus();
  };
};
