/** Hands a file to the user, through the host's own way of saving a download. */
export function saveFile(name: string, content: BlobPart, type: string): void {
  const href = URL.createObjectURL(new Blob([content], { type }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The mark at its start makes a spreadsheet read it as UTF-8. */
export const saveCsv = (name: string, text: string): void => saveFile(`${name}.csv`, `\uFEFF${text}`, 'text/csv');
