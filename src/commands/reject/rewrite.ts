import type { BranchHistory } from '../../branch/adopt.ts';
import type { FoundCommit, Objection, Rejection } from '../../engine/events.ts';
import { branchOf } from '../../engine/git-names.ts';
import { dependantsOf } from '../../engine/graph.ts';
import { hasTask, type State, stateOf } from '../../engine/state.ts';
import { evidenceOf, isDone } from '../../engine/task-state.ts';
import { Refusal } from '../../errors.ts';
import type { LoggedCommit } from '../../git/history.ts';
import type { Repository } from '../../git/repository.ts';
import { some } from '../../text/text.ts';
import { ownersOf, restack } from '../restack.ts';

interface Request {
  history: BranchHistory;
  objections: readonly Objection[];
  /** Tasks that the user has accepted. They stay done, whatever they depend on. */
  taken: ReadonlySet<string>;
}

/** Works out the run's branch without some tasks. It writes git objects, and nothing else. */
export class Rewrite {
  /** Tasks that do not depend on them, yet cannot stay without them, and why. */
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
    const { history } = this.#request;
    const objections = this.#request.objections.map((one) => ({ ...one, tasks: this.#batchOf(one.task) }));
    const named = objections.map(({ task }) => task);
    const needing = this.#withAllThatNeeds(named);
    const out = this.#withAllThatNeeds([...named, ...this.causes.keys()]);
    const isOut = (found: LoggedCommit) => ownersOf(this.#state, found).some((id) => out.has(id));

    const commits = history.commits.filter((found) => !isOut(found));
    const rest = await restack(this.#repo, this.#state, { history, commits });
    if ('files' in rest) {
      const [owner] = ownersOf(this.#state, rest.commit);
      const files = some(rest.files);
      if (owner !== undefined && this.displace(owner, `conflicts in ${files}`)) return this.plan();
      throw new Refusal(
        `Without ${some(named)}, the commit ${rest.commit.commit.slice(0, 8)} conflicts in ${files}, and no task could land it again. Nothing has been changed.`,
        `Take that commit off ${branchOf(this.#state.goal.id)}, and try again.`,
      );
    }

    const { task = '', tasks = [], reason = null } = objections[0] ?? {};
    return {
      ...rest,
      task,
      tasks,
      reason,
      objections,
      dependants: [...needing].filter((id) => !objections.some((one) => one.tasks.includes(id))),
      displaced: [...out].filter((id) => !needing.has(id)),
      landings: rest.landings
        .map((landing) => ({ ...landing, tasks: landing.tasks.filter((id) => !out.has(id)) }))
        .filter((landing) => landing.tasks.length > 0),
      kept: await this.#fold(history.commits.filter(isOut)),
      redGates: [...this.#redGates],
    };
  }

  #canGo(id: string): boolean {
    if (!hasTask(this.#state, id) || this.#request.taken.has(id)) return false;
    const task = stateOf(this.#state, id);
    return (isDone(task) && evidenceOf(task) !== 'imported') || task.commit !== null;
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

  /** Each task's commit, with its repairs folded in where they apply, so that those are not paid for twice. */
  async #fold(removed: readonly LoggedCommit[]): Promise<FoundCommit[]> {
    const own: LoggedCommit[] = [];
    this.loose = [];
    for (const found of removed) {
      const tasks = ownersOf(this.#state, found).filter((id) => hasTask(this.#state, id));
      const first = own.find((other) => other.tasks.some((id) => tasks.includes(id)));
      const merge = first && found.repair && (await this.#repo.replay(found.commit, found.parent, first.commit));
      if (!first) own.push({ ...found, tasks });
      else if (merge && merge.conflicts.length === 0)
        first.commit = await this.#repo.commit(merge.tree, [first.parent], first.message);
      else this.loose.push(found.commit);
    }
    return own.map(({ tasks, commit, parent }) => ({ tasks, commit, parent, repair: false }));
  }
}
