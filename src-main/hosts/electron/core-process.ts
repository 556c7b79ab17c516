// The core has a process of its own, so that SSH, parsing and planning never hold up the window.
import type {} from 'electron';
import { createApp } from '../../app';
import { answerCall, type CallMessage, type CoreMessage } from '../../contract/messages';
import { dataFolder } from '../../storage/data-folder';
import { SHUT_DOWN } from './channels';

const send = (message: CoreMessage): void => process.parentPort.postMessage(message);
const ready = createApp({ home: dataFolder(), resident: true }).then((app) => {
  app.subscribe((event) => send({ event }));
  return app;
});

process.parentPort.on('message', ({ data }: { data: CallMessage | typeof SHUT_DOWN }) => {
  void ready.then(async (app) => {
    if (data !== SHUT_DOWN) return send(await answerCall(app, data));
    await app.close();
    process.exit(0);
  });
});
