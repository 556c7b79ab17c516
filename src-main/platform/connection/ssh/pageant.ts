import { execFile } from 'node:child_process';
import { Duplex } from 'node:stream';
import ssh2, { type GetStreamCallback } from 'ssh2';

/** ssh2's own class looks for its helper program inside the packed app's archive, where Windows cannot start it. */
export class Pageant extends ssh2.OpenSSHAgent {
  private readonly helper: string;

  constructor(helper = require.resolve('ssh2/util/pagent.exe')) {
    super('pageant');
    this.helper = helper.replace(/(?<=[\\/]app\.asar)(?=[\\/])/, '.unpacked');
  }

  /** Each write is one whole request. The helper takes its length as an argument, and prints the reply. */
  override getStream(give: GetStreamCallback): void {
    const stream = new Duplex({
      read: () => undefined,
      write: (request: Buffer, _encoding, done) => {
        const options = { encoding: 'buffer', windowsHide: true } as const;
        const child = execFile(this.helper, [String(request.length)], options, (error, reply) => {
          if (!error) stream.push(reply);
          done(error && new Error('Pageant does not answer'));
        });
        child.stdin?.on('error', () => undefined).end(request);
      },
    });
    give(null, stream);
  }
}
