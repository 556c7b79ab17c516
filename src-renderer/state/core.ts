import type { AppEvent } from '$contract/api/calls';
import { apiOver, type Bridge, type DesktopBridge } from '$contract/api/bridge';
import { RemoteBridge, type CoreMessage } from '$contract/api/messages';

declare global {
  interface Window {
    /** Set by Electron's preload script. */
    jobdeck?: DesktopBridge;
  }
}

function socketBridge(): Bridge {
  const socket = new WebSocket(new URL('socket', location.href).href.replace(/^http/, 'ws'));
  const bridge = new RemoteBridge((message) => {
    const text = JSON.stringify(message);
    if (socket.readyState === WebSocket.CONNECTING) socket.addEventListener('open', () => socket.send(text));
    else socket.send(text);
  });
  socket.addEventListener('message', ({ data }) => bridge.receive(JSON.parse(data as string) as CoreMessage));
  socket.addEventListener('close', () => {
    bridge.lose(
      'This page has lost its Jobdeck server.',
      'Reload it, or start the server again and open its new address. Your jobs go on.',
    );
  });
  return bridge;
}

const bridge = window.jobdeck ?? socketBridge();

export const api = apiOver(bridge);

/** Listens for one type of event. Returns the way to stop. */
export function onEvent<Type extends AppEvent['type']>(
  type: Type,
  listener: (event: Extract<AppEvent, { type: Type }>) => void,
): () => void {
  return bridge.subscribe((event) => {
    if (event.type === type) listener(event as Extract<AppEvent, { type: Type }>);
  });
}
