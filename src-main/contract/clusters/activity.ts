/** One thing that Jobdeck did on a cluster. */
export interface ActivityEntry {
  id: number;
  /** Grows with each change of any entry, for asking what is new. */
  revision: number;
  /** Epoch seconds. */
  startedAt: number;
  label: string;
  command: string;
  /** `exited` has an exit code. `lost` got no answer. */
  status: 'running' | 'exited' | 'lost';
  exitCode: number | null;
  milliseconds: number | null;
  output: string;
}
