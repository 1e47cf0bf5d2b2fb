// Whether a command that the guard finds risky would destroy work that is not the agent's to throw away.

import { existsSync, lstatSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { readActivity } from '../../../activity/chat-record.ts';
import { foldersUpTo, isFolder, isInside, listIfThere, portablePath, statsOf } from '../../../files/files.ts';
import { fields, tryGit } from '../../../git/git.ts';
import type { Deletion, Risk } from '../../../guard/risks.ts';
import { isOurPrompt } from '../../../hosts/hook-event.ts';
import { type ActiveGoal, readMark } from '../../../journal/marks.ts';
import { type Project, readState, STATE_FOLDER, topOf } from '../../../journal/project.ts';
import { cleanEnv } from '../../../process/environment.ts';
import { some } from '../../../text/text.ts';
import { Snapshots, USUALLY_IGNORED } from '../../../workspace/snapshots.ts';
import { isDisposableFile, isDisposableFolder } from '../../../workspace/tool-made.ts';

export async function lossFault(
  project: Project,
  active: ActiveGoal | undefined,
  risks: readonly Risk[],
): Promise<string | undefined> {
  const dropsStash = risks.some(({ kind }) => kind === 'drops-stash');
  for (const risk of risks) {
    if (risk.kind === 'drops-stash') {
      if (await ask(risk.cwd, ['rev-parse', '--verify', '--quiet', 'refs/stash']))
        return "it would drop a stash, which may be the only copy of the user's work";
    } else if (risk.kind !== 'stashes' || dropsStash) {
      const lost =
        risk.kind === 'deletes'
          ? await deletedBy(project, active, risk)
          : await lessOwn(project, active, await listed(risk.cwd, risk.query));
      const names = lost.map((path) => portablePath(project.root, path));
      if (lost.length > 0) return `it would destroy work that is not committed, in ${some(names)}`;
    }
  }
  return undefined;
}

async function ask(cwd: string, args: readonly string[], input?: string): Promise<string> {
  return isFolder(cwd) ? (await tryGit(args, { cwd, env: cleanEnv(process.env), input })).stdout : '';
}

/** The absolute paths that git lists, less those that a build or an install makes again. */
async function listed(cwd: string, query: readonly string[]): Promise<string[]> {
  const isMade = (path: string) => path.split('/').some((name) => [STATE_FOLDER, ...USUALLY_IGNORED].includes(name));
  return fields(await ask(cwd, query))
    .filter((path) => query[0] === 'diff' || !isMade(path))
    .map((path) => join(topOf(cwd) ?? cwd, path));
}

/** The user's own files that a deletion would take, and that git has no copy of. */
async function deletedBy(project: Project, active: ActiveGoal | undefined, deletion: Deletion): Promise<string[]> {
  const { path, only = () => true, replacement } = deletion;
  const top = topOf(project.root);
  if (!top || !isInside(path, top) || !existsSync(path)) return [];
  const marked = new Set(readMark(project, 'uncommitted'));
  const isAgents = madeByAgent(project, active);
  // That is how it edits a file, or puts its own backup back.
  if (replacement && !marked.has(replacement) && isAgents(replacement)) return [];

  const query = ['ls-files', '-z', '--full-name', '--modified', '--others', '--exclude-standard', '--'];
  const isAtRisk = (file: string) => isInside(file, path) && only(file);
  const unsaved = [...marked].some(isAtRisk) ? await listed(top, [...query, `:(literal)${path}`]) : [];

  const isUsers = (file: string) => only(file) && (marked.has(file) || !isAgents(file));
  const input = filesAt([top, project.root], path, isUsers).join('\0');
  const ignored = input ? fields(await ask(top, ['check-ignore', '-z', '--stdin'], input)) : [];
  return [
    ...unsaved.filter((file) => marked.has(file) && only(file) && existsSync(file)),
    ...ignored.filter((file) => !isDisposableFile(top, file)),
  ];
}

/** The first of a large heap stand for the rest. */
const MOST_FILES = 20_000;

/** The `wanted` files at or under `path`, but for those in a folder that a tool fills, or in another repository. */
function filesAt(roots: [top: string, project: string], path: string, wanted: (file: string) => boolean): string[] {
  const isPassedOver = (folder: string) =>
    !roots.some((root) => isInside(root, folder)) &&
    (['.git', STATE_FOLDER, ...USUALLY_IGNORED].includes(basename(folder)) ||
      existsSync(join(folder, '.git')) ||
      isDisposableFolder(roots, folder));
  if (foldersUpTo(dirname(path), roots[0]).some(isPassedOver)) return [];
  const [paths, files] = [[path], [] as string[]];
  for (const one of paths) {
    const stats = statsOf(one);
    if (stats?.isDirectory() && !isPassedOver(one)) for (const entry of listIfThere(one)) paths.push(entry);
    if (stats?.isFile() && !USUALLY_IGNORED.includes(basename(one)) && wanted(one) && files.push(one) >= MOST_FILES)
      break;
  }
  return files;
}

/** Gives a function that says whether a file came into being while the agent, and not the user, had the turn. */
function madeByAgent(project: Project, active: ActiveGoal | undefined): (file: string) => boolean {
  // With no run, nothing says whose a file is.
  if (!active) return () => true;
  let entries: { at: number; isUsers: boolean }[] | undefined;
  return (file) => {
    entries ??= readActivity(project, active.chats[0] ?? '').map((entry, nth) => ({
      at: Date.parse(entry.at),
      isUsers:
        nth === 0 || (entry.kind === 'prompt' ? !entry.by && !isOurPrompt(entry.text) : entry.kind === 'session-start'),
    }));
    const { birthtimeMs, ctimeMs } = lstatSync(file);
    return !entries.find(({ at }) => at >= (birthtimeMs || ctimeMs))?.isUsers;
  };
}

/** An agent may take back what it has itself done to a file since its task began, if the file was as at HEAD then. */
async function lessOwn(project: Project, active: ActiveGoal | undefined, paths: string[]): Promise<string[]> {
  if (!active || paths.length === 0 || !project.hasGoal(active.goal)) return paths;
  const state = readState(project, active.goal);
  const bases = state.active.flatMap(({ phase }) => (phase.name === 'working' ? [phase.turn.base] : []));
  const { repo } = await Snapshots.open(project.root, project.goalFolder(active.goal), state.goal);
  const head = await repo.commitOf('HEAD');
  if (!head || bases.length === 0) return paths;
  const changes = await Promise.all(bases.map((base) => repo.changes(head, base)));
  const earlier = new Set(changes.flat().map(({ path }) => join(repo.top, path)));
  // The user may also be at work while the agent is.
  const activity = active.chats.flatMap((chat) => readActivity(project, chat));
  const isNamed = (path: string) =>
    activity.some((entry) =>
      entry.kind === 'edit'
        ? entry.files.includes(portablePath(project.root, path))
        : entry.kind === 'shell' && entry.command.includes(basename(path)),
    );
  return paths.filter((path) => earlier.has(path) || !isInside(path, repo.top) || !isNamed(path));
}
