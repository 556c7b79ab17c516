/** Not part of ssh2's documented API, which is why `package.json` pins its version. */
declare module 'ssh2/lib/Channel.js' {
  import type { ClientChannel } from 'ssh2';

  /** Lets the server send a full window again. */
  export function windowAdjust(channel: ClientChannel): void;
}
