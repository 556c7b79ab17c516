import type { Question } from '../contract/clusters';
import { signInError } from './transport';

export const MAX_TRIES = 3;

/** Puts a question to the user. It throws if they decline, or when `signal` aborts. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<string[]>;

/** One attempt to sign in: whom it may ask, and how it reports progress. */
export class SignIn {
  /** Whether a person had to answer something that they would have to answer again. */
  neededPerson = false;
  /** Whether a question is open, during which no time limit runs. */
  waitingForUser = false;

  constructor(
    /** Null when nobody asked for this attempt, so that it must neither prompt nor set off a push. */
    private readonly askUser: Ask | null,
    /** Passphrases by key file. They stay in memory, so that reconnecting needs no prompt. */
    readonly passphrases: Map<string, string>,
    readonly signal: AbortSignal,
    readonly reportStep: (step: string) => void,
  ) {}

  get attended(): boolean {
    return this.askUser !== null;
  }

  async confirmHostKey(question: Omit<Extract<Question, { kind: 'host-key' }>, 'kind'>): Promise<void> {
    await this.ask({ kind: 'host-key', ...question }, `${question.host} has a host key that is not known yet.`);
  }

  async passphrase(file: string, wasWrong: boolean): Promise<string> {
    const instructions = wasWrong ? 'That passphrase was wrong.' : '';
    const fields = [{ label: `Passphrase for ${file}`, echo: false }];
    const question: Question = { kind: 'secrets', title: 'Unlock your key', instructions, fields };
    const [answer = ''] = await this.ask(question, `The key ${file} needs its passphrase.`);
    return answer;
  }

  /** Asks for a password, or whatever else the server wants, in the server's words. */
  challenge(account: string, instructions: string, fields: { label: string; echo: boolean }[]): Promise<string[]> {
    this.neededPerson = true;
    const question: Question = { kind: 'secrets', title: `Sign in as ${account}`, instructions, fields };
    return this.ask(question, `${account} needs a password or a code.`);
  }

  private async ask(question: Question, ifUnattended: string): Promise<string[]> {
    if (!this.askUser) throw signInError(ifUnattended);
    this.waitingForUser = true;
    try {
      return await this.askUser(question, this.signal);
    } finally {
      this.waitingForUser = false;
    }
  }
}
