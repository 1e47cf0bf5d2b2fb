import { existsSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { refuseAgent } from '../commands/person.ts';
import { Refusal } from '../errors.ts';
import { isFile } from '../files/files.ts';
import { activeGoalFile } from '../goals/active-goal.ts';
import { type FoundRun, findProject, Project, projectOfGoal, topOf } from '../journal/project.ts';
import { cleanEnv } from '../process/environment.ts';
import { some } from '../text/text.ts';
import { lookIn, runsIn } from './project-runs.ts';

const POLL_MS = 500;

/** The run that `name` means: a goal's id or its file, or with no name the latest. */
export async function findRun(name: string | undefined): Promise<FoundRun> {
  const cwd = process.cwd();
  const isPath = name !== undefined && existsSync(name);
  const here = new Project(findProject(cwd));
  const found = isPath ? runOfFile(here, name) : lookIn(here, name);
  if (found?.state.goal.id === '') {
    throw new Refusal(
      `The journal in ${found.folder} is damaged, and has lost its goal.`,
      'Run the goal file again: what has landed is read from its branch, and not done twice.',
    );
  }
  if (found) return found;
  // A goal in a subfolder's project can be started from above it, so it must be found from there too.
  const below = (await projectsBelow(cwd)).flatMap((project) => lookIn(project, name) ?? []);
  const [latest] = below.sort((a, b) => b.state.run.startedAt.localeCompare(a.state.run.startedAt));
  if (latest) return latest;

  const known = runsIn(here).map(({ state }) => state.goal.id);
  throw new Refusal(
    name === undefined
      ? `No goal is under way in ${here.root}.`
      : `${name} is ${isPath ? 'no' : 'neither a file nor a'} goal that has run in ${here.root}.`,
    known.length > 0
      ? `Name one of these: ${some(known, 10)}.`
      : 'Start one with `tillgreen run GOAL`, or try `tillgreen demo`.',
  );
}

/** `findRun`, but a goal file that has never run is waited for: people open a watch before they start the work. */
export async function awaitRun(name: string | undefined, onWait: (file: string) => void): Promise<FoundRun> {
  const here = new Project(findProject(process.cwd()));
  const file = name ?? activeGoalFile(here.root);
  if (file === undefined || !isFile(file)) return findRun(name);
  for (let isFirstLook = true; ; isFirstLook = false) {
    const found = runOfFile(here, file);
    // A journal begins with its goal, a moment before the run does.
    if (found?.state.run.startedAt) return found;
    if (isFirstLook) onWait(file);
    await setTimeout(POLL_MS);
  }
}

function runOfFile(here: Project, file: string): FoundRun | undefined {
  return lookIn(here, file) ?? lookIn(new Project(projectOfGoal(resolve(file), process.cwd())), file);
}

async function projectsBelow(cwd: string): Promise<Project[]> {
  const top = topOf(cwd);
  if (!top) return [];
  const { fields, tryGit } = await import('../git/git.ts');
  const args = ['ls-files', '-z', '--others', '--ignored', '--exclude-standard', '--directory'];
  const ignored = await tryGit(args, { cwd: top, env: cleanEnv(process.env) }).catch(() => ({ stdout: '' }));
  return fields(ignored.stdout).flatMap((path) =>
    /(?:^|\/)\.tillgreen\/$/.test(path) ? [new Project(dirname(join(top, path)))] : [],
  );
}

/** `findRun`, for a command that only a person may give. */
export async function findRunAsPerson(command: string, name: string | undefined): Promise<FoundRun> {
  refuseAgent(command);
  const found = await findRun(name);
  refuseAgent(command, found.state);
  return found;
}
