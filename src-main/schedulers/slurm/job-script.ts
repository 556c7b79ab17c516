import { quote } from '../../connection/quote';
import { runSections, type Shell } from '../../connection/shell';
import type { Job, JobFields } from '../../contract/jobs';
import type { JobScript } from '../scheduler';
import { printFirstScript } from '../script-file';
import { countsGpusOtherwise, lift } from './lift';
import { settingsOfJob } from './records';

/** The resources that the options at the start of an sbatch command line name. */
function resourcesIn(line: string): JobScript['resources'] {
  const options =
    line.replace(/^\S*sbatch | --wrap[= ].*/g, '').match(/(?<=^| )(--[\w-]+=\S+|--exclusive|-[ACGNcnpqt] ?\S+)/g) ?? [];
  const { resources } = lift(options.map((option) => `#SBATCH ${option}`).join('\n'));
  // These have no field, and dropping one would change the number of GPUs or tasks.
  const extra = options.filter((option) => /^(-G|--gpus|--ntasks-per-(?!node))/.test(option));
  return { ...resources, ...(extra.length > 0 && { extra }) };
}

/** The controller has a script for some minutes, and accounting only where the site stores them. Else its file may remain. */
export async function scriptOf(shell: Shell, job: Job, fields: JobFields): Promise<JobScript | null> {
  const field = settingsOfJob(fields);
  const workdir = field('WorkDir') || null;
  const named = [field('Command'), ...field('SubmitLine').split(' ').slice(1)].filter((word) => /^[^-(]/.test(word));
  const found = await runSections(shell, `Reading the script of job ${job.id}`, {
    controller: `scontrol write batch_script ${quote(job.rawId ?? job.arrayId ?? job.id)} - 2>/dev/null`,
    accounting: `sacct --batch-script --jobs=${quote(job.id)} 2>/dev/null | sed -n '/^#!/,$p'`,
    file: printFirstScript(workdir, named),
  });
  const wrapped = / --wrap[= ](.+)$/.exec(field('SubmitLine'))?.[1];
  const script = Object.values(found).find((text) => text.startsWith('#!')) ?? wrapped;
  if (script === undefined) return null;
  // What the controller says of the job's shape includes the options that were given on the command line.
  const shape = {
    nodes: parseInt(field('NumNodes'), 10),
    tasks: parseInt(field('NumTasks'), 10),
    cpus: parseInt(field('CPUs/Task'), 10),
  };
  const counts = Object.entries(shape).flatMap(([name, count]) => (count > 1 ? [[name, String(count)] as const] : []));
  const memory = /^[1-9]/.test(field('MinMemoryNode')) ? { memory: field('MinMemoryNode') } : {};
  const gres = !countsGpusOtherwise(script) && /gpu\S*/.exec(field('TresPerNode'))?.[0];
  return {
    script,
    workdir,
    resources: {
      ...Object.fromEntries(counts),
      ...memory,
      ...resourcesIn(gres ? `--gres=${gres}` : ''),
      ...resourcesIn(field('SubmitLine')),
    },
  };
}
