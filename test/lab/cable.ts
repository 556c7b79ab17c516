import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';

const ip = (words: string) => execFileSync('ip', words.split(' '));

/** A network namespace, joined to this machine by a pair of virtual interfaces and to nothing else. It needs root. */
export class Cable {
  readonly address: string;
  /** Runs a command inside. */
  readonly launcher: string[];
  private readonly name: string;

  /** `number` must be no other cable's, and below 32,768. The addresses are of the range that is kept for tests. */
  constructor(number: number) {
    const addressOf = (end: number) => `198.${18 + (number >> 14)}.${(number >> 6) & 255}.${(number & 63) * 4 + end}`;
    const name = (this.name = `jobdeck${number}`);
    this.address = addressOf(2);
    this.launcher = ['nsenter', `--net=/run/netns/${name}`];
    this.remove();
    ip(`netns add ${name}`);
    ip(`link add ${name} type veth peer name eth0 netns ${name}`);
    // This end gets routes and no address: when the machine gains or loses one, Chromium drops what it is loading.
    if (existsSync('/proc/sys/net/ipv6')) ip(`link set ${name} addrgenmode none`);
    ip(`link set ${name} up`);
    ip(`route add local ${addressOf(1)} dev ${name}`);
    ip(`route add ${this.address} dev ${name} src ${addressOf(1)}`);
    ip(`-n ${name} address add ${this.address}/30 dev eth0`);
    ip(`-n ${name} link set lo up`);
    this.plug();
  }

  /** Packets vanish, and neither end is told. */
  unplug() {
    ip(`-n ${this.name} link set eth0 down`);
  }

  plug() {
    ip(`-n ${this.name} link set eth0 up`);
  }

  /** Also what a test that was killed has left. */
  remove() {
    spawnSync('ip', ['link', 'delete', this.name]);
    spawnSync('ip', ['netns', 'delete', this.name]);
  }
}
