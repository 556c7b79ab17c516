declare module 'ssh2/lib/Channel.js' {
  import type { ClientChannel } from 'ssh2';

  /** Lets the server send a full window again. */
  export function windowAdjust(channel: ClientChannel): void;
}
