import type { Command } from 'commander';
import { describeSnapshot, type SweepDefinition } from '../../contract/sweeps';
import { readSweepFile } from '../../features/sweeps/plan/sweep-file';
import { note, warn } from './output';
import { withSession, type Session } from './session';

export async function connectFor({ api }: Session, sweep: string): Promise<void> {
  await api.connect({ cluster: (await api.getSweep({ sweep })).cluster });
}

/** Reads a sweep file and works with it. An error in one of its fields gets the file and line. */
export async function withSweepFile<T>(
  { api }: Session,
  path: string,
  work: (definition: SweepDefinition) => Promise<T>,
): Promise<T> {
  const file = await readSweepFile(path);
  const { files } = file.definition;
  try {
    if (files.length > 0) {
      const size = await api.measureFiles({ files });
      note(`Local files to upload: ${describeSnapshot(size)}`);
      warn(size.skipped.map((why) => `Left out: ${why}`));
    }
    return await work(file.definition);
  } catch (error) {
    throw file.locate(error);
  }
}

/** Adds a command whose first argument is a sweep's id or name. `work` reads the other arguments and options from `command`. */
export function sweepCommand(
  group: Command,
  usage: string,
  description: string,
  work: (session: Session, sweep: string, command: Command) => Promise<void>,
): Command {
  const command = group.command(usage).description(description);
  return command.action((name: string) =>
    withSession(command, async (session) => work(session, await session.api.findSweep({ name }), command)),
  );
}
