// Standard test functions for optimisers, less their minimum. Each formula reads alike in JavaScript and in Python.
const between = (low: number, high: number) => ({ uniform: [low, high] });
const named = (count: number, range: object) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`x${index}`, range]));
const sumOver = (count: number, term: (index: number) => string) =>
  `(${Array.from({ length: count }, (_, index) => term(index)).join(' + ')})`;

const branin = (x: string, y: string) =>
  `(${y} - 5.1 / (4 * pi**2) * ${x}**2 + 5 / pi * ${x} - 6)**2 + 10 * (1 - 1 / (8 * pi)) * cos(${x}) + 10 - 0.397887`;

const HARTMANN = [
  [1, [10, 3, 17, 3.5, 1.7, 8], [1312, 1696, 5569, 124, 8283, 5886]],
  [1.2, [0.05, 10, 17, 0.1, 8, 14], [2329, 4135, 8307, 3736, 1004, 9991]],
  [3, [3, 3.5, 1.7, 10, 17, 8], [2348, 1451, 3522, 2883, 3047, 6650]],
  [3.2, [17, 8, 0.05, 10, 0.1, 14], [4047, 8828, 8732, 5743, 1091, 381]],
] as const;
const hartmann = sumOver(4, (row) => {
  const [height, widths, centre] = HARTMANN[row];
  return `${height} * exp(-${sumOver(6, (axis) => `${widths[axis]} * (x${axis} - ${centre[axis] / 1e4})**2`)})`;
});

export const PROBLEMS = [
  { name: 'Branin', parameters: { x: between(-5, 10), y: between(0, 15) }, formula: branin('x', 'y') },
  { name: 'Hartmann, 6 dimensions', parameters: named(6, between(0, 1)), formula: `3.32237 - ${hartmann}` },
  {
    name: 'Rosenbrock, 3 on a log scale',
    parameters: named(3, { logUniform: [1e-5, 1e5] }),
    formula: sumOver(2, (at) => `100 * (log10(x${at + 1}) - log10(x${at})**2)**2 + (1 - log10(x${at}))**2`),
  },
  {
    name: 'Styblinski-Tang, 4 dimensions',
    parameters: named(4, between(-5, 5)),
    formula: `${sumOver(4, (at) => `x${at}**4 - 16 * x${at}**2 + 5 * x${at}`)} / 2 + 4 * 39.166166`,
  },
  {
    name: 'Ackley, 2 categorical and 2 continuous',
    parameters: { x0: [9, -3, 0, 6, -12], x1: [-6, 12, 3, 0, -9], x2: between(-10, 20), x3: between(-20, 10) },
    formula: `20 + exp(1) - 20 * exp(-0.2 * sqrt(${sumOver(4, (at) => `x${at}**2`)} / 4)) - exp(${sumOver(4, (at) => `cos(2 * pi * x${at})`)} / 4)`,
  },
  {
    name: 'Branin with all four kinds',
    parameters: {
      rate: { logUniform: [1e-5, 1e10] },
      y: between(0, 15),
      layers: { integer: [1, 12] },
      kind: [2, 0, 5, 1],
    },
    formula: `${branin('log10(rate)', 'y')} + (layers - 4)**2 / 4 + kind`,
  },
].map((problem) => {
  const names = Object.keys(problem.parameters);
  const value = new Function(...names, `const { PI: pi, cos, exp, log10, sqrt } = Math; return ${problem.formula}`);
  return {
    ...problem,
    regret: (given: Record<string, string>): number => value(...names.map((name) => Number(given[name]))),
  };
});
