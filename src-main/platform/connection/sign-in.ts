import type { Answer, Question } from '../../contract/clusters';
import type { Vault } from '../storage/secret-store';
import { signInError } from './transport';

/** A sign-in that the server drew out for longer than this may have waited for a push. */
const PROMPT_SIGN_IN_MS = 4000;

/** Puts a question to the user. It throws if they decline, or when `signal` aborts. */
export type Ask = (question: Question, signal: AbortSignal) => Promise<Answer>;

type Fields = Extract<Question, { kind: 'secrets' }>['fields'];

/** A one-time code is never kept, so only what is plainly a password may be remembered. */
function isPassword([field, ...others]: Fields): boolean {
  if (!field || others.length > 0 || field.echo) return false;
  return /password/i.test(field.label) && !/otp|oath|one.?time|code|token|\bpin\b|factor|\bnew\b|\+/i.test(field.label);
}

/** One attempt to sign in, over either transport: whom it may ask, what it may remember, and how it reports progress. */
export class SignIn {
  /** Whether a question is open, during which no time limit runs. */
  waitingForUser = false;
  /** Everything that the servers said for people to read. */
  banner = '';
  private bannerShown = 0;
  private readonly asked = new Set<string>();
  /** The password that was the last thing sent, and so is to blame if the server says no. */
  private lastSent: string | null = null;
  private hop = 0;
  private needsPresence = false;
  /** Null until the clock starts. It moves on by the time that the user takes. */
  private serverTimeFrom: number | null = null;
  private readonly given = new Map<string, { value: string; remember: boolean; hop: number }>();

  constructor(
    /** Null when nobody asked for this attempt, so that it must neither prompt nor set off a push. */
    private readonly askUser: Ask | null,
    private readonly vault: Vault,
    readonly signal: AbortSignal,
    readonly reportStep: (step: string) => void,
  ) {}

  /** Whether a password or keyboard-interactive method may be started, which in itself can send a push. */
  async mayUsePasswords(): Promise<boolean> {
    return this.askUser !== null || (await this.vault.list()).some(({ suffices }) => suffices);
  }

  /** The first host is about to be contacted. Time spent before that, as on a slow config, is no sign of a push. */
  startClock(): void {
    this.serverTimeFrom ??= Date.now();
  }

  /** One host of the route has let us in. */
  passHost(): void {
    this.hop += 1;
    this.lastSent = null;
  }

  /** The user has to do something outside the app, such as touch a key. */
  requirePresence(what: string): void {
    this.needsPresence = true;
    if (!this.askUser) throw signInError(what);
    this.reportStep(what);
  }

  async confirmHostKey(question: Omit<Extract<Question, { kind: 'host-key' }>, 'kind'>): Promise<void> {
    await this.ask({ kind: 'host-key', ...question }, `${question.host} has a host key that is not known yet.`);
  }

  /** Asking again for the same file and host means that the last answer was wrong. */
  async passphrase(file: string): Promise<string> {
    const key = `passphrase ${file}`;
    const earlier = this.given.get(key);
    const isWrong = earlier?.hop === this.hop;
    if (isWrong) await this.discard(key);
    const known = isWrong ? null : (earlier ?? (await this.vault.get(key)));
    if (known) return this.use(key, { values: [known.value], remember: earlier?.remember ?? false });
    const question: Question = {
      kind: 'secrets',
      title: 'Unlock your key',
      instructions: isWrong ? 'That passphrase was wrong. Leave it empty to try without this key.' : '',
      fields: [{ label: `Passphrase for ${file}`, echo: false }],
      // Passphrases stay in memory in any case.
      remember: (await this.vault.backend()) === 'keychain' ? 'keychain' : null,
    };
    const answer = await this.ask(question, `The key ${file} needs its passphrase.`);
    // As in ssh, an empty answer passes over the key.
    return answer.values[0] ? this.use(key, answer) : '';
  }

  /** Answers the server's questions from the vault, once, or else asks the user in the server's words. */
  async challenge(account: string, notes: string[], fields: Fields): Promise<string[]> {
    const key = isPassword(fields) ? `password ${this.hop} ${account}` : null;
    const wording = JSON.stringify([this.hop, account, fields]);
    const isRepeat = this.asked.has(wording);
    // A new round asks everything again, and only its first question needs the notice.
    if (isRepeat) this.asked.clear();
    this.asked.add(wording);
    if (key !== null && key === this.lastSent) await this.vault.forget(key);
    this.lastSent = null;
    // It is sent once at most. After a refused code it may well be right, so it stays remembered.
    const known = key === null || this.given.has(key) ? null : await this.vault.get(key);
    if (key !== null && known && (known.suffices || this.askUser)) {
      this.lastSent = key;
      return [this.use(key, { values: [known.value], remember: true })];
    }

    const lines = [
      this.banner.slice(this.bannerShown),
      isRepeat ? 'The sign-in was not accepted. Try again.' : '',
      ...notes,
    ];
    this.bannerShown = this.banner.length;
    const instructions = lines
      .map((line) => line.trim())
      .filter(Boolean)
      .join('\n\n');
    const remember = key === null ? null : await this.vault.backend();
    const question: Question = { kind: 'secrets', title: `Sign in as ${account}`, instructions, fields, remember };
    const answer = await this.ask(question, `${account} needs a password or a code.`);
    if (key === null) this.needsPresence = true;
    else this.use(key, answer);
    this.lastSent = key;
    return answer.values;
  }

  /** Keeps what may be kept, and says whether the next sign-in will need the user. */
  async finish(outcome: 'accepted' | 'refused' | 'interrupted'): Promise<{ needsUser: boolean }> {
    const passwords = [...this.given].filter(([key]) => key.startsWith('password '));
    const wasPrompt = this.serverTimeFrom !== null && Date.now() - this.serverTimeFrom < PROMPT_SIGN_IN_MS;
    const suffices = wasPrompt && !this.needsPresence && passwords.every(([, { remember }]) => remember);
    for (const [key, { value, remember }] of this.given) {
      if (key.startsWith('passphrase '))
        await this.vault.put(key, { value, suffices: false }, remember && outcome === 'accepted');
      else if (outcome === 'refused' && key === this.lastSent) await this.vault.forget(key);
      else if (outcome === 'accepted' && remember) await this.vault.put(key, { value, suffices }, true);
      else if (outcome === 'accepted' && (await this.vault.get(key))?.value !== value) await this.vault.forget(key);
    }
    return { needsUser: this.needsPresence || (passwords.length > 0 && !(outcome === 'accepted' && suffices)) };
  }

  private use(key: string, { values: [value = ''], remember }: Answer): string {
    this.given.set(key, { value, remember, hop: this.hop });
    return value;
  }

  private async discard(key: string): Promise<void> {
    this.given.delete(key);
    await this.vault.forget(key);
  }

  private async ask(question: Question, ifUnattended: string): Promise<Answer> {
    if (!this.askUser) throw signInError(ifUnattended);
    const askedAt = Date.now();
    this.waitingForUser = true;
    try {
      return await this.askUser(question, this.signal);
    } finally {
      this.waitingForUser = false;
      if (this.serverTimeFrom !== null) this.serverTimeFrom += Date.now() - askedAt;
    }
  }
}
