import { count } from '../../src/text/text.ts';
import type { GoalView } from '../../src/views/dashboard.ts';
import { isUnderWay } from '../../src/views/status.ts';
import { Patch, usePatches } from '../diff/changes.tsx';
import { Card, Loading } from '../parts/basics.tsx';
import { StateIcon } from '../parts/state.tsx';
import { Asked, ChangedTests } from './asked.tsx';
import { Decision } from './decision.tsx';
import { draftName } from './drafts.ts';
import type { Decidable } from './moves.ts';

interface WorkProps {
  goal: GoalView;
  item: Decidable;
  /** As in `TaskView`. */
  change: string;
  /** No agent can be told anything about it. */
  isReadOnly?: boolean;
  /** A key or a click may still be meant for the item before. */
  isNew?: boolean;
  onDone?(): void;
}

/** The question about a task's work, the tests that it changed, its whole diff, and what a person can do about it. */
export function Work({ goal, item, change, isReadOnly, isNew, onDone }: WorkProps) {
  const { task, question } = item;
  const { data: patches, error } = usePatches({ goal: goal.goal, task, question: question?.id, change });
  const draft = isReadOnly ? undefined : draftName(goal.goal, task);
  const isHeld = goal.branch !== null && isUnderWay(goal);
  return (
    <section className="work" aria-label="Its whole change">
      {question && (
        <div className="card need">
          <StateIcon look="question" />
          <div className="stack">
            <Asked question={question} />
          </div>
        </div>
      )}
      {question && question.tests.length > 0 && (
        <Card title={count(question.tests.length, 'changed test')}>
          <ChangedTests tests={question.tests} />
        </Card>
      )}
      {patches?.map((patch) => <Patch key={`${patch.kind} ${patch.commit}`} patch={patch} draft={draft} />) ?? (
        <Loading error={error} />
      )}
      {!isReadOnly && (
        <Decision goal={goal.goal} isHeld={isHeld} item={item} isUnseen={!patches || isNew} onDone={onDone} />
      )}
    </section>
  );
}
