import { type Check, checkOf } from '../checks/check.ts';
import { checkCommit } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import { typeOf } from '../conditions/table.ts';
import { failuresOf, type ProtectedEdit } from '../engine/results.ts';
import { hasTask, type State, stateOf } from '../engine/state.ts';
import { evidenceOf, isDone } from '../engine/task-state.ts';
import type { Repository } from '../git/repository.ts';
import { withoutEdits } from '../protection/edits.ts';

/** A landing that edited protected files. */
interface Suspect {
  tasks: string[];
  edits: ProtectedEdit[];
}

/**
 * Runs `checks`, which pass on the tip, with protected files as they first were, or as a person last approved them.
 * Gives the tasks whose conditions then fail, and those whose edits a gate or the acceptance passes by.
 */
export async function unprovenTasks(
  state: State,
  repo: Repository,
  site: Site,
  checks: readonly Check[],
): Promise<string[]> {
  const first = new Map<string, ProtectedEdit>();
  for (const edit of state.edits) {
    if (edit.approved) first.delete(edit.path);
    else if (!first.has(edit.path)) first.set(edit.path, edit);
  }
  const swayed = checks.flatMap((check) => (typeOf(check.condition).runsCode ? [{ ...check, tolerated: false }] : []));
  if (first.size === 0 || swayed.length === 0) return [];

  const failingWithout = async (edits: readonly ProtectedEdit[], tried: readonly Check[]) => {
    // The edited files have run here, and may have left ignored ones that do their work for them.
    await site.renew();
    const failures = failuresOf(await checkCommit(site, await withoutEdits(repo, state.tip, edits), tried));
    // Where set-up fails, nothing has passed.
    return failures.flatMap((failure) => checkOf(failure, tried) ?? tried);
  };
  const failing = await failingWithout([...first.values()], swayed);
  const unproven = failing.flatMap(({ task }) => task ?? []);
  const shared = failing.filter(({ task }) => task === undefined);
  if (shared.length === 0) return [...new Set(unproven)];

  // A gate or an acceptance is no task's own. Halving finds the edits that it needs, and spares a mere new test case.
  const fails = async (group: readonly Suspect[]) =>
    group.length > 0 &&
    (
      await failingWithout(
        group.flatMap(({ edits }) => edits),
        shared,
      )
    ).length > 0;
  const blame = async (group: readonly Suspect[]): Promise<Suspect[]> => {
    if (group.length <= 1) return [...group];
    const found: Suspect[] = [];
    for (const half of [group.slice(0, group.length >> 1), group.slice(group.length >> 1)]) {
      if (await fails(half)) found.push(...(await blame(half)));
    }
    return found.length > 0 ? found : [...group];
  };
  const all = await suspects(state, repo, first);
  const open = all.filter(({ tasks }) => tasks.some((id) => evidenceOf(stateOf(state, id)) !== 'unproven'));
  const blamed = open.length === all.length || (await fails(open)) ? await blame(open) : [];
  return [...new Set([...unproven, ...blamed.flatMap(({ tasks }) => tasks)])];
}

async function suspects(state: State, repo: Repository, first: ReadonlyMap<string, ProtectedEdit>): Promise<Suspect[]> {
  const found: Suspect[] = [];
  for (const { base, commit, tasks } of state.landings) {
    if (commit === null) continue;
    const changes = await repo.changes(base ?? `${commit}~`, commit);
    // Adding a test, or a dependency to a manifest that another task edited, makes no suspect.
    const edits = changes.flatMap(({ path, before }) => {
      const inProject = repo.inProject(path);
      const isEdit = state.edits.some(
        (edit) => !edit.approved && edit.path === inProject && edit.before?.blob === before?.blob,
      );
      return (isEdit && first.get(inProject)) || [];
    });
    const done = tasks.filter((id) => hasTask(state, id) && isDone(stateOf(state, id)));
    if (edits.length > 0 && done.length > 0) found.push({ tasks: done, edits });
  }
  return found;
}
