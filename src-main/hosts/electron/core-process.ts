// The core has a process of its own, so that SSH, parsing and planning never hold up the window.
import type {} from 'electron';
import { createApp } from '../../app';
import { valueOf } from '../../contract/api/bridge';
import { answerCall, RemoteBridge, type CallMessage, type CoreMessage } from '../../contract/api/messages';
import { adoptLoginEnvironment } from '../../platform/connection/local-environment';
import { dataFolder } from '../../platform/storage/data-folder';
import { LogFile } from '../../platform/storage/log-file';
import type { Keychain } from '../../platform/storage/secret-store';
import { SHUT_DOWN, type KeychainCall, type Wrapped } from './channels';

const send = (message: CoreMessage): void => process.parentPort.postMessage(message);
const main = new RemoteBridge((call) => process.parentPort.postMessage({ keychain: call }));
const askMain = async <Value>(name: KeychainCall, text = ''): Promise<Value> =>
  valueOf(await main.call(name, text)) as Value;
const keychain: Keychain = {
  isReal: () => askMain('isReal'),
  encrypt: (text) => askMain('encrypt', text),
  decrypt: (cipher) => askMain('decrypt', cipher),
};
const home = dataFolder();
const log = new LogFile(home);
void adoptLoginEnvironment().then((isAdopted) => {
  if (!isAdopted) log.write('core: Your login shell hung or failed, so its PATH and SSH agent are not known');
});
const ready = createApp({ home, resident: true, keychain }).then((app) => {
  app.subscribe((event) => send({ event }));
  return app;
});

// Written at once, since the process is about to end.
process.on('uncaughtExceptionMonitor', (error) => log.writeNow(`core: ${error.stack ?? error.message}`));

process.parentPort.on('message', ({ data }: { data: CallMessage | Wrapped<CoreMessage> | typeof SHUT_DOWN }) => {
  if (data !== SHUT_DOWN && 'keychain' in data) return main.receive(data.keychain);
  void ready.then(async (app) => {
    if (data !== SHUT_DOWN) return send(await answerCall(app, data));
    await app.close();
    process.exit(0);
  });
});
