import { findProject, Project } from '../../journal/project.ts';
import { questionsOf } from '../../views/status.ts';
import { findRun } from '../find-run.ts';
import { runsIn } from '../project-runs.ts';

export interface Candidate {
  value: string;
  description?: string;
}

export interface Offer {
  candidates: Candidate[];
  /** What the shell should add itself. */
  paths?: 'files' | 'folders';
  /** Several may be given, with commas. */
  isList?: boolean;
}

/** `goal` is the one that the line has named so far. */
type Source = (goal: string | undefined) => Offer | Promise<Offer>;

export const oneOf = (values: readonly string[]): Offer => ({ candidates: values.map((value) => ({ value })) });
const listOf = (values: readonly string[]): Offer => ({ ...oneOf(values), isList: true });
const files: Source = () => ({ candidates: [], paths: 'files' });

const goals = (): Offer => {
  const runs = runsIn(new Project(findProject(process.cwd())));
  return { candidates: runs.map(({ state: { goal } }) => ({ value: goal.id, description: goal.title })) };
};

const tasks: Source = async (goal) => ({
  candidates: (await findRun(goal)).state.goal.tasks.map(({ id, title }) => ({ value: id, description: title })),
});

const questions: Source = async (goal) => {
  const open = questionsOf((await findRun(goal)).state);
  return { candidates: open.map(({ id, text }) => ({ value: id, description: text })) };
};

/**
 * Keyed as `--help` shows them: a whole flag, a command and its argument, or any argument's name.
 * So a new command that takes a `[goal]`, `<task>`, `<file>` or `<dir>` needs no entry.
 */
export const sources: Readonly<Record<string, Source>> = {
  '--agent <name>': async () => listOf((await import('../../agents/table.ts')).agentNames),
  '--agent-command <command>': files,
  '--goal <id>': goals,
  '--host <list>': async () => listOf((await import('../../hosts/table.ts')).hosts.map(({ name }) => name)),
  '--include <kinds>': () => listOf(['optional', 'deferred', 'cancelled']),
  '--protection <mode>': () => oneOf(['strict', 'flag', 'off']),
  '--task <id>': tasks,
  'answer id': questions,
  'answer text': () => oneOf(['approve']),
  dir: () => ({ candidates: [], paths: 'folders' }),
  file: files,
  goal: () => ({ ...goals(), paths: 'files' }),
  plan: files,
  task: tasks,
  wish: files,
};
