import { count, some } from '../../src/text/text.ts';
import type { GoalView, QueueView } from '../../src/views/dashboard.ts';
import { queueInWords } from '../../src/views/review-queue.ts';
import { hasLanded, isUnderWay } from '../../src/views/status.ts';
import { Command, Empty, Words } from '../parts/basics.tsx';
import { onFirstClick, useAction } from '../session.ts';

/** The end of the queue, where the work is accepted. */
export function Finish({ goal, queue }: { goal: GoalView; queue: QueueView }) {
  const { act, isBusy, isOff } = useAction();
  const { items, may_accept, is_taken } = queue;
  const landed = goal.tasks.filter(hasLanded).length;
  const inReview = goal.questions.flatMap(({ kind, task }) => (kind === 'review' ? task : []));
  const next = goal.commands.filter(({ command }) => !/^(?:tillgreen accept|git log)\b/.test(command));
  return (
    <Empty
      icon={items.length > 0 ? 'question' : 'done'}
      title={items.length > 0 ? `Left for later: ${queueInWords(items)}` : 'Nothing is left to review'}
    >
      <p>
        {landed} of {count(goal.tasks.length, 'task')} landed. {is_taken && 'Your branch has all of that.'}
        {isUnderWay(goal) && 'The run is still going, so more may come.'}
      </p>
      {goal.branch && inReview.length > 0 && <p>To accept the work, first approve or decline {some(inReview)}.</p>}
      {may_accept && (
        <button
          type="button"
          className="primary"
          disabled={isOff}
          onClick={onFirstClick(() => act({ type: 'accept' }))}
        >
          {isBusy ? 'Checking the merge…' : 'Accept into your branch'}
        </button>
      )}
      {next.map(({ command, why }) => (
        <p key={command}>
          <Command text={command} /> <Words text={why} />
        </p>
      ))}
    </Empty>
  );
}
