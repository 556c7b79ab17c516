// What a script can do as a plain job, and cannot as a run of a sweep, whose job is the wrapper.
import { inputError } from '../../contract/common';
import type { SweepDefinition } from '../../contract/sweeps';
import { requireOwnIndex } from '../requests';
import { directiveIn } from './directives';

const KEY_FILES = ['-i', '--import-job-key-from-file', '-e', '--export-job-key-to-file'];

export function checkSweep(definition: SweepDefinition, unused: string[]): void {
  for (const [index, line] of definition.script.split('\n').entries()) {
    const { name = '', value } = directiveIn(line, index) ?? {};
    if (!KEY_FILES.includes(name) || /^[/{]/.test(value ?? '')) continue;
    throw inputError(`Line ${index + 1} of the script has ${name} ${value ?? ''}, which a sweep cannot use.`, {
      field: 'script',
      hint: 'Give its whole path, since runs are submitted from a folder of their own.',
    });
  }
  requireOwnIndex(definition, unused, 'OAR_ARRAY_INDEX', 1);
}
