/** Cuts a byte stream at a marker, however the chunks fall, without copying what it has already searched. */
export class MarkerSplitter {
  readonly parts: Buffer[] = [];
  private readonly marker: Buffer;
  private searched: Buffer[] = [];
  private tail: Buffer = Buffer.alloc(0);

  constructor(marker: string) {
    this.marker = Buffer.from(marker);
  }

  push(chunk: Buffer): void {
    let rest = Buffer.concat([this.tail, chunk]);
    for (let at = rest.indexOf(this.marker); at >= 0; at = rest.indexOf(this.marker)) {
      this.parts.push(Buffer.concat([...this.searched, rest.subarray(0, at)]));
      this.searched = [];
      rest = rest.subarray(at + this.marker.length);
    }
    const cut = Math.max(0, rest.length - this.marker.length + 1);
    this.searched.push(rest.subarray(0, cut));
    this.tail = rest.subarray(cut);
  }
}
