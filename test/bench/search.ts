// TPE beside Optuna's and beside random draws, and early stopping on simulated learning curves.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { uniformFloat64 } from 'pure-rand/distribution/uniformFloat64';
import { mersenne } from 'pure-rand/generator/mersenne';
import { parseDefinition } from '../../src-main/features/sweeps/plan/definition';
import { spaceOf } from '../../src-main/features/sweeps/plan/search-space';
import { hopelessAmong } from '../../src-main/features/sweeps/search/early-stop';
import { drawRuns } from '../../src-main/features/sweeps/search/sampler';
import { PROBLEMS } from '../support/test-functions';

const [SEEDS, FIRST_SEED, TRIALS] = [Number(process.env.SEEDS ?? 30), Number(process.env.FIRST_SEED ?? 0), 60];
const PREFIX = '/var/tmp/jobdeck-optuna';
const seeds = Array.from({ length: SEEDS }, (_, index) => FIRST_SEED + index);
const median = (values: number[]) =>
  values
    .sort((a, b) => a - b)
    .slice((SEEDS - 1) >> 1, (SEEDS >> 1) + 1)
    .reduce((a, b, _, two) => a + b / two.length, 0);

function regretOf({ parameters, regret }, method: string, seed: number, parallel = 1) {
  const search = { method, runs: TRIALS, seed };
  const definition = parseDefinition({ name: '-', script: '-', parameters, search, objective: { minimize: 'y' } });
  const [space, tried] = [spaceOf(definition), []];
  while (tried.length < TRIALS) {
    const open = tried.filter(({ loss }) => loss === 'open');
    if (open.length === parallel) open[0].loss = regret(open[0].parameters);
    tried.push({ ...drawRuns(space, definition.search, tried, 1)[0], loss: 'open' });
  }
  return Math.min(...tried.map((run) => regret(run.parameters)));
}

const OPTUNA = `import json, sys, optuna
from math import *
optuna.logging.set_verbosity(optuna.logging.ERROR)
def suggest(trial, name, given):
    if isinstance(given, list): return trial.suggest_categorical(name, given)
    (kind, bounds), = given.items()
    return trial.suggest_int(name, *bounds) if kind == 'integer' else trial.suggest_float(name, *bounds, log=kind == 'logUniform')
def best(problem, seed):
    study = optuna.create_study(sampler=optuna.samplers.TPESampler(seed=seed))
    value = lambda trial: eval(problem['formula'], dict(globals(), **{name: suggest(trial, name, given) for name, given in problem['parameters'].items()}))
    study.optimize(value, n_trials=${TRIALS})
    return study.best_value
print(json.dumps([optuna.__version__, [[best(problem, seed) for seed in ${JSON.stringify(seeds)}] for problem in json.load(sys.stdin)]]))`;

function compareSamplers() {
  if (!existsSync(`${PREFIX}/bin/optuna`))
    execFileSync('micromamba', ['create', '-yq', '--prefix', PREFIX, '--channel', 'conda-forge', 'optuna']);
  const output = execFileSync(`${PREFIX}/bin/python`, ['-c', OPTUNA], { input: JSON.stringify(PROBLEMS) });
  const [version, regrets] = JSON.parse(output.toString());
  console.table(
    PROBLEMS.map((problem, index) => {
      const ours = (method: string, parallel?: number) =>
        median(seeds.map((seed) => regretOf(problem, method, seed, parallel)));
      const [own, theirs] = [ours('tpe'), median(regrets[index])];
      return {
        function: problem.name,
        Jobdeck: own.toPrecision(3),
        [`Optuna ${version}`]: theirs.toPrecision(3),
        'ratio (at most 1.2)': (own / theirs).toFixed(2),
        random: ours('random').toPrecision(3),
        'Jobdeck, 8 at once': ours('tpe', 8).toPrecision(3),
      };
    }),
  );
}

const SWEEPS = { count: 200, runs: 60, parallel: 8, epochs: 50 };

/** Each falls from 1 to its own end at its own speed, so curves cross, and has 3 % noise. */
function learningCurves(seed: number) {
  const generator = mersenne(seed);
  const random = () => uniformFloat64(generator);
  return Array.from({ length: SWEEPS.runs }, () => {
    const [end, epochs] = [0.1 + 0.6 * random(), 2 * 5 ** random()];
    const noise = () => 1 + 0.03 * Math.sqrt(-2 * Math.log(1 - random())) * Math.cos(2 * Math.PI * random());
    return Array.from({ length: SWEEPS.epochs }, (_, at) => (end + (1 - end) * Math.exp(-(at + 1) / epochs)) * noise());
  });
}

function simulate(losses: number[][], rule) {
  const curves = losses.map((all) => ({ all, state: 'waiting', points: [] }));
  const inState = (state: string) => curves.filter((curve) => curve.state === state);
  do {
    for (const curve of inState('waiting').slice(0, SWEEPS.parallel - inState('running').length))
      curve.state = 'running';
    for (const curve of inState('running'))
      if (curve.points.push([curve.points.length + 1, curve.all[curve.points.length]]) === SWEEPS.epochs)
        curve.state = 'completed';
    for (const curve of hopelessAmong(
      curves.filter(({ state }) => state !== 'waiting'),
      rule,
    ).keys())
      curve.state = 'pruned';
  } while (inState('running').length + inState('waiting').length > 0);
  const bestOf = (some: typeof curves) => Math.min(...some.flatMap(({ all }) => all));
  const spent = curves.reduce((sum, { points }) => sum + points.length, 0);
  return { saved: 1 - spent / SWEEPS.runs / SWEEPS.epochs, excess: bestOf(inState('completed')) / bestOf(curves) - 1 };
}

function compareRules() {
  const percent = (values: number[]) => `${((100 * values.reduce((a, b) => a + b)) / values.length).toFixed(1)} %`;
  const rules = ['median', 'halving'].flatMap((method) => [3, 10].map((after) => ({ method, after })));
  console.table(
    rules.map((rule) => {
      const outcomes = Array.from({ length: SWEEPS.count }, (_, seed) => simulate(learningCurves(seed), rule));
      return {
        ...rule,
        'epochs saved': percent(outcomes.map(({ saved }) => saved)),
        'stops the true best': percent(outcomes.map(({ excess }) => Number(excess > 0))),
        'mean loss above the true best': percent(outcomes.map(({ excess }) => excess)),
      };
    }),
  );
}

export default function run() {
  compareSamplers();
  compareRules();
}
