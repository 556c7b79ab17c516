import { AsyncLocalStorage } from 'node:async_hooks';
import { onTestFinished } from 'vitest';
import { newLink } from '../../src-main/features/clusters/registry';
import type { Link } from '../../src-main/platform/connection/link';
import { runCli } from '../../src-main/hosts/cli/program';
import { Cli } from './cli';

const outputs = new AsyncLocalStorage<{ stdout: string; stderr: string }>();
for (const name of ['stdout', 'stderr'] as const) {
  const write = process[name].write.bind(process[name]);
  process[name].write = (text, ...rest) => {
    const seen = outputs.getStore();
    if (!seen) return write(text, ...rest);
    seen[name] += text;
    return true;
  };
}

/**
 * The command line in this process, which spares starting Node and signing in for every command. Each command still has
 * a core of its own. `start` gives a real process, for a test that needs one.
 */
export class InProcessCli extends Cli {
  private readonly links = new Map<string, Link>();

  constructor(home: string) {
    super(home);
    onTestFinished(() => {
      for (const link of this.links.values()) Object.getPrototypeOf(link).disconnect.call(link);
    });
  }

  private readonly openLink: typeof newLink = (profile, vault) => {
    if (!profile.ssh) return newLink(profile, vault);
    const key = JSON.stringify(profile.ssh);
    if (!this.links.has(key)) this.links.set(key, Object.assign(newLink(profile, vault), { disconnect() {} }));
    return this.links.get(key)!;
  };

  override async run(...args: string[]) {
    const seen = { stdout: '', stderr: '' };
    const status = await outputs.run(seen, () => runCli(args, { home: this.home, openLink: this.openLink }));
    return { status, ...seen };
  }
}
