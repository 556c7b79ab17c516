// The two places where Jobdeck reaches past ssh2's documented API, which is why package.json pins its version.
import type { Client, ClientChannel } from 'ssh2';
import { windowAdjust } from 'ssh2/lib/Channel.js';

const WINDOW_STEP_BYTES = 128 * 1024;

/** ssh2 lets the server's window run half empty before it refills it, which halves a download over a long link. */
export function keepWindowOpen(stream: ClientChannel): void {
  let received = 0;
  stream.on('data', (chunk: Buffer) => {
    received += chunk.length;
    if (received < WINDOW_STEP_BYTES) return;
    received = 0;
    windowAdjust(stream);
  });
}

type FailureHandler = (protocol: unknown, methodsLeft: string[], partialSuccess: boolean) => void;

/**
 * Reports what the server says after each step of a sign-in. After an agent's key, ssh2 hands on an older answer, and
 * asking the server again would count as a failed attempt.
 */
export function onAuthFailure(
  client: Client,
  listener: (methodsLeft: string[], partialSuccess: boolean) => void,
): void {
  const { _handlers: handlers } = (
    client as unknown as { _protocol: { _handlers: { USERAUTH_FAILURE: FailureHandler } } }
  )._protocol;
  const original = handlers.USERAUTH_FAILURE;
  handlers.USERAUTH_FAILURE = (protocol, methodsLeft, partialSuccess) => {
    listener(methodsLeft, partialSuccess);
    original(protocol, methodsLeft, partialSuccess);
  };
}
