import type { Outcomes } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import type { Change, Repository } from '../git/repository.ts';

export interface Candidate extends Pick<StepOf<'check'>, 'work' | 'candidate' | 'onto' | 'ahead'> {
  state: State;
  repo: Repository;
  site: Site;
  /** Is given what the commands gave on the candidate as it stands. */
  outcomes: Outcomes;
  leftovers?: Leftovers | undefined;
}

/** The unlanded work of other tasks, which in a chat lies beneath a candidate. */
export interface Leftovers {
  /** Its protected edits that nobody has approved. */
  edits: ProtectedEdit[];
  /** All of it that can be taken out without touching anyone else's work. */
  changes: Change[];
}
