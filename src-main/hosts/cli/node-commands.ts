import type { Command } from 'commander';
import { describeGpus } from '../../contract/nodes';
import { inputError } from '../../contract/problem';
import { didYouMean } from '../../contract/validation';
import { CLUSTER_OPTION, listed } from './arguments';
import { printTable } from './output';
import { withSession, type Session } from './session';

async function listNodes(session: Session, name: string, properties: string[] = []): Promise<void> {
  const nodes = await session.api.listNodes({ cluster: await session.connect(name) });
  const known = Object.keys(nodes[0]?.properties ?? {});
  const unknown = properties.find((property) => !known.includes(property));
  if (unknown !== undefined) {
    throw inputError(`The nodes have no property "${unknown}".`, {
      hint: `${didYouMean(unknown, known) ?? ''} They have ${known.join(', ') || 'none'}.`.trim(),
    });
  }
  const rows = nodes.map((node) => [
    node.name,
    node.state,
    `${node.cpus.used}/${node.cpus.total}`,
    describeGpus(node),
    node.reason,
    ...properties.map((property) => node.properties[property]?.join(' | ') ?? null),
  ]);
  session.show(nodes, () => printTable(['NODE', 'STATE', 'CPUS USED', 'GPUS USED', 'REASON', ...properties], rows));
}

export function addNodeCommands(program: Command): void {
  program
    .command('nodes')
    .description('list the nodes, with their states and what is in use')
    .requiredOption(...CLUSTER_OPTION)
    .option('-p, --property <name...>', 'add a column; --json has them all', listed)
    .action(({ cluster, property }: { cluster: string; property?: string[] }) =>
      withSession(program, (session) => listNodes(session, cluster, property)),
    );
}
