import type { Keychain } from '../../platform/storage/secret-store';

export const CALL_CHANNEL = 'jobdeck:call';
export const EVENT_CHANNEL = 'jobdeck:event';
/** The call that asks the core's process to finish its writes and end. Only the main process can send it. */
export const SHUT_DOWN = 'shut-down';
/** Printed once the window shows, for the launcher to tell a start that failed from an app that was closed. */
export const WINDOW_OPENED = 'Jobdeck is open.';
export const PICK_CHANNEL = 'jobdeck:pick';
export const TRAY_CHANNEL = 'jobdeck:tray';
export const COMMAND_CHANNEL = 'jobdeck:command';

/** The core's calls to the main process, and their replies, travel wrapped in `{ keychain }`. */
export type KeychainCall = keyof Keychain;
export interface Wrapped<Message> {
  keychain: Message;
}
