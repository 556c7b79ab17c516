// node relay.js TARGET_PORT DELAY_MS: passes TCP on to a loopback port, holding each direction back. Prints its port.
import { connect, createServer } from 'node:net';

const [targetPort, delayMs] = process.argv.slice(2).map(Number);

function pass(from, to) {
  const later = (action) => setTimeout(action, delayMs);
  from.on('data', (chunk) => later(() => to.write(chunk)));
  from.on('close', () => later(() => to.end()));
  from.on('error', () => {});
}

const server = createServer({ noDelay: true }, (client) => {
  const target = connect({ host: '127.0.0.1', port: targetPort, noDelay: true });
  pass(client, target);
  pass(target, client);
}).listen(0, '127.0.0.1', () => console.log(server.address().port));
process.stdin.on('end', () => process.exit()).resume();
