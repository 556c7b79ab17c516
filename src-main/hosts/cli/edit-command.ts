import { clusterCommand } from './command';
import type { Command } from 'commander';
import { plural } from '../../contract/common';
import { jobIds } from './arguments';
import { print } from './output';
import { withSession } from './session';

export function addEditCommand(program: Command): void {
  clusterCommand(program, 'edit', 'change the time limit, partition or name of waiting jobs')
    .argument('<id...>', 'jobs, arrays, or tasks such as 80_2', jobIds)
    .option('--time <limit>', 'such as 30m or 2:00:00')
    .option('--partition <name>', 'one, or several separated by commas')
    .option('--name <name>', 'for a job that is no run of a sweep')
    .action((ids: string[], { cluster, ...changes }: { cluster: string }) =>
      withSession(program, async (session) => {
        const count = await session.api.editJobs({ cluster: await session.connect(cluster), ids, ...changes });
        session.show({ ids, count }, () => print(`Changed ${plural(count, 'job')} on ${cluster}.`));
      }),
    );
}
