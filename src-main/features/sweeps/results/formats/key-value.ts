import { cellOf, type Format, type Row } from './format';

const NUMBER = String.raw`[+-]?(?:(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?|nan|NaN|inf)`;
const WORD = String.raw`\p{L}[\p{L}\p{N}_./@()%+-]{0,79}`;
const PART_OF_DATA = String.raw`(?:[Tt]rain(?:ing)?|[Vv]al(?:id(?:ation)?)?|[Ee]val|[Tt]est) `;

/** `loss=0.31`. In `val loss=0.31` the first word belongs to the name. */
const ASSIGNED = new RegExp(
  String.raw`(?<=^|[\s,;|[({])((?:${PART_OF_DATA})?[\p{L}_][\p{L}\p{N}_./@-]{0,79})(?:=| = )("[^"]*"|'[^']*'|(?:[^\s,;|\])}=]|,(?=\d))+)(?![^\s,;|\])}])`,
  'gu',
);
/** A number with a percent sign, in seconds, at the end of a sentence, or as PyTorch prints it. */
const DRESSED_NUMBER = /^(?:(?:tensor|np\.\w+)\()?([+-]?\d+(?:\.\d+)?(?:e[+-]?\d+)?)[%s]?\.?$/;
/** `loss: 0.31`, `val_loss:3.5` or `train loss 3.2`. */
const NAMED = new RegExp(
  String.raw`(?<=^|[\s,;|[(])((?:${WORD} ){0,2}${WORD})(: *| +)(${NUMBER})(ms|[%s])?(?=\.?$|[\s;|\])]|,(?!\d)|\. )`,
  'gu',
);
/** `step 20:`, `Epoch [3/10]` or `step:20/20`. */
const COUNTER =
  /(?<=^|[\s,;|[(])((?:global[_ ])?step|epoch|iter(?:ation)?|batch|round)(?: *[:=] *| +)\[?(\d+(?:\.\d+)?)(?: *\/ *[\d?]+)?\]?(?=$|[\s,;|)]|:(?!\d)):?/gi;
/** What tqdm, and so Lightning, prints after the rate. */
const BAR_VALUES = /\[[\d:]+(?:<[\d:?]+)?, +[\d.?]+ ?\w+\/\w+, ((?:[^[\]]|\[[^[\]]*\])*)\]\s*$/;
const KERAS_BAR = /^ *(?:(\d+)\/(\d+|Unknown) [-[━]|(?:- )?\d+s - )/;
const KERAS_VALUE = new RegExp(String.raw` - ((?:(?! - )[^:])+): (${NUMBER})(?= |$)`, 'g');
/** A row of the table that Lightning prints after a test. */
const TABLE_ROW = new RegExp(String.raw`^│ +([^│]+?) +│ +(${NUMBER}) +│$`);

const PROSE = /(^| )(from|to|of|in|at|is|and|with|for|on|by|after|than|the)( |$)/;
const METRIC =
  /loss|(?<![a-z])(acc(uracy)?|err|error[ _]rate|score|f1|auc|auroc|precision|recall|m?ap|psnr|ssim|m?iou|dice|bleu|rouge|[wc]er|ppl|perplexity|reward|mae|r?mse|r2|top-?[15])(?![a-z])/i;

const spelled = (name: string): string => name.trim().replace(/ +/g, '_');
const valueOf = (text: string) =>
  /^(["']).*\1$/.test(text) ? text.slice(1, -1) : cellOf(text.replace(DRESSED_NUMBER, '$1'));

/** In a bar, a name is all that stands before its `=`. */
function barValues(text: string): Row {
  const pairs = text.split(/, (?=[^,]*=)/).flatMap((part) => {
    const [, name, value = ''] = /^(.+)=(.*?)(?:, \.\.\.)?$/.exec(part) ?? [];
    return name === undefined ? [] : [[spelled(name), valueOf(value.trim())] as const];
  });
  return new Map(pairs);
}

/** A name and a number are common in any text, so they count only beside a step or a well-known metric. */
function namedValues(text: string, isTraining: boolean): Row {
  const pairs = [...text.matchAll(NAMED)].flatMap(([, name = '', separator = '', number = '', unit]) =>
    PROSE.test(name) || !(isTraining || separator.startsWith(':'))
      ? []
      : [[spelled(name) + (unit === 'ms' ? '_ms' : ''), cellOf(number)] as const],
  );
  return new Map(isTraining || pairs.some(([name]) => METRIC.test(name)) ? pairs : []);
}

/** Values with their names, as programs and the common trainers print them. */
export class KeyValueFormat implements Format {
  readonly kind = 'series';
  readonly keys = [];
  /** Keras prints it on a line of its own. */
  private epoch: number | null = null;

  read(text: string): Row[] {
    return text.split('\n').flatMap((line) => {
      const row = /[=\d]|nan|inf/i.test(line) ? this.readLine(line.replaceAll('\u00a0', ' ')) : null;
      return row?.size ? [row] : [];
    });
  }

  private readLine(line: string): Row {
    const [isKeras, done, total] = KERAS_BAR.exec(line) ?? [];
    if (isKeras && line.includes(' - ') && !/\w=/.test(line)) {
      // Until the epoch's end, its values are those of the batches so far.
      const parts = done === total && !line.includes('ETA:') ? [...line.matchAll(KERAS_VALUE)] : [];
      const values = parts.map(([, name = '', number = '']) => [spelled(name), cellOf(number)] as const);
      return new Map([
        ...(this.epoch === null || values.length === 0 ? [] : [['epoch', this.epoch] as const]),
        ...values,
      ]);
    }
    const [, metric, figure = ''] = TABLE_ROW.exec(line) ?? [];
    if (metric) return new Map([[spelled(metric), cellOf(figure)]]);

    const bar = BAR_VALUES.exec(line);
    const counters: Row = new Map();
    const assigned: Row = new Map();
    const rest = line
      .slice(0, bar?.index)
      .replace(COUNTER, (whole, name: string, count: string) => {
        const isAssigned = whole.includes('=');
        (isAssigned ? assigned : counters).set(isAssigned ? spelled(name) : spelled(name).toLowerCase(), Number(count));
        return ';';
      })
      .replace(ASSIGNED, (_, name: string, value: string) => (assigned.set(spelled(name), valueOf(value)), ';'));
    const named = bar ? barValues(bar[1] ?? '') : namedValues(rest, counters.size > 0 && !rest.includes('%|'));
    if (assigned.size + named.size > 0) return new Map([...counters, ...assigned, ...named]);
    if (/^Epoch \d+\/\d+\s*$/.test(line)) this.epoch = Number(counters.get('epoch'));
    return named;
  }
}
