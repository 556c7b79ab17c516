import { inputError, newToken } from '$contract/common';
import { api } from '../../state/core';

const PIECE_BYTES = 4 * 2 ** 20;

function base64Of(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).replace(/^data:[^,]*,?/, ''));
    reader.onerror = () =>
      reject(inputError('A browser can hand over only files.', { hint: "Type a folder's path, or choose it." }));
    reader.readAsDataURL(blob);
  });
}

/** Where a dropped file is. A browser does not tell, so there the core is given a copy. */
export async function pathOfDropped(file: File, onprogress: (share: number) => void): Promise<string> {
  let path = window.jobdeck && ((file as File & { path?: string }).path ?? window.jobdeck.pathOf(file));
  if (path) return path;
  const token = newToken();
  for (let from = 0; !path || from < file.size; from += PIECE_BYTES) {
    onprogress(from / (file.size || 1));
    path = await api.receiveDropped({
      token,
      name: file.name,
      base64: await base64Of(file.slice(from, from + PIECE_BYTES)),
    });
  }
  return path;
}
