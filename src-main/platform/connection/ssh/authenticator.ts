import ssh2 from 'ssh2';
import type { AnyAuthMethod, IdentityCallback, ParsedKey, SignCallback, SigningRequestOptions } from 'ssh2';
import type { JobdeckError } from '../../../contract/common';
import type { SignIn } from '../sign-in';
import { signInError } from '../transport';
import type { HostConfig } from './host-config';
import { identitiesFor, type Identity } from './identities';

/** Shows ssh2 one key at a time. Given a whole agent, it goes on offering keys after one was accepted. */
class OneKeyAgent extends ssh2.BaseAgent<ParsedKey> {
  constructor(
    private readonly key: ParsedKey,
    private readonly signData: (data: Buffer, options: SigningRequestOptions, done: SignCallback) => void,
  ) {
    super();
  }

  getIdentities(done: IdentityCallback<ParsedKey>): void {
    done(null, [this.key]);
  }

  sign(_key: ParsedKey, data: Buffer, options: SigningRequestOptions | SignCallback, done?: SignCallback): void {
    if (typeof options === 'function') this.signData(data, {}, options);
    else if (done) this.signData(data, options, done);
  }
}

/** Chooses each next way to sign in to one host, and words the failure when none is left. */
export class Authenticator {
  private readonly identities: AsyncGenerator<Identity>;
  private readonly unusableKeys: string[] = [];
  private refusedKeys: string[] = [];
  /** The methods that the server would take next; null until it has said. */
  private offered: string[] | null = null;
  private rounds = 0;
  private roundAsked = false;
  private lastAsked = '';
  private exhausted = new Set<string>();

  constructor(
    private readonly host: HostConfig,
    private readonly signIn: SignIn,
    /** Ends the connection at once, which costs no failed attempt. */
    private readonly abort: (error: unknown) => void,
  ) {
    this.identities = identitiesFor(host, signIn, this.unusableKeys);
  }

  get account(): string {
    return `${this.host.user}@${this.host.hostName}`;
  }

  /** The server has not let us in yet. With `partialSuccess`, the last step was right and another must follow. */
  hear(methodsLeft: string[], partialSuccess: boolean): void {
    this.offered = methodsLeft;
    if (!partialSuccess) return;
    this.rounds = 0;
    this.refusedKeys = [];
  }

  async next(): Promise<AnyAuthMethod> {
    const methodsLeft = this.offered;
    if (methodsLeft === null) return { type: 'none', username: this.host.user };
    // Some servers list keyboard-interactive and then ask nothing.
    if (this.rounds > 0 && !this.roundAsked) {
      this.exhausted.add('keyboard-interactive');
      this.rounds = 0;
    }
    for (const method of this.host.methods) {
      if (!methodsLeft.includes(method) || this.exhausted.has(method)) continue;
      const attempt = method === 'publickey' ? await this.nextKey() : await this.nextSecret(method);
      if (attempt) return attempt;
    }
    throw this.refusal();
  }

  /** Why signing in failed, from what was tried so far. */
  refusal(): JobdeckError {
    if (this.rounds > 0 && this.roundAsked) {
      return signInError(
        `${this.account} did not accept the ${this.lastAsked}.`,
        'Check the user name and what you typed. Sites lock an account after several failures.',
      );
    }
    const tried = this.refusedKeys.length > 0 ? `it did not accept ${this.refusedKeys.join(', ')}` : 'no key was found';
    const unusable = this.unusableKeys.map((file) => ` ${file} is not a private key that Jobdeck can read.`).join('');
    return signInError(
      `Permission denied for ${this.account}: ${tried}.${unusable} The server allows: ${this.offered?.join(', ') ?? ''}.`,
      'Check the user name, and that your public key is installed on the cluster.',
    );
  }

  private async nextKey(): Promise<AnyAuthMethod | null> {
    const next = await this.identities.next();
    if (next.done) return null;
    const identity = next.value;
    this.refusedKeys.push(identity.name);
    const agent = new OneKeyAgent(identity.publicKey, (data, options, done) => {
      identity
        .sign(data, options)
        .then((signature) => (signature ? done(null, signature) : done(new Error('passed over'))), this.abort);
    });
    return { type: 'agent', username: this.host.user, agent };
  }

  private async nextSecret(method: string): Promise<AnyAuthMethod | null> {
    if (!(await this.signIn.mayUsePasswords())) throw signInError(`${this.account} needs a password or a code.`);
    if (this.rounds >= this.host.passwordTries) return null;
    this.rounds += 1;
    this.roundAsked = false;
    const username = this.host.user;
    if (method === 'password') {
      const [password = ''] = await this.ask([], [{ label: 'Password:', echo: false }]);
      return { type: 'password', username, password };
    }
    return {
      type: 'keyboard-interactive',
      username,
      prompt: (name, instructions, _language, prompts, finish) => {
        const fields = prompts.map(({ prompt, echo }) => ({ label: prompt, echo: echo ?? false }));
        this.ask([name, instructions], fields).then(finish, this.abort);
      },
    };
  }

  private ask(notes: string[], fields: { label: string; echo: boolean }[]): Promise<string[]> {
    const onlyPasswords = fields.every(({ label }) => /^\s*password\b/i.test(label));
    this.lastAsked = onlyPasswords && !this.roundAsked ? 'password' : 'password or code';
    this.roundAsked = true;
    return this.signIn.challenge(this.account, notes, fields);
  }
}
