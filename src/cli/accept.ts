import { type Accepted, acceptAsPullRequest, accept as acceptHere } from '../commands/accept/accept.ts';
import { branchOf } from '../engine/git-names.ts';
import { isOpen, type State, tasksLeft } from '../engine/state.ts';
import { count, some } from '../text/text.ts';
import { refreshReport } from '../ui/report/refresh.ts';
import { carryOn } from '../ui/terminal/summary.ts';
import { asErrand, findHeadlessRun } from './errand.ts';
import { print, warn } from './terminal.ts';

export async function accept(name: string | undefined, { pr }: { pr?: boolean }): Promise<void> {
  const { project, state } = await findHeadlessRun('accept', name);
  const { id } = state.goal;
  const describe = async () => (await import('../ui/report/report.ts')).markdownReport(project, id);
  await asErrand(project, async (errand) => {
    const accepted = await (pr ? acceptAsPullRequest(errand, id, describe) : acceptHere(errand, id));
    print([outcome(accepted), ...whatIsLeft(accepted.state)].join('\n'));
    const unapproved = accepted.state.questions.filter((asked) => isOpen(asked) && asked.kind === 'after');
    for (const { task, question } of unapproved)
      warn(`${task} is among them, but nothing builds on it until you approve ${question}.`);
  });
  await refreshReport(project, id);
}

function outcome(accepted: Accepted): string {
  const branch = branchOf(accepted.state.goal.id);
  switch (accepted.how) {
    case 'already':
      return `${accepted.into} already has all that has landed on ${branch}.`;
    case 'fast-forward':
    case 'merge': {
      const { how, into, commit, tasks } = accepted;
      const what = tasks.length > 0 ? `${count(tasks.length, 'task')} (${some(tasks, 8)})` : branch;
      const way = how === 'merge' ? 'It had moved, and the merge passed the checks as' : 'It is now at';
      return `Accepted ${what} into ${into}. ${way} ${commit.slice(0, 8)}.`;
    }
    case 'opened':
    case 'updated':
      return `Pushed ${branch} to ${accepted.remote}, and ${accepted.how} ${accepted.url}`;
  }
}

function whatIsLeft(state: State): string[] {
  const left = tasksLeft(state).length;
  const open = state.questions.filter(isOpen).length;
  if (left === 0) return [];
  const first = open > 0 ? `See ${count(open, 'open question')} with \`tillgreen questions\`, then carry` : 'Carry';
  return [`${count(left, 'task')} left to do. ${first} on with: ${carryOn(state)}`];
}
