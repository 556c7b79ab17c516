/** Viridis, whose lightness rises evenly. */
const RAMP = [
  [68, 1, 84],
  [59, 82, 139],
  [33, 145, 140],
  [94, 201, 98],
  [253, 231, 37],
] as const;

export function rampColour(share: number): string {
  const at = Math.min(0.999, Math.max(0, share)) * (RAMP.length - 1);
  const [from = RAMP[0], to = RAMP[0]] = RAMP.slice(Math.floor(at));
  return `rgb(${from.map((part, index) => Math.round(part + ((to[index] ?? 0) - part) * (at % 1))).join()})`;
}
