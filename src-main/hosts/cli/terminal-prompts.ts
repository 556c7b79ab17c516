import { createInterface } from 'node:readline';
import { Writable } from 'node:stream';
import type { Question } from '../../contract/clusters';
import { inputError, JobdeckError, withoutEscapes } from '../../contract/common';
import { note } from './output';

/** Null if the user presses Ctrl-C or Ctrl-D. */
function readLine(label: string, echo: boolean, signal: AbortSignal): Promise<string | null> {
  const output = echo ? process.stderr : new Writable({ write: (_chunk, _encoding, done) => done() });
  const terminal = createInterface({ input: process.stdin, output, terminal: true, signal });
  const [, above = '', prompt = ''] = /^([^]*\n)?(.*)$/.exec(withoutEscapes(label).trimEnd() + ' ') ?? [];
  process.stderr.write(above + (echo ? '' : prompt));
  return new Promise((resolve) => {
    let answer: string | null = null;
    terminal.on('SIGINT', () => terminal.close());
    terminal.on('close', () => {
      if (!echo || answer === null) process.stderr.write('\n');
      resolve(answer);
    });
    terminal.question(prompt, (line) => {
      answer = line;
      terminal.close();
    });
  });
}

/** Puts a sign-in question on the terminal. Null declines. */
export async function askOnTerminal(question: Question, signal: AbortSignal): Promise<string[] | null> {
  if (question.kind === 'host-key') {
    note(
      `The host ${question.host} is not known yet. Its ${question.keyType} key has the fingerprint\n  ${question.fingerprint}`,
    );
    const answer = await readLine(`Trust it and add it to ${question.file}? (yes/no)`, true, signal);
    return /^y(es)?$/i.test(answer?.trim() ?? '') || answer?.trim() === question.fingerprint ? [] : null;
  }
  note([question.title, question.instructions].filter(Boolean).join('\n'));
  const answers: string[] = [];
  for (const { label, echo } of question.fields) {
    const answer = await readLine(/[:?]\s*$/.test(label) ? label : `${label}:`, echo, signal);
    if (answer === null) return null;
    answers.push(answer);
  }
  return answers;
}

export function noTerminalError(question: Question): JobdeckError {
  const need =
    question.kind === 'host-key'
      ? `The host key of ${question.host} (${question.keyType} ${question.fingerprint}) is not known yet`
      : `${question.title}: "${question.fields.map(({ label }) => label.trim()).join('", "')}" needs an answer`;
  const hint =
    question.kind === 'host-key'
      ? 'Run this once in a terminal to confirm it.'
      : 'Run this in a terminal, or use a key in an SSH agent.';
  const instead = question.kind === 'secrets' ? question.instead : undefined;
  const message = `${need}, and there is no terminal to ask on.`;
  return instead ? inputError(message, { hint: instead }) : new JobdeckError('sign-in', message, { hint });
}

/** `instead` says how to answer without a terminal. */
export async function confirm(question: string, instead = 'Add --yes.'): Promise<boolean> {
  if (!process.stdin.isTTY) throw inputError(`${question} There is no terminal to ask on.`, { hint: instead });
  const answer = await readLine(`${question} [y/N]`, true, new AbortController().signal);
  return /^y(es)?$/i.test(answer?.trim() ?? '');
}

/** Gives the letter of the chosen answer. `instead` says how to answer without a terminal. */
export async function choose(question: string, answers: Record<string, string>, instead: string): Promise<string> {
  if (!process.stdin.isTTY) throw inputError(question, { hint: instead });
  const offer = Object.entries(answers).map(([letter, meaning]) => `${letter}: ${meaning}`);
  const typed = await readLine(`${question}\n${offer.join(', ')}?`, true, new AbortController().signal);
  const letter = typed?.trim().charAt(0).toLowerCase() ?? '';
  if (Object.hasOwn(answers, letter)) return letter;
  throw inputError('Nothing was submitted.', { hint: instead });
}
