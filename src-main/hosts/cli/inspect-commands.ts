import { clusterCommand } from './command';
import type { Command } from 'commander';
import { describeSuggestion, efficiencyFacts } from '../../contract/details';
import { print } from './output';
import { withSession, type Session } from './session';

async function explain(session: Session, name: string, job: string): Promise<void> {
  const subject = { cluster: await session.connect(name), job };
  const [explanation, efficiency] = [await session.api.explainJob(subject), await session.api.measureJob(subject)];
  const lines = [
    explanation?.isStuck && 'It cannot start as it is.',
    explanation && [explanation.summary, explanation.advice].filter(Boolean).join(' '),
    ...(explanation?.priority.map(({ name: part, points }) => `Priority from ${part}: ${points}`) ?? []),
    explanation?.errors && `The end of its errors:\n${explanation.errors}\n`,
    ...(efficiency ? efficiencyFacts(efficiency).map((fact) => fact.join(': ')) : []),
    efficiency && describeSuggestion(efficiency) && `Next time, ask for ${describeSuggestion(efficiency)}.`,
  ].filter(Boolean);
  session.show({ id: job, explanation, efficiency }, () =>
    print(lines.join('\n') || `Job ${job} neither waits nor has run to an end.`),
  );
}

export function addInspectCommands(program: Command): void {
  clusterCommand(
    program,
    'explain <id>',
    'say why a job waits or has failed, and how much of its request it used',
  ).action((id: string, { cluster }: { cluster: string }) =>
    withSession(program, (session) => explain(session, cluster, id)),
  );
}
