import { existsSync, lstatSync, readdirSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { initialState, type State } from '../engine/state.ts';
import { Refusal } from '../errors.ts';
import { makePrivateFolder, readIfThere, replaceFile } from '../files/files.ts';
import { readText } from '../parsing/read-text.ts';
import { parseObject } from '../text/json.ts';
import { safeName } from '../text/safe-name.ts';
import { Journal, journalFile } from './journal.ts';

export const STATE_FOLDER = '.tillgreen';

/** Not Gradle's, whose modules each have one and are built from the top. */
const MANIFESTS = ['package.json', 'pyproject.toml', 'go.mod', 'Cargo.toml', 'pom.xml'];

/**
 * The project's root, seen from `from`: the nearest folder with a `tillgreen.yaml` or our state, else the nearest with
 * a manifest, else the repository's top. The search never leaves the repository.
 */
export function findProject(from: string): string {
  const folders = foldersUp(from);
  const has = (names: string[]) => folders.find((folder) => names.some((name) => existsSync(join(folder, name))));
  const top = has(['.git']);
  if (top) return has(['tillgreen.yaml', STATE_FOLDER]) ?? has(MANIFESTS) ?? top;
  // With no repository to bound the search, a stray manifest or the mere record of a chat far above must not capture us.
  const [own = from] = folders;
  return existsSync(join(own, STATE_FOLDER)) ? own : (has(['tillgreen.yaml', join(STATE_FOLDER, 'goals')]) ?? own);
}

/** A goal file belongs to the project that it lies in. One that is kept outside the repository serves the current one. */
export function projectOfGoal(file: string, cwd: string): string {
  const folder = dirname(file);
  const top = existsSync(folder) ? topOf(folder) : undefined;
  return findProject(top && top === (topOf(cwd) ?? top) ? folder : cwd);
}

/** The top of the repository that `from` lies in, if it lies in one. */
export function topOf(from: string): string | undefined {
  const last = foldersUp(from).at(-1);
  return last && existsSync(join(last, '.git')) ? last : undefined;
}

/** From `from` up to the top of its repository, or of the file system. */
export function foldersUp(from: string): string[] {
  let folder = realpathSync.native(from);
  const folders = [folder];
  while (!existsSync(join(folder, '.git')) && folder !== dirname(folder)) {
    folder = dirname(folder);
    folders.push(folder);
  }
  return folders;
}

export const rootOfGoalFolder = (folder: string) => join(folder, '..', '..', '..');

/** A goal that a command has found, with its state at that moment. */
export interface FoundRun {
  project: Project;
  folder: string;
  state: State;
}

/** The state folder of a project: a journal and logs for each goal, and which goal ran last. */
export class Project {
  readonly root: string;
  readonly folder: string;

  constructor(root: string) {
    this.root = root;
    this.folder = join(root, STATE_FOLDER);
    // Through a link, a repository could have us write anywhere.
    if (lstatSync(this.folder, { throwIfNoEntry: false })?.isDirectory() === false) {
      throw new Refusal(
        `${this.folder} is a link or a file, where tillgreen keeps a folder of its own.`,
        'Remove it, and try again.',
      );
    }
  }

  goalFolder(id: string): string {
    return join(this.folder, 'goals', safeName(id));
  }

  hasGoal(id: string): boolean {
    return id !== '' && existsSync(journalFile(this.goalFolder(id)));
  }

  goalFolders(): string[] {
    const goals = join(this.folder, 'goals');
    const folders = existsSync(goals) ? readdirSync(goals).map((name) => join(goals, name)) : [];
    return folders.filter((folder) => existsSync(journalFile(folder)));
  }

  /** The id of the goal that was started last, unless it has been cleared. */
  latest(): string | undefined {
    const id = readIfThere(join(this.folder, 'latest')).trim();
    return this.hasGoal(id) ? id : undefined;
  }

  create(): void {
    makePrivateFolder(this.folder);
    this.#write('.gitignore', '*\n');
  }

  setLatest(id: string): void {
    this.#write('latest', `${id}\n`);
  }

  #write(name: string, text: string): void {
    const file = join(this.folder, name);
    if (readIfThere(file) !== text) replaceFile(file, text);
  }
}

export const promptFileOf = (project: Project) => join(project.folder, 'resume-prompt.txt');

export function goalPathIn(pointer: string): string {
  const goalPath = parseObject(readText(pointer))?.goalPath;
  if (typeof goalPath === 'string' && goalPath !== '') return goalPath;
  throw new Refusal(
    `${pointer} does not name a goal.`,
    'It should hold {"goalPath": "goals/my-goal.yaml"}. Mend it, or name the goal yourself.',
  );
}

/** The state of a goal now. For one that has never run, that of an empty journal. */
export function readState(project: Project, goal: string): State {
  return project.hasGoal(goal) ? Journal.read(project.goalFolder(goal)) : initialState;
}

export function runOf(project: Project, goal: string): FoundRun {
  return { project, folder: project.goalFolder(goal), state: readState(project, goal) };
}
