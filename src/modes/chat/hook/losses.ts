// Whether a command that the guard finds risky would destroy work that is not the agent's to throw away.

import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { readActivity } from '../../../activity/chat-record.ts';
import { isFolder, isInside, portablePath } from '../../../files/files.ts';
import { fields, tryGit } from '../../../git/git.ts';
import type { Risk } from '../../../guard/risks.ts';
import { type ActiveGoal, readMark } from '../../../journal/marks.ts';
import { type Project, readState, STATE_FOLDER, topOf } from '../../../journal/project.ts';
import { cleanEnv } from '../../../process/environment.ts';
import { some } from '../../../text/text.ts';
import { Snapshots, USUALLY_IGNORED } from '../../../workspace/snapshots.ts';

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
          ? await usersFilesIn(project, risk.path)
          : await lessOwn(project, active, await listed(risk.cwd, risk.query));
      const names = lost.map((path) => portablePath(project.root, path));
      if (lost.length > 0) return `it would destroy work that is not committed, in ${some(names)}`;
    }
  }
  return undefined;
}

async function ask(cwd: string, args: readonly string[]): Promise<string> {
  return isFolder(cwd) ? (await tryGit(args, { cwd, env: cleanEnv(process.env) })).stdout : '';
}

/** The absolute paths that git lists, less those that a build or an install makes again. */
async function listed(cwd: string, query: readonly string[]): Promise<string[]> {
  const isMade = (path: string) => path.split('/').some((name) => [STATE_FOLDER, ...USUALLY_IGNORED].includes(name));
  return fields(await ask(cwd, query))
    .filter((path) => query[0] === 'diff' || !isMade(path))
    .map((path) => join(topOf(cwd) ?? cwd, path));
}

/** The user's own files at or under `path` that git has no copy of. */
async function usersFilesIn(project: Project, path: string): Promise<string[]> {
  const theirs = new Set(readMark(project, 'uncommitted')?.filter((file) => isInside(file, path) && existsSync(file)));
  if (theirs.size === 0) return [];
  const query = ['ls-files', '-z', '--full-name', '--modified', '--others', '--exclude-standard', '--'];
  return (await listed(project.root, [...query, `:(literal)${path}`])).filter((file) => theirs.has(file));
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
