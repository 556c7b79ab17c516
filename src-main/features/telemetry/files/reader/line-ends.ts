export const [NEWLINE, RETURN] = [10, 13];

export const endsLine = (byte: number): boolean => byte === NEWLINE || byte === RETURN;

export const afterLastLine = (bytes: Buffer): number =>
  Math.max(bytes.lastIndexOf(NEWLINE), bytes.lastIndexOf(RETURN)) + 1;
