import type { BranchHistory } from '../../branch/adopt.ts';
import { replayWork, withTicks } from '../../branch/ticks.ts';
import type { FoundCommit, Landing, Rejection } from '../../engine/events.ts';
import { branchOf } from '../../engine/git-names.ts';
import { dependantsOf } from '../../engine/graph.ts';
import type { ProtectedEdit } from '../../engine/results.ts';
import { hasTask, type State, stateOf } from '../../engine/state.ts';
import { evidenceOf, isDone } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import type { LoggedCommit } from '../../git/history.ts';
import type { Merge, Repository } from '../../git/repository.ts';
import { some } from '../../text/text.ts';

interface Request {
  history: BranchHistory;
  task: string;
  reason: string | null;
  /** Tasks that the user has accepted. They stay done, whatever they depend on. */
  taken: ReadonlySet<string>;
}

/** Works out the run's branch without one task. It writes git objects, and nothing else. */
export class Rewrite {
  /** Tasks that do not depend on it, yet cannot stay without it, and why. */
  readonly causes = new Map<string, string>();
  /** Commits that the latest plan takes off the branch, and that no task's work branch would hold. */
  loose: string[] = [];
  readonly #repo: Repository;
  readonly #state: State;
  readonly #request: Request;
  readonly #redGates: Set<string>;

  constructor(repo: Repository, state: State, request: Request) {
    this.#repo = repo;
    this.#state = state;
    this.#request = request;
    this.#redGates = new Set(state.redGates);
  }

  /** Takes one more task out, to land again. False if that cannot be done, or has been. */
  displace(task: string, cause: string): boolean {
    if (!this.#canGo(task) || this.causes.has(task)) return false;
    this.causes.set(task, cause);
    return true;
  }

  /** Lets a gate be red again. False if it is already. */
  tolerate(gate: string): boolean {
    return this.#redGates.size < this.#redGates.add(gate).size;
  }

  async plan(): Promise<Rejection> {
    const { history, task, reason } = this.#request;
    const tasks = this.#batchOf(task);
    const needing = this.#withAllThatNeeds([task]);
    const out = this.#withAllThatNeeds([task, ...this.causes.keys()]);

    const replayed = new Map<string, string>();
    const removed: LoggedCommit[] = [];
    let tip = history.base;
    for (const found of history.commits) {
      const owners = this.#ownersOf(found);
      if (owners.some((id) => out.has(id))) {
        removed.push(found);
        continue;
      }
      const { tree, conflicts } = await this.#replay(found, tip);
      if (conflicts.length > 0) {
        const files = some(conflicts.map((path) => this.#repo.inProject(path)));
        if (owners[0] !== undefined && this.displace(owners[0], `conflicts in ${files}`)) return this.plan();
        throw new Refusal(
          `Without ${task}, the commit ${found.commit.slice(0, 8)} conflicts in ${files}, and no task could land it again. Nothing has been changed.`,
          `Take that commit off ${branchOf(this.#state.goal.id)}, and reject again.`,
        );
      }
      tip = found.parent === tip ? found.commit : await this.#recommit(found, tree, tip);
      replayed.set(found.commit, tip);
    }

    return {
      task,
      tasks,
      reason,
      dependants: [...needing].filter((id) => !tasks.includes(id)),
      displaced: [...out].filter((id) => !needing.has(id)),
      from: history.tip,
      tip,
      replayed: [...replayed].filter(([from, to]) => from !== to),
      landings: this.#landings(out, replayed),
      kept: await this.#fold(removed),
      edits: await this.#edits(replayed),
      redGates: [...this.#redGates],
    };
  }

  #canGo(id: string): boolean {
    if (!hasTask(this.#state, id) || this.#request.taken.has(id)) return false;
    const task = stateOf(this.#state, id);
    return (isDone(task) && evidenceOf(task) !== 'imported') || task.commit !== null;
  }

  /** The journal says whose a commit is. A trailer alone could have been written by anyone. */
  #ownersOf({ commit }: FoundCommit): string[] {
    return this.#state.landings.find((landing) => landing.commit === commit)?.tasks ?? [];
  }

  #batchOf(id: string): string[] {
    const shared = this.#state.landings.flatMap(({ tasks, commit }) => (commit && tasks.includes(id) ? tasks : []));
    return [...new Set([...shared, id])].filter((other) => this.#canGo(other));
  }

  #withAllThatNeeds(ids: readonly string[]): Set<string> {
    const all = new Set(ids);
    for (let size = 0; size < all.size; ) {
      size = all.size;
      for (const id of dependantsOf(this.#state.goal, [...all])) if (this.#canGo(id)) all.add(id);
      for (const { tasks, commit } of this.#state.landings) {
        if (commit && tasks.some((id) => all.has(id))) for (const id of tasks) if (this.#canGo(id)) all.add(id);
      }
    }
    return all;
  }

  /** The commit again, on another parent, with its author, its message and whatever it merged. */
  async #recommit({ commit, message }: LoggedCommit, tree: string, parent: string): Promise<string> {
    const facts = await this.#repo.git(['log', '-1', '--format=%an%x00%ae%x00%aI%x00%P', commit, '--']);
    const [name = '', email = '', date = '', parents = ''] = facts.trimEnd().split('\0');
    const flags = [parent, ...parents.split(' ').slice(1)].flatMap((one) => ['-p', one]);
    const env = { ...this.#repo.env, GIT_AUTHOR_NAME: name, GIT_AUTHOR_EMAIL: email, GIT_AUTHOR_DATE: date };
    return (await this.#repo.git(['commit-tree', '--no-gpg-sign', ...flags, tree], { env, input: message })).trim();
  }

  #landings(out: ReadonlySet<string>, replayed: ReadonlyMap<string, string>): Landing[] {
    // A landing that changed nothing stands on the commit before it, which may be gone.
    const { base, commits } = this.#request.history;
    const places = new Map<string, string>();
    for (const { commit, parent } of commits) places.set(commit, replayed.get(commit) ?? places.get(parent) ?? base);
    return this.#state.landings.flatMap((landing) => {
      const tasks = landing.tasks.filter((id) => !out.has(id));
      if (tasks.length === 0 || (landing.commit && !replayed.has(landing.commit))) return [];
      const tip = places.get(landing.tip) ?? base;
      return [{ ...landing, tasks, tip, commit: landing.commit && tip }];
    });
  }

  /** A commit of ours ticks its own tasks again, and so never conflicts over a tick that has gone. */
  async #replay({ commit, parent: base, tasks }: LoggedCommit, onto: string): Promise<Merge> {
    if (tasks.length === 0) return this.#repo.replay(commit, base, onto);
    const { goal } = this.#state;
    const merge = await replayWork(this.#repo, goal, { commit, base }, onto);
    return { ...merge, tree: await withTicks(this.#repo, goal, merge.tree, tasks) };
  }

  /** Each task's commit, with its repairs folded in where they apply, so that those are not paid for twice. */
  async #fold(removed: readonly LoggedCommit[]): Promise<FoundCommit[]> {
    const own: LoggedCommit[] = [];
    this.loose = [];
    for (const found of removed) {
      const tasks = this.#ownersOf(found).filter((id) => hasTask(this.#state, id));
      const first = own.find((other) => other.tasks.some((id) => tasks.includes(id)));
      const merge = first && found.repair && (await this.#repo.replay(found.commit, found.parent, first.commit));
      if (!first) own.push({ ...found, tasks });
      else if (merge && merge.conflicts.length === 0)
        first.commit = await this.#repo.commit(merge.tree, [first.parent], first.message);
      else this.loose.push(found.commit);
    }
    return own.map(({ tasks, commit, parent }) => ({ tasks, commit, parent, repair: false }));
  }

  /** The protected edits of the commits that stay, each with the version that it now replaces. */
  async #edits(replayed: ReadonlyMap<string, string>): Promise<ProtectedEdit[]> {
    const waiting = new Set(this.#state.edits);
    const edits: ProtectedEdit[] = [];
    for (const { commit, parent } of waiting.size > 0 ? this.#request.history.commits : []) {
      const now = replayed.get(commit);
      for (const { path, before } of await this.#repo.changes(parent, commit)) {
        const inProject = this.#repo.inProject(path);
        const edit = [...waiting].find((one) => one.path === inProject && one.before?.blob === before?.blob);
        if (!edit) continue;
        waiting.delete(edit);
        if (now) edits.push({ ...edit, before: await this.#repo.entry(`${now}~`, path) });
      }
    }
    // What no commit accounts for, as after a rebase by hand, is better reported than forgotten.
    return [...waiting, ...edits];
  }
}
