/* eslint-disable svelte/prefer-svelte-reactivity -- each change replaces the set, which is far cheaper for 50,000 rows */

/** Which rows of a table are selected, and which one the keyboard is on. Rows are known by key, so it outlives a refresh. */
export class Selection {
  keys = $state.raw<ReadonlySet<string>>(new Set());
  current = $state<string | null>(null);
  private anchor: string | null = null;

  only(key: string): void {
    this.keys = new Set([key]);
    this.current = this.anchor = key;
  }

  toggle(key: string): void {
    const keys = new Set(this.keys);
    if (!keys.delete(key)) keys.add(key);
    this.keys = keys;
    this.current = this.anchor = key;
  }

  extendTo(key: string, order: readonly string[]): void {
    const to = order.indexOf(key);
    const from = order.includes(this.anchor ?? '') ? order.indexOf(this.anchor ?? '') : to;
    this.keys = new Set(order.slice(Math.min(from, to), Math.max(from, to) + 1));
    this.current = key;
  }

  /** An arrow key. With Ctrl it leaves the selection as it is, so that Space can add a distant row. */
  stepTo(key: string, order: readonly string[], { shiftKey, ctrlKey, metaKey }: KeyboardEvent): void {
    if (shiftKey) this.extendTo(key, order);
    else if (ctrlKey || metaKey) this.current = key;
    else this.only(key);
  }

  set(keys: readonly string[]): void {
    this.keys = new Set(keys);
  }
}
