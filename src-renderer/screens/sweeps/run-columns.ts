import type { Run, Sweep } from '$contract/sweeps';
import { describeParameters } from '../../ui/format';
import { STATE_LOOKS } from '../../ui/states';
import { widthFor, type Column } from '../../ui/table';
import { reasonOf } from '../jobs/job-words';

export const PARAMETER = 'parameter:';
const RUNS_MEASURED = 500;

function parameterColumn(name: string, runs: Run[]): Column<Run> {
  const texts = runs.slice(0, RUNS_MEASURED).map((run) => run.parameters[name] ?? '');
  return {
    key: PARAMETER + name,
    label: name,
    width: widthFor(name, texts),
    grow: 0.5,
    value: ({ parameters: { [name]: text = '' } }) =>
      text.trim() !== '' && Number.isFinite(Number(text)) ? Number(text) : text,
  };
}

export function runColumns({ parameterNames, runs, hasNamedRuns }: Sweep): Column<Run>[] {
  const name: Column<Run> = { key: 'name', label: 'Name', width: 150, grow: 0.8, value: (run) => run.name };
  const repeat: Column<Run> = { key: 'repeat', label: 'Repeat', width: 72, value: (run) => run.repeat };
  return [
    { key: 'index', label: 'Run', width: 60, value: (run) => run.index },
    ...(hasNamedRuns ? [name] : []),
    ...parameterNames.map((parameter) => parameterColumn(parameter, runs)),
    ...(runs.some((run) => run.repeat > 0) ? [repeat] : []),
    { key: 'state', label: 'State', width: 132, grow: 0.6, value: (run) => run.state },
    { key: 'jobId', label: 'Job', width: 96, grow: 0.4, value: (run) => run.jobId },
    { key: 'nodes', label: 'Nodes', width: 84, grow: 0.5, value: (run) => run.nodes[0] ?? null },
    {
      key: 'time',
      label: 'Time',
      width: 84,
      align: 'right',
      value: ({ startedAt, endedAt }) => startedAt && (endedAt ?? Date.now() / 1000) - startedAt,
    },
    { key: 'reason', label: 'Reason', width: 120, grow: 1.5, value: (run) => run.reason, cellText: reasonOf },
  ];
}

export function searchText(run: Run): string {
  return [
    run.name,
    describeParameters(run),
    run.state,
    STATE_LOOKS[run.state].label,
    run.jobId,
    run.reason,
    ...run.nodes,
  ].join(' ');
}
