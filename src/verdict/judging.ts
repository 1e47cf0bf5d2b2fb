import type { Outcomes } from '../checks/run-checks.ts';
import type { Site } from '../checks/site.ts';
import type { ProtectedEdit } from '../engine/results.ts';
import type { State } from '../engine/state.ts';
import type { StepOf } from '../engine/steps.ts';
import type { Change, Repository } from '../git/repository.ts';

/** A candidate, with all that is needed to give a verdict on it. */
export interface Judging extends Pick<StepOf<'check'>, 'work' | 'candidate' | 'onto' | 'ahead'> {
  state: State;
  repo: Repository;
  site: Site;
  /** It receives what the commands gave on the candidate as it stands. */
  outcomes: Outcomes;
  /** A file whose only change is one that we made: the plan, with its ticks. */
  ownFile?: string | undefined;
  leftovers?: Leftovers | undefined;
}

/** The unlanded work of other tasks, which in a chat lies beneath a candidate. */
export interface Leftovers {
  /** Its protected edits that nobody has approved. */
  edits: ProtectedEdit[];
  /** All of it that can be taken out without touching anyone else's work. */
  changes: Change[];
}
