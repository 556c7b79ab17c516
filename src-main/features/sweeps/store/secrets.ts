import { privately, writeFileLine } from '../../../platform/connection/files';
import { quote, words } from '../../../platform/connection/quote';
import type { Ask } from '../../../platform/connection/sign-in';
import { inputError } from '../../../contract/common';
import { secretsFolder } from '../../../schedulers/runner/layout';

export type Secrets = Map<string, string>;

/** Takes each from this computer's environment, and asks for the others, except those that the sweep `has` already. */
export async function gatherSecrets(names: string[], ask: Ask, has: string[] = []): Promise<Secrets> {
  const secrets: Secrets = new Map(names.flatMap((name) => (process.env[name] ? [[name, process.env[name]]] : [])));
  const missing = names.filter((name) => !secrets.has(name) && !has.includes(name));
  if (missing.length === 0) return secrets;
  const question = {
    kind: 'secrets' as const,
    title: 'Secrets for the sweep',
    instructions: "They go into a private file in the sweep's folder, and are not kept on this computer.",
    fields: missing.map((label) => ({ label, echo: false })),
    remember: null,
    instead: `Set ${missing.join(', ')} in the environment.`,
  };
  const answer = await ask(question, new AbortController().signal).catch(() => null);
  for (const [index, name] of missing.entries()) {
    const value = answer?.values[index];
    if (!value) throw inputError(`The secret ${name} was not given, so nothing was submitted.`);
    secrets.set(name, value);
  }
  return secrets;
}

/** A file each, so that a retry can replace one. */
export function writeSecretsLines(sweep: string, secrets: Secrets): string[] {
  if (secrets.size === 0) return [];
  const folder = secretsFolder(sweep);
  return [
    `mkdir -p -m 700 ${quote(folder)}`,
    ...[...secrets].map(([name, value]) =>
      privately([writeFileLine(`${folder}/${name}`, `export ${name}=${quote(value)}\n`)], [`${folder}/${name}`]),
    ),
  ];
}

/** Gives a submission the `secrets.sh` that its runs read. Unlike the sweep's folder, it reaches a pool's workers. */
export const joinSecretsLine = (sweep: string, names: string[]): string =>
  `true >secrets.sh && chmod 600 secrets.sh && cat ${words(names.map((name) => `${secretsFolder(sweep)}/${name}`))} >secrets.sh`;
