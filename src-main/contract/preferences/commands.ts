export interface Command {
  label: string;
  /** The native menu that lists it. */
  menu: 'File' | 'Go' | 'View' | 'Help';
  /** What is pressed with Ctrl, or on a Mac with Command. */
  key?: string;
}

/** What can be done from anywhere. The native menus, the shortcuts and the palette all come from this list. */
export const COMMANDS = {
  addCluster: { label: 'Add a cluster…', menu: 'File' },
  settings: { label: 'Cluster settings…', menu: 'File', key: ',' },
  example: { label: 'Run an example here', menu: 'File' },
  terminal: { label: 'Terminal', menu: 'Go', key: '`' },
  palette: { label: 'Go to anything…', menu: 'Go', key: 'K' },
  overview: { label: 'Overview', menu: 'Go' },
  telemetry: { label: 'Telemetry', menu: 'Go' },
  jobs: { label: 'Jobs', menu: 'Go', key: '1' },
  sweeps: { label: 'Sweeps', menu: 'Go', key: '2' },
  submit: { label: 'Submit', menu: 'Go', key: '3' },
  history: { label: 'History', menu: 'Go', key: '4' },
  nodes: { label: 'Nodes', menu: 'Go', key: '5' },
  preemption: { label: 'Preemption', menu: 'Go', key: '6' },
  files: { label: 'Files', menu: 'Go', key: '7' },
  activity: { label: 'Activity', menu: 'Go', key: '8' },
  interactive: { label: 'Interactive', menu: 'Go', key: '9' },
  systemTheme: { label: 'System theme', menu: 'View' },
  lightTheme: { label: 'Light theme', menu: 'View' },
  darkTheme: { label: 'Dark theme', menu: 'View' },
  diagnostics: { label: 'Copy diagnostics', menu: 'Help' },
  about: { label: 'About Jobdeck', menu: 'Help' },
} as const satisfies Record<string, Command>;

export type CommandName = keyof typeof COMMANDS;
export const commandList = Object.entries(COMMANDS) as [CommandName, Command][];

export const SCREENS = [
  'overview',
  'telemetry',
  'jobs',
  'history',
  'sweeps',
  'submit',
  'nodes',
  'preemption',
  'files',
  'activity',
  'interactive',
] as const;
