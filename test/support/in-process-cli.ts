import { onTestFinished, vi } from 'vitest';
import { newLink } from '../../src-main/clusters/registry';
import type { Link } from '../../src-main/connection/link';
import { runCli } from '../../src-main/hosts/cli/program';
import { Cli } from './cli';

/** Commands take turns, since they share this process's output. */
let turn: Promise<unknown> = Promise.resolve();

/**
 * The command line in this process, for the commands that a test repeats. Each has a core of its own, as in a process of
 * its own, but all share one sign-in.
 */
export class InProcessCli extends Cli {
  private readonly links = new Map<string, Link>();

  constructor(cli: Cli) {
    super(cli.home, cli.extraEnv);
    onTestFinished(async () => {
      await turn;
      for (const link of this.links.values()) Object.getPrototypeOf(link).disconnect.call(link);
    });
  }

  private readonly openLink: typeof newLink = (profile, vault) => {
    if (!profile.ssh) return newLink(profile, vault);
    const key = JSON.stringify(profile.ssh);
    if (!this.links.has(key)) this.links.set(key, Object.assign(newLink(profile, vault), { disconnect() {} }));
    return this.links.get(key)!;
  };

  override run(...args: string[]) {
    const result = turn.then(async () => {
      const seen = { stdout: '', stderr: '' };
      const spies = (['stdout', 'stderr'] as const).map((name) =>
        vi.spyOn(process[name], 'write').mockImplementation((text) => Boolean((seen[name] += text) || true)),
      );
      for (const [name, value] of Object.entries(this.extraEnv)) vi.stubEnv(name, value);
      try {
        return { status: await runCli(args, { home: this.home, openLink: this.openLink }), ...seen };
      } finally {
        for (const spy of spies) spy.mockRestore();
        vi.unstubAllEnvs();
      }
    });
    turn = result.catch(() => {});
    return result;
  }
}
