// What `accept` tells the person.

import { branchOf } from '../../engine/git-names.ts';
import { isOpen, type State, tasksLeft } from '../../engine/state.ts';
import { readerFor } from '../../goals/plans/table.ts';
import { shellWord } from '../../text/shell-words.ts';
import { count, some } from '../../text/text.ts';
import { carryOn } from '../../views/next-commands.ts';

export type Accepted = { state: State; warnings?: string[] } & (
  | { how: 'each'; offers: number }
  | { how: 'already'; into: string; named?: readonly string[] }
  | { how: 'fast-forward' | 'merge'; into: string; commit: string; tasks: string[]; isPart: boolean }
  | {
      how: 'opened' | 'updated' | 'closed';
      url: string;
      remote: string;
      reviews: number;
      tasks: string[];
      isPart: boolean;
    }
);

export function describeAccepted(accepted: Accepted): { text: string; warnings: string[] } {
  return {
    text: [outcomeOf(accepted), ...howToClose(accepted), ...tasksStillToDo(accepted.state)].join('\n'),
    warnings: accepted.state.questions
      .filter((asked) => isOpen(asked) && asked.kind === 'after')
      .filter(({ task }) => !('isPart' in accepted && accepted.isPart) || accepted.tasks.includes(task))
      .map(({ task, question }) => `${task} is among them, but nothing builds on it until you approve ${question}.`)
      .concat(accepted.warnings ?? []),
  };
}

function outcomeOf(accepted: Accepted): string {
  const branch = branchOf(accepted.state.goal.id);
  switch (accepted.how) {
    case 'already':
      return `${accepted.into} already has ${accepted.named ? some(accepted.named) : `all that has landed on ${branch}`}.`;
    case 'fast-forward':
    case 'merge': {
      const { how, into, commit, tasks } = accepted;
      const what = tasks.length > 0 ? `${count(tasks.length, 'task')} (${some(tasks, 8)})` : branch;
      const way = how === 'merge' ? 'It had moved, and the merge passed the checks as' : 'It is now at';
      return `Accepted ${what} into ${into}. ${way} ${commit.slice(0, 8)}.${accepted.isPart ? `\nThe rest stays on ${branch}, to be accepted later.` : ''}`;
    }
    case 'each':
      return accepted.offers > 0
        ? `The work is offered in ${count(accepted.offers, 'pull request')}.`
        : 'The base has all that work already.';
    case 'closed':
      return `${accepted.url} holds this very work, and has been closed. Reopen it there if you want it.`;
    case 'opened':
    case 'updated': {
      const { how, url, remote, reviews, tasks, isPart } = accepted;
      const pushed = `Pushed ${isPart ? `only ${some(tasks, 8)} of ` : ''}${branch} to ${remote}, and ${how} ${url}`;
      return reviews > 0 ? `${pushed}\nIt is a draft, with ${count(reviews, 'review')} open.` : pushed;
    }
  }
}

function howToClose(accepted: Accepted): string[] {
  const { goal } = accepted.state;
  const command = readerFor(goal)?.closeCommand;
  const taken = 'commit' in accepted ? goal.tasks.filter(({ id, added }) => !added && accepted.tasks.includes(id)) : [];
  return command && taken.length > 0
    ? [`Mark them as done with: ${command} ${taken.map(({ id }) => shellWord(id)).join(' ')}`]
    : [];
}

function tasksStillToDo(state: State): string[] {
  const left = tasksLeft(state).length;
  const open = state.questions.filter(isOpen).length;
  if (left === 0) return [];
  const first = open > 0 ? `See ${count(open, 'open question')} with \`tillgreen questions\`, then carry` : 'Carry';
  return [`${count(left, 'task')} left to do. ${first} on with: ${carryOn(state)}`];
}
