import { writeFileLine } from '../connection/files';
import { quote } from '../connection/quote';
import type { BatchDialect } from '../schedulers/scheduler';

/** How long a submit command may run. A claim that is older than this and has no answer is dead. */
export const SUBMIT_SECONDS = 150;
const STALE_MINUTES = 3;

/** One try at queueing an array, as its folder on the cluster tells. */
export interface Claim {
  number: number;
  runs: number[];
  /** `doubtful` means that the scheduler may have it, so its runs must not be sent again. */
  outcome: 'queued' | 'refused' | 'doubtful';
  arrayId: string | null;
  /** What the scheduler said besides the id. */
  words: string;
  stale: boolean;
}

/** What the scheduler calls the array of a claim. It is unique, so that a lost reply can be made up for. */
export function arrayName(sweepId: string, number: number): string {
  return number === 0 ? sweepId : `${sweepId}.${number}`;
}

export function readClaimsScript(sweepFolder: string): string {
  return `(cd ${quote(`${sweepFolder}/submissions`)} && {
  printf 'claim %s\\n' *
  find . -maxdepth 1 -mmin +${STALE_MINUTES} | sed 's,^./,stale ,'
  grep -as '' /dev/null */runs */reply */errors */receipt */found */abandoned
}) || :`;
}

export function parseClaims(output: string, dialect: BatchDialect): Claim[] {
  const files = new Map<string, string[]>();
  for (const [, path = '', line = ''] of output.matchAll(/^(\d+\/\w+):(.*)$/gm)) {
    const lines = files.get(path) ?? [];
    lines.push(line);
    files.set(path, lines);
  }
  const stale = new Set(output.match(/(?<=^stale )\d+$/gm));
  const claims = (output.match(/(?<=^claim )\d+$/gm) ?? []).map((name): Claim => {
    const text = (file: string): string => files.get(`${name}/${file}`)?.join('\n') ?? '';
    const arrayId = text('found') || dialect.arrayIdIn(text('reply'));
    const failed = !['', '0'].includes(text('receipt')) && !dialect.mayHaveQueued(text('errors'));
    return {
      number: Number(name),
      runs: files.get(`${name}/runs`)?.map(Number) ?? [],
      outcome: arrayId ? 'queued' : failed || text('abandoned') ? 'refused' : 'doubtful',
      arrayId,
      words: text('errors').trim(),
      stale: stale.has(name),
    };
  });
  return claims.sort((a, b) => a.number - b.number);
}

/**
 * Claims a number with `mkdir`, which only one process can do, and submits under it: the intent before, the receipt
 * after. Losing the claim does nothing. A cut link does not stop it, since all output goes to files.
 */
export function claimAndSubmitScript(folder: string, files: Record<string, string>, submit: string): string {
  const writes = Object.entries({ ...files, intent: `${submit}\n` }).map(([name, text]) => writeFileLine(name, text));
  return `if complaint=$(mkdir ${quote(folder)} 2>&1); then
  (
    cd ${quote(folder)} || exit
    { ${writes.join(' &&\n')}; } || { date +%s >abandoned; exit 1; }
    sh intent >reply 2>errors
    echo $? >receipt
  ) || exit
elif [ ! -d ${quote(folder)} ]; then
  echo "$complaint" >&2
  exit 1
fi`;
}

/** Records what a lookup by name showed about a doubtful claim. */
export function settleScript(folder: string, arrayId: string | null): string {
  return arrayId === null
    ? `date +%s >${quote(`${folder}/abandoned`)}`
    : writeFileLine(`${folder}/found`, `${arrayId}\n`);
}
