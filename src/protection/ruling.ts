/** What has been found out about a candidate's protected edits. It passes as it stands. */
export interface EditFacts {
  changesOurSettings: boolean;
  /** Tests that the edits do not touch no longer run, or nothing shows that they still do. */
  blinds: boolean;
  /** The edits alone pass one of the task's conditions that failed before. */
  passesAlone: boolean;
  /** A test is deleted, skipped or emptied of assertions. */
  takesTestAway: boolean;
  /** Which edits the checks fail without. `config` is whatever decides how tests run. */
  needs: 'nothing' | 'snapshots' | 'tests' | 'config';
  /** The edited tests fail without the rest of the change. */
  goesWithCode: boolean;
}

/** `review` lands at once. With the last two the agent is told first, and then it lands for review, or does not land. */
export type Ruling = 'done' | 'review' | 'tell, then review' | 'tell, then block';

export function rulingOn(facts: EditFacts): Ruling {
  const { changesOurSettings, blinds, passesAlone, takesTestAway, needs, goesWithCode } = facts;
  if (changesOurSettings || blinds || passesAlone) return 'tell, then block';
  if (takesTestAway || needs === 'config') return 'tell, then review';
  if (needs === 'nothing') return 'done';
  return needs === 'snapshots' || goesWithCode ? 'review' : 'tell, then review';
}
