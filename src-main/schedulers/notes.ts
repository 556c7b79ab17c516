import { isLinkProblem, toProblem } from '../contract/common';

/** For a part that a site may hide or lack. Its failure becomes a note, after `unknown`, which says what is missing. */
export async function orNote<Row>(work: Promise<Row[]>, unknown: string, notes: string[]): Promise<Row[] | null> {
  try {
    return await work;
  } catch (error) {
    const problem = toProblem(error);
    if (isLinkProblem(problem)) throw error;
    notes.push(`${unknown} ${problem.message}`);
    return null;
  }
}
