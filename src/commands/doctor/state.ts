import { existsSync } from 'node:fs';
import { basename } from 'node:path';
import { listIfThere } from '../../files/files.ts';
import { hosts } from '../../install/hosts/table.ts';
import { readSettings } from '../../install/settings.ts';
import { Journal } from '../../journal/journal.ts';
import { currentStatus } from '../../journal/liveness.ts';
import { isTrusted } from '../../journal/marks.ts';
import { Project } from '../../journal/project.ts';
import { refuseTrackedState } from '../../journal/tracked-state.ts';
import type { Env } from '../../process/environment.ts';
import { shellWord } from '../../process/shell-words.ts';
import { progress } from '../../views/wording.ts';
import { stateFolder } from '../../workspace/root.ts';
import { type Finding, fine, orProblem, warning } from './finding.ts';

export async function checkState(root: string, env: Env): Promise<Finding[]> {
  const project = new Project(root);
  await refuseTrackedState(root, env);
  const goals = await Promise.all(project.goalFolders().map((folder) => orProblem(() => checkGoal(folder))));
  return [
    ...checkTrust(project),
    ...(goals.length > 0 ? goals.flat() : [fine('No goal has run here.')]),
    ...setAside(env),
  ];
}

function checkTrust(project: Project): Finding[] {
  if (!hosts.some((host) => readSettings(project.root, host).ours.length > 0)) return [];
  return existsSync(project.folder) && isTrusted(project)
    ? [fine("The hooks may run this clone's commands.")]
    : [
        warning(
          'The hooks run no command from this clone until you trust it.',
          'Run `tillgreen init`, or start a goal.',
        ),
      ];
}

function checkGoal(folder: string): Finding[] {
  const journal = Journal.read(folder);
  if (journal.goal.id === '')
    return [warning(`The journal in ${folder} holds no run.`, 'Run that goal again, or delete the folder.')];
  const { goal, state, branch, tasks } = currentStatus(journal);
  const text = `${goal}: ${state}, with ${progress({ tasks })}.`;
  if (state === 'interrupted')
    return [warning(text, `Carry on with \`tillgreen ${branch === null ? 'resume' : 'run'} ${shellWord(goal)}\`.`)];
  if (state === 'blocked' || state === 'stopped')
    return [warning(text, `\`tillgreen status ${shellWord(goal)}\` says why.`)];
  return [fine(text)];
}

/** Those of every project: one outlives its goal, and may hold the only copy of some work. */
function setAside(env: Env): Finding[] {
  return listIfThere(stateFolder(env))
    .flatMap(listIfThere)
    .filter((path) => basename(path).startsWith('kept-'))
    .map((path) =>
      warning(
        `Work that could not be committed was set aside in ${path}.`,
        'Take what you need from it, and delete it.',
      ),
    );
}
