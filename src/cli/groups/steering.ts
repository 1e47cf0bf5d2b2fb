import { type Command, collect, goalFlag, takingProse } from '../command.ts';

const TASK = "the task's id";

export function declareSteering(program: Command): void {
  program.commandsGroup('Change your mind, during a run or between runs:');

  takingProse(program.command('add'))
    .summary('add a task')
    .description('add a task to the goal; it is remembered, and no file of yours is written')
    .argument('<title>', 'what is to be done')
    .option('--id <new-id>', "the task's id (default: added-1, and so on)")
    .option('--check <command>', 'a command that must pass for it (repeatable)', collect)
    .option('--depends-on <task>', 'a task that must land first (repeatable)', collect)
    .addOption(goalFlag())
    .examples('tillgreen add "Export refunds too" --check "npm test" --depends-on T2')
    .action(async (title, flags) => (await import('../steering.ts')).add(title, flags));

  program
    .command('reload')
    .summary('take up the goal file as it now stands')
    .description(
      'Takes up the goal file and tillgreen.yaml as they now stand. A live headless run keeps its agent, setup, copy, shell, check_jobs, sandbox, writable, pass_env, notify and state_file.',
    )
    .takesGoal()
    .examples('tillgreen reload')
    .action(async (goal, flags) => (await import('../steering.ts')).reload(goal ?? flags.goal));

  takingProse(program.command('tell'))
    .summary("give a task's agent a message")
    .description("give a task's agent a message, which it gets before the task lands; that costs no retry")
    .argument('<task>', TASK)
    .argument('<text>', 'the message')
    .addOption(goalFlag())
    .examples('tillgreen tell T2 "Use the existing CSV writer"')
    .action(async (task, text, flags) => (await import('../steering.ts')).tell(task, text, flags));

  program
    .command('retry')
    .summary('try a blocked or skipped task again')
    .description('give a blocked task its retries back, or bring back one that you skipped')
    .argument('<task>', TASK)
    .addOption(goalFlag())
    .examples('tillgreen retry T2')
    .action(async (task, flags) => (await import('../steering.ts')).retry(task, flags));

  program
    .command('skip')
    .summary('leave a task out')
    .description('leave a task out; a turn on it is stopped, its work is kept, and what depends on it goes on')
    .argument('<task>', TASK)
    .addOption(goalFlag())
    .examples('tillgreen skip T2')
    .action(async (task, flags) => (await import('../steering.ts')).skip(task, flags));
}
