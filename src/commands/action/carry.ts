// Carries a goal from one fresh clone to the next, through one ref on the remote that is no branch. Its commit holds the
// goal's state, and the local branches as a pack. So one push saves all or nothing, starts no workflow, and is not
// turned down because a task has changed a workflow's file.

import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { branchOf, workBranchesOf } from '../../engine/git-names.ts';
import { filesUnder, portablePath } from '../../files/files.ts';
import { listBranches, moveBranch } from '../../git/branches.ts';
import type { Project } from '../../journal/project.ts';
import type { HeldGoal } from '../../run/executor.ts';
import { safeName } from '../../text/safe-name.ts';
import { leaksBetween } from '../../verdict/leaks.ts';
import { fetchRef, type Line, pushRef, remoteTips } from '../accept/push.ts';

const refOf = (goal: string) => `refs/tillgreen/${safeName(goal)}`;
/** What can be made again, and the logs, which hold all that agents and checks printed. */
const LEFT_BEHIND = /^goals\/[^/]+\/(?:logs\/|report\.|snapshot\.json|copy\.jsonl)/;
const STATE = 'state/';

/** Does nothing in a clone that has the goal already. */
export async function restoreGoal(line: Line, project: Project, goal: string): Promise<void> {
  const { repo } = line;
  if (project.hasGoal(goal) || !(await remoteTips(line, refOf(goal))).has(refOf(goal))) return;
  const saved = await fetchRef(line, refOf(goal));
  await repo.git(['unpack-objects', '-q'], { input: await repo.readBytes(`${saved}:pack`) });
  const branches: [string, string][] = JSON.parse((await repo.read(`${saved}:branches.json`)) ?? '[]');
  for (const [branch, commit] of branches) await moveBranch(repo, branch, null, commit);
  project.create();
  for (const path of (await repo.files(saved)).filter((one) => one.startsWith(STATE) && !one.includes('../'))) {
    const file = join(project.folder, path.slice(STATE.length));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, await repo.readBytes(`${saved}:${path}`));
  }
}

/** Gives the branches that stay behind, since they hold what must not leave this machine. */
export async function saveGoal({ project, journal }: HeldGoal, line: Line, head: string): Promise<string[]> {
  const { repo } = line;
  const { goal, tip, base, tasks } = journal.state;
  const branches = await listBranches(repo, branchOf(goal.id), workBranchesOf(goal.id));
  const approved = tasks.flatMap((task) => task.approved);
  const withheld: string[] = [];
  for (const [branch, commit] of branches) {
    if (branch !== branchOf(goal.id) && (await holdsLeak(line, commit, [head, tip], approved))) withheld.push(branch);
  }
  const kept = [...branches].filter(([branch]) => !withheld.includes(branch));
  const wanted = [...kept.map(([, commit]) => commit), ...(base ? [base] : []), `^${head}`];
  const pack = await repo.git(['pack-objects', '--revs', '--stdout', '-q'], {
    input: `${wanted.join('\n')}\n`,
    encoding: 'latin1',
  });

  journal.sync();
  const files = new Map([
    ['pack', await repo.write(Buffer.from(pack, 'latin1'))],
    ['branches.json', await repo.write(JSON.stringify(kept))],
  ]);
  for (const file of [journal.folder, join(project.folder, 'memory')].flatMap(filesUnder)) {
    const path = portablePath(project.folder, file);
    if (!LEFT_BEHIND.test(path)) files.set(STATE + path, await repo.write(readFileSync(file)));
  }
  const tree = await repo.editTree(await repo.emptyTree(), files);
  // As its parent, HEAD keeps what the pack builds on, whatever becomes of the branch.
  const commit = await repo.commit(tree, [head], `The state of ${goal.id}\n`);
  await pushRef(line, refOf(goal.id), commit, (await remoteTips(line, refOf(goal.id))).get(refOf(goal.id)));
  return withheld;
}

async function holdsLeak({ repo }: Line, tip: string, landed: readonly string[], approved: readonly string[]) {
  const own = await repo.git(['rev-list', '--parents', '--ignore-missing', tip, '--not', ...landed.filter(Boolean)]);
  for (const line of own.split('\n').filter(Boolean)) {
    // The commit of an agent's ignored files has no parent.
    const [commit = '', parent] = line.split(' ');
    if ((await leaksBetween(repo, parent ?? (await repo.emptyTree()), commit, approved)).length > 0) return true;
  }
  return false;
}
