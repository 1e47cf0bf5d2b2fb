import { Option } from 'commander';
import { agentFlags, type Command, goalFlag, takingProse } from '../command.ts';

export function declareReviewing(program: Command): void {
  program.commandsGroup('Review:');

  program
    .command('review')
    .summary('step through what needs you')
    .description('step through changed tests, questions, blocked tasks and work that nothing proved, one key for each')
    .takesGoal()
    .examples('tillgreen review', 'tillgreen review shop')
    .action(async (goal, flags) => (await import('../review/review.ts')).review(goal ?? flags.goal));

  program
    .command('diff')
    .summary("show a task's whole change")
    .description("show a task's whole change, over all its attempts and repairs, in git's pager")
    .argument('<task>', "the task's id")
    .addOption(goalFlag())
    .examples('tillgreen diff T2', 'tillgreen diff T2 > T2.patch')
    .action(async (task, flags) => (await import('../review/diff.ts')).diff(task, flags));

  program
    .command('report')
    .summary('all of a run, with the evidence for each task')
    .description('all of a run: what to do now, what needs a careful look, and each task with its evidence')
    .takesGoal()
    .addOption(new Option('--format <format>', 'what to print').choices(['md', 'html', 'json']).default('md'))
    .option('--full', 'in Markdown, tell of every task in full, however many there are')
    .examples('tillgreen report', 'tillgreen report --format html > report.html')
    .action(async (goal, flags) => (await import('../history.ts')).report(goal ?? flags.goal, flags));

  program
    .command('questions')
    .summary('show the open questions')
    .description('show the open questions, those that unblock most first')
    .takesGoal()
    .option('--json', 'print JSON')
    .examples('tillgreen questions')
    .action(async (goal, flags) => (await import('../questions.ts')).questions(goal ?? flags.goal, flags));

  takingProse(program.command('answer'))
    .summary('settle a question, or approve an edit')
    .description('settle a question; "approve" passes a human gate, a protected edit or a task in review')
    .argument('<id>', 'the question, such as Q1')
    .argument('<text...>', '"approve", or what the agent should be told')
    .addOption(goalFlag())
    .examples('tillgreen answer Q1 approve', 'tillgreen answer Q2 "Use commas, and quote every field"')
    .action(async (id, words, flags) => (await import('../questions.ts')).answer(id, words.join(' '), flags));

  program
    .command('update')
    .summary('restack what has landed on your branch, which has moved')
    .description(
      "Restacks the run's branch on your current branch, and checks it there. A conflict goes to an agent, and approvals stay.",
    )
    .takesGoal()
    .addOptions(agentFlags("the agent for conflicts (default: the run's)"))
    .option('--resume', 'give each task that ran out of retries one more attempt')
    .examples('tillgreen update', 'tillgreen update shop --agent claude')
    .action(async (goal, flags) => (await import('../update.ts')).update(goal ?? flags.goal, flags));

  program
    .command('accept')
    .summary('bring what has landed into your branch')
    .description('bring what has landed into your current branch, once it passes there')
    .argument('[task...]', 'only these tasks, with what they depend on (default: all); a goal may come first')
    .addOption(goalFlag())
    .option('--approve', 'approve every task that is in review')
    .option('--pr', 'push it and open a pull request through gh instead')
    .option('--each', 'with --pr, one for each task or connected group, checked on the base alone')
    .option('--comment', "with --pr, post each blocked task's question on its issue")
    .examples(
      'tillgreen accept',
      'tillgreen accept --approve',
      'tillgreen accept T1 T4',
      'tillgreen accept shop --pr',
      'tillgreen accept --pr --each',
    )
    .action(async (words, flags) => (await import('../between-runs.ts')).accept(words, flags));

  takingProse(program.command('amend'))
    .summary('ask for a small change to a task that has landed')
    .description("have the next run make a small change to a task's commit, and keep what is built on it")
    .argument('<task>', "the task's id")
    .argument('<text...>', 'what should change')
    .addOption(goalFlag())
    .examples('tillgreen amend T2 "Rename rows to orders"')
    .action(async (task, words, flags) => (await import('../between-runs.ts')).amend(task, words.join(' '), flags));

  program
    .command('reject')
    .summary('take tasks off the branch, to be done again')
    .description("take tasks and their dependants off the run's branch, to be done again")
    .argument('<task...>', "the tasks' ids")
    .option('--reason <text>', 'what their next attempts should be told')
    .addOption(goalFlag())
    .examples('tillgreen reject T2 --reason "Stream the rows instead of loading them all"', 'tillgreen reject T2 T5')
    .action(async (tasks, flags) => (await import('../between-runs.ts')).reject(tasks, flags));
}
